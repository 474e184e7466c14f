package io.shardjdbc.internal.rows;

import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A parameter as the application set it, which can be set again on any node's statement. */
public interface Binding {
    /** The value as given, or null for SQL NULL. Streams and LOBs appear as {@code byte[]} or {@code String}. */
    @Nullable
    Object value();

    /** False if a calendar, a target type or a scale may make the node see something other than {@link #value()}. */
    boolean plain();

    /** Repeats the application's call on a node's statement, any number of times. */
    void bind(PreparedStatement statement, int index) throws SQLException;

    /** A value set by {@code setObject}. */
    static Binding of(@Nullable Object value) {
        return new ObjectBinding(value);
    }

    /** Of a text's parameters, those that have been set and whose tokens pass the test. */
    static Binding[] at(Tokens tokens, Binding[] parameters, IntPredicate test) {
        return IntStream.range(0, tokens.size())
                .filter(at -> tokens.is(at, TokenKind.PARAMETER) && test.test(at))
                .map(tokens::parameterIndex)
                .filter(index -> index < parameters.length)
                .mapToObj(index -> parameters[index])
                .toArray(Binding[]::new);
    }
}
