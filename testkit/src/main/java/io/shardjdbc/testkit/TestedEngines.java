package io.shardjdbc.testkit;

import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.provider.AnnotationBasedArgumentsProvider;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.support.ParameterDeclarations;

/** Supplies the arguments of {@link OnEngines}. */
public final class TestedEngines extends AnnotationBasedArgumentsProvider<OnEngines> {
    /** Whether this run tests the engine that is the first of these arguments. */
    public static boolean includes(Arguments arguments) {
        return ((Engine) arguments.get()[0]).isTested();
    }

    @Override
    protected Stream<Arguments> provideArguments(
            ParameterDeclarations parameters, ExtensionContext context, OnEngines engines) {
        return Engine.tested(engines.value()).map(Arguments::of);
    }
}
