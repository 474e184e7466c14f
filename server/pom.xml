<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.shardjdbc</groupId>
    <artifactId>shard-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>shard-server</artifactId>
  <description>A server that speaks MySQL's protocol, in front of the driver.</description>

  <dependencies>
    <dependency>
      <groupId>io.shardjdbc</groupId>
      <artifactId>shard-driver</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-handler</artifactId>
      <version>4.2.20.Final</version>
    </dependency>
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
    </dependency>
  </dependencies>
</project>
