package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Two-phase commit in plain SQL, and the statements on the table of decisions that differ between databases. */
public interface TwoPhaseDialect {
    static TwoPhaseDialect of(Dialect dialect) {
        return switch (dialect) {
            case MYSQL -> MySqlTwoPhase.MYSQL;
            case MARIADB -> MySqlTwoPhase.MARIADB;
            case POSTGRESQL -> PostgresTwoPhase.INSTANCE;
            case H2 -> H2TwoPhase.INSTANCE;
        };
    }

    /** Why this server cannot prepare, and what would let it; null if it can. */
    @Nullable
    String obstacle(Connection connection) throws SQLException;

    /** What a database's stored code may have done to keep the open transaction from being prepared. */
    enum Hindrance {
        /** It has no code that could, so the answer stands until its schema changes. */
        NO_SUCH_CODE,
        NOT_RUN,
        MAY_HAVE_RUN
    }

    default Hindrance hindrance(Connection connection) throws SQLException {
        return Hindrance.NO_SUCH_CODE;
    }

    /** Whether {@link #prepare} failed for something that the transaction did, which a plain commit allows. */
    default boolean isUnpreparable(SQLException e) {
        return false;
    }

    /** Whether a transaction can be prepared only if it began with {@link #start}. */
    default boolean needsStart() {
        return false;
    }

    /** Begins a transaction that can be prepared. */
    default void start(Connection connection, BranchName name) throws SQLException {}

    /** As {@link #start(Connection, BranchName)}, leaving the connection's number for {@link #handOver} to find. */
    default void start(Connection connection, BranchName name, long serverId) throws SQLException {
        start(connection, name);
    }

    /** Ends, without preparing it, a transaction that began with {@link #start}. */
    default void endUnprepared(Connection connection, BranchName name, boolean commit) throws SQLException {
        if (commit) {
            connection.commit();
        } else {
            connection.rollback();
        }
    }

    /** Follows the commit or rollback of a branch on its own connection. */
    default void afterEnd(Connection connection) throws SQLException {}

    /** Whether a locking read passes over the rows that a prepared transaction has inserted, instead of waiting. */
    default boolean hidesPreparedInserts() {
        return true;
    }

    /** Whether a session with these settings acts as another user, who could not finish what the login prepares. */
    default boolean changesUser(Map<String, String> settings) {
        return false;
    }

    /** Acts as the login until the transaction ends. */
    default void actAsLogin(Connection connection) throws SQLException {}

    void prepare(Connection connection, BranchName name) throws SQLException;

    /** As {@link #prepare(Connection, BranchName)}, after the transaction's {@code last} writes. */
    default void prepare(Connection connection, BranchName name, Pipeline last) throws SQLException {
        last.send(connection);
        prepare(connection, name);
    }

    /** Whether the connection that prepared a transaction must be in autocommit to finish it. */
    default boolean finishesInAutoCommit() {
        return false;
    }

    /** Ends a prepared transaction on the connection that prepared it. */
    default void finishOwn(Connection connection, BranchName name, boolean commit) throws SQLException {
        finish(connection, name, commit);
    }

    /** Ends a prepared transaction from another connection, in autocommit. An error proves nothing: list again. */
    void finish(Connection connection, BranchName name, boolean commit) throws SQLException;

    /** Whether a prepared transaction has passed from the connection that prepared it to whoever will finish it. */
    enum HandOver {
        DONE,
        PENDING,
        /** If it is passing just now, {@link #finish} may report success and leave it prepared until a restart. */
        UNKNOWN
    }

    default HandOver handOver(Connection connection, BranchName name) throws SQLException {
        return HandOver.DONE;
    }

    /** The prepared transactions that this connection can see, other software's too. */
    List<BranchName> prepared(Connection connection) throws SQLException;

    /** Makes the commit that this connection has just made survive a crash, if it would not. */
    default void flush(Connection connection) throws SQLException {}

    /** Tells apart the open transactions that have inserted into a table whose key is {@code id}. Waits for none. */
    default Set<String> writersOf(Connection connection, String table) throws SQLException {
        int isolation = connection.getTransactionIsolation();
        String query = "SELECT id FROM " + table;
        try {
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
            Set<String> ids = new HashSet<>(Queries.column(connection, query));
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            Queries.column(connection, query).forEach(ids::remove);
            return ids;
        } finally {
            connection.setTransactionIsolation(isolation);
        }
    }

    /** An expression for the seconds since 1970. */
    String now();

    /** What turns a list of values into the source of the row that decides a transaction. */
    default String decisionRow(String values) {
        return "VALUES (" + values + ")";
    }

    /** The type of a column for text of any length. */
    default String longText() {
        return "TEXT";
    }

    /** What follows the columns of one of the driver's tables. */
    default String tableOptions() {
        return "";
    }

    /** The start of a DELETE that finds its rows by the primary key, and so locks no others. */
    default String deleteByKey(String table) {
        return "DELETE FROM " + table;
    }

    boolean isMissingTable(SQLException e);
}
