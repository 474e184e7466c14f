package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.rows.Forwarders;
import io.shardjdbc.internal.rows.Forwarders.Receives;
import io.shardjdbc.internal.rows.Invocation;
import io.shardjdbc.internal.rows.SelfWrapper;
import java.sql.ParameterMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Parameter metadata that asks a node only when more than the count is wanted, and keeps no connection. */
abstract class ParameterTypes extends SelfWrapper implements ParameterMetaData {
    private static final Forwarder FORWARDER = Forwarders.load(Forwarder.class);

    private final int count;
    private final SqlFunction<Invocation, @Nullable Object> node;

    interface Forwarder {
        ParameterTypes create(int count, SqlFunction<Invocation, @Nullable Object> node);
    }

    ParameterTypes(int count, SqlFunction<Invocation, @Nullable Object> node) {
        this.count = count;
        this.node = node;
    }

    static ParameterMetaData of(int count, SqlFunction<Invocation, @Nullable Object> node) {
        return FORWARDER.create(count, node);
    }

    @Override
    public int getParameterCount() {
        return count;
    }

    @Receives(".*")
    final @Nullable Object ask(Invocation question) throws SQLException {
        return node.apply(question);
    }
}
