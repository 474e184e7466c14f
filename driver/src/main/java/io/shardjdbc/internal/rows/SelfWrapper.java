package io.shardjdbc.internal.rows;

import java.sql.SQLException;
import java.sql.Wrapper;

/** A JDBC object that unwraps only to itself. */
public abstract class SelfWrapper implements Wrapper {
    @Override
    public final <T> T unwrap(Class<T> type) throws SQLException {
        return Wrappers.unwrap(this, type);
    }

    @Override
    public final boolean isWrapperFor(Class<?> type) {
        return type.isInstance(this);
    }
}
