package io.shardjdbc.internal.node;

import io.shardjdbc.internal.error.SqlFunction;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Runs work on a logical connection's own connections, so inside its transaction if it has one. */
public interface NodeAccess {
    /** For work that only reads. */
    <T extends @Nullable Object> T on(Node node, SqlFunction<Connection, T> work) throws SQLException;

    <T extends @Nullable Object> T writing(Node node, SqlFunction<Connection, T> work) throws SQLException;

    boolean inTransaction();

    /** Rolls back a transaction that has begun to work, and fails with {@code 40001}. Otherwise does nothing. */
    default void giveWay(String reason) throws SQLException {}
}
