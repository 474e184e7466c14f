package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.rows.Binding;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A call of one of {@link PreparedStatement}'s setters, kept so that it can be made on any node's statement. */
record SetterCall<T>(@Nullable T value, boolean plain, Setter<T> setter) implements Binding {
    interface Setter<T> {
        void set(PreparedStatement statement, int index, T value) throws SQLException;
    }

    @Override
    @SuppressWarnings("NullAway") // only JDBC's setters of objects are given null, and they take it
    public void bind(PreparedStatement statement, int index) throws SQLException {
        setter.set(statement, index, value);
    }
}
