package io.shardjdbc.jdbc;

import io.shardjdbc.execute.Keys;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** JDBC's three ways to ask for generated keys. */
final class KeyRequests {
    private KeyRequests() {}

    static Keys of(int flag) {
        return flag == Statement.RETURN_GENERATED_KEYS ? Keys.ALL : Keys.NONE;
    }

    static Keys of(int @Nullable [] positions) {
        return positions == null || positions.length == 0 ? Keys.NONE : Keys.at(positions);
    }

    static Keys of(String @Nullable [] names) {
        return names == null || names.length == 0 ? Keys.NONE : Keys.named(names);
    }
}
