<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE configuration PUBLIC "-//mybatis.org//DTD Config 3.0//EN" "https://mybatis.org/dtd/mybatis-3-config.dtd">
<configuration>
  <environments default="shop">
    <environment id="shop">
      <transactionManager type="JDBC"/>
      <dataSource type="POOLED">
        <property name="driver" value="io.shardjdbc.ShardDriver"/>
        <property name="url" value="jdbc:shard:classpath:shard.yaml"/>
      </dataSource>
    </environment>
  </environments>
</configuration>
