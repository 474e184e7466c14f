package io.shardjdbc.it.schema;

import io.shardjdbc.testkit.Engine;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Once for each kind of server, for tests in which the node's JDBC driver plays no part. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(
        value = Engine.class,
        names = {"MARIADB", "POSTGRESQL", "H2"})
@interface EachDatabase {}
