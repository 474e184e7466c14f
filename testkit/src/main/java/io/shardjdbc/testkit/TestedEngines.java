package io.shardjdbc.testkit;

import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.provider.AnnotationBasedArgumentsProvider;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.support.ParameterDeclarations;

/** Supplies the arguments of {@link OnEngines}. */
final class TestedEngines extends AnnotationBasedArgumentsProvider<OnEngines> {
    @Override
    protected Stream<Arguments> provideArguments(
            ParameterDeclarations parameters, ExtensionContext context, OnEngines engines) {
        return Engine.tested(engines.value()).map(Arguments::of);
    }
}
