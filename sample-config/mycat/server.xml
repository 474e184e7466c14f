<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE mycat:server SYSTEM "server.dtd">
<mycat:server xmlns:mycat="http://io.mycat/">
  <system>
    <property name="serverPort">8066</property>
  </system>

  <user name="root">
    <property name="password">123456</property>
    <property name="schemas">TESTDB</property>
  </user>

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
