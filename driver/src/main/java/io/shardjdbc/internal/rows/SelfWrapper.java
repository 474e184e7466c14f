package io.shardjdbc.internal.rows;

import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.sql.Wrapper;

/** A JDBC object that unwraps only to itself. */
public abstract class SelfWrapper implements Wrapper {
    @Override
    public final <T> T unwrap(Class<T> type) throws SQLException {
        return unwrap(this, type);
    }

    @Override
    public final boolean isWrapperFor(Class<?> type) {
        return type.isInstance(this);
    }

    /** For those that extend another class. None hands out the node's object behind it. */
    public static <T> T unwrap(Object wrapper, Class<T> type) throws SQLException {
        if (type.isInstance(wrapper)) {
            return type.cast(wrapper);
        }
        throw Errors.refused("Cannot unwrap to " + type.getName()
                + ": a node's own object would bypass routing. Connect to the node's URL to use it.");
    }
}
