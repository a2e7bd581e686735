<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.offprint</groupId>
    <artifactId>offprint</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>offprint-bench</artifactId>
  <description>Races Offprint against the engines' own replication.</description>

  <dependencies>
    <dependency>
      <groupId>dev.offprint</groupId>
      <artifactId>offprint-postgres</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.offprint</groupId>
      <artifactId>offprint-mysql</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.offprint</groupId>
      <artifactId>offprint-sqlite</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.offprint</groupId>
      <artifactId>offprint-duckdb</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
  </dependencies>
</project>
