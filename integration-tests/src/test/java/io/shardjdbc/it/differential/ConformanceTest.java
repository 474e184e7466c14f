package io.shardjdbc.it.differential;

import io.shardjdbc.testkit.Engine;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.TestFactory;

class ConformanceTest {
    @TestFactory
    Stream<DynamicContainer> answersAsOneDatabaseDoes() {
        return ConformanceSuite.tests(UnaryOperator.identity(), Engine.values());
    }
}
