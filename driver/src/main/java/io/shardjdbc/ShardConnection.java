package io.shardjdbc;

import io.shardjdbc.retry.NamedLock;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the driver's connections offer beyond JDBC. Get one with {@code connection.unwrap(ShardConnection.class)}. */
public interface ShardConnection extends Connection {
    /** A statement that a node would be sent. */
    record Step(String node, String sql) {}

    /** The rows of {@code EXPLAIN ROUTE} for a statement with these parameters. Runs nothing. */
    List<Step> route(String sql, Object... parameters) throws SQLException;

    /**
     * Makes the current transaction take effect once per token. Returns false if one with this token has already
     * committed, and the work must then be skipped. That also settles a commit that ended in {@code 08007}.
     */
    boolean once(String token) throws SQLException;

    /** A token for a form, which nobody can guess. It is valid at once, whatever becomes of the transaction. */
    String issueToken() throws SQLException;

    /** Uses up an issued token, as part of the current transaction. Returns false if it is used, expired or unknown. */
    boolean consumeToken(String token) throws SQLException;

    /** Takes a lock that holds across processes. Returns null if another held it for all of the timeout. */
    @Nullable
    NamedLock tryLock(String name, Duration timeout) throws SQLException;
}
