package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.execute.RequestedKeys;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** JDBC's three ways to ask for generated keys. */
final class KeyRequests {
    private KeyRequests() {}

    static RequestedKeys of(int flag) {
        return flag == Statement.RETURN_GENERATED_KEYS ? RequestedKeys.ALL : RequestedKeys.NONE;
    }

    static RequestedKeys of(int @Nullable [] positions) {
        return positions == null || positions.length == 0 ? RequestedKeys.NONE : RequestedKeys.at(positions);
    }

    static RequestedKeys of(String @Nullable [] names) {
        return names == null || names.length == 0 ? RequestedKeys.NONE : RequestedKeys.named(names);
    }
}
