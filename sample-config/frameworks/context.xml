<!-- Tomcat: META-INF/context.xml. Look the data source up as java:comp/env/jdbc/shop. -->
<Context>
  <Resource name="jdbc/shop" type="javax.sql.DataSource"
            factory="io.shardjdbc.ShardDataSourceFactory" closeMethod="close"
            url="jdbc:shard:/etc/shop/shard.yaml"/>
</Context>
