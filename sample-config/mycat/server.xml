<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE mycat:server SYSTEM "server.dtd">
<mycat:server xmlns:mycat="http://io.mycat/">
  <user name="shop">
    <property name="password">shop</property>
    <property name="schemas">TESTDB</property>
  </user>

  <user name="reports">
    <property name="password">reports</property>
    <property name="schemas">TESTDB</property>
    <property name="readOnly">true</property>
  </user>
</mycat:server>
