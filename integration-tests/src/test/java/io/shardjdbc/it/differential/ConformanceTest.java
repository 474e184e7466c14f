package io.shardjdbc.it.differential;

import io.shardjdbc.testkit.Engine;
import java.sql.SQLException;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class ConformanceTest {
    @TestFactory
    Stream<DynamicTest> answersAsMariaDbDoes() throws SQLException {
        return ConformanceSuite.tests(Engine.MARIADB, UnaryOperator.identity());
    }

    @TestFactory
    Stream<DynamicTest> answersAsMariaDbDoesThroughConnectorJ() throws SQLException {
        return ConformanceSuite.tests(Engine.MARIADB_CONNECTOR_J, UnaryOperator.identity());
    }

    @TestFactory
    Stream<DynamicTest> answersAsPostgresDoes() throws SQLException {
        return ConformanceSuite.tests(Engine.POSTGRESQL, UnaryOperator.identity());
    }

    @TestFactory
    Stream<DynamicTest> answersAsH2Does() throws SQLException {
        return ConformanceSuite.tests(Engine.H2, UnaryOperator.identity());
    }
}
