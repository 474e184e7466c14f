<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE mycat:schema SYSTEM "schema.dtd">
<!-- Serve it as docs/server.md shows, or connect with jdbc:shard:sample-config/mycat. -->
<mycat:schema xmlns:mycat="http://io.mycat/">
  <schema name="TESTDB" checkSQLschema="true">
    <!-- CREATE TABLE item (id BIGINT PRIMARY KEY, name VARCHAR(100)) -->
    <table name="item" primaryKey="id" dataNode="dn$1-3" rule="item-by-id"/>
  </schema>

  <dataNode name="dn$1-3" dataHost="local" database="db$1-3"/>

  <dataHost name="local" maxCon="100" minCon="1" balance="0" dbType="mysql" dbDriver="native">
    <heartbeat>select 1</heartbeat>
    <writeHost host="primary" url="127.0.0.1:3306" user="app" password="app"/>
  </dataHost>
</mycat:schema>
