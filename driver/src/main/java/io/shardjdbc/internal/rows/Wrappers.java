package io.shardjdbc.internal.rows;

import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;

/** {@code unwrap} for the driver's JDBC objects, none of which hands out the node's object behind it. */
public final class Wrappers {
    private Wrappers() {}

    public static <T> T unwrap(Object wrapper, Class<T> type) throws SQLException {
        if (type.isInstance(wrapper)) {
            return type.cast(wrapper);
        }
        throw Errors.refused("Cannot unwrap to " + type.getName()
                + ": a node's own object would bypass routing. Connect to the node's URL to use it.");
    }
}
