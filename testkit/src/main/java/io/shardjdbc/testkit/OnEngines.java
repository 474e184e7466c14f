package io.shardjdbc.testkit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ArgumentsSource;

/** Makes a method that takes an {@link Engine} a test, run on each of these engines that {@link Engine#isTested}. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(allowZeroInvocations = true)
@ArgumentsSource(TestedEngines.class)
public @interface OnEngines {
    Engine[] value() default {Engine.MARIADB, Engine.MARIADB_CONNECTOR_J, Engine.MYSQL, Engine.POSTGRESQL, Engine.H2};
}
