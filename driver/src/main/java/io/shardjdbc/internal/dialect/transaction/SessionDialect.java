package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a database keeps a connection's state, and what its errors do to a transaction. */
public interface SessionDialect {
    /** What an error has left of the transaction in which it arose. */
    enum Damage {
        /** Only the statement is undone. */
        NONE,
        /** Nothing but a rollback, perhaps to a savepoint, will be accepted. */
        FAILED,
        ROLLED_BACK
    }

    static SessionDialect of(Dialect dialect) {
        return switch (dialect) {
            case MYSQL -> MySqlSession.MYSQL;
            case MARIADB -> MySqlSession.MARIADB;
            case POSTGRESQL -> PostgresSession.INSTANCE;
            case H2 -> H2Session.INSTANCE;
        };
    }

    /** A variable's value, in a form that only {@link #write} need understand. A user's variable starts with @. */
    String read(Connection connection, String variable) throws SQLException;

    /** Sets variables for the rest of the session. */
    void write(Connection connection, Map<String, String> values) throws SQLException;

    /** Sets variables inside a transaction: until it ends if {@link #rollsBackSettings}, else for the session. */
    default void writeInTransaction(Connection connection, Map<String, String> values) throws SQLException {
        write(connection, values);
    }

    /** Whether a rollback undoes SET. */
    default boolean rollsBackSettings() {
        return false;
    }

    /** The variable that decides where unqualified names are looked up, if the database has schemas. */
    default @Nullable String schemaVariable() {
        return null;
    }

    /** The statement that {@link Connection#setSchema} stands for; null if the call does nothing. */
    default @Nullable String schemaStatement(@Nullable String schema) {
        return null;
    }

    /** The first words of the statements that run a procedure or block, or otherwise may leave anything behind. */
    default String[] pinningVerbs() {
        return new String[0];
    }

    /** The statement that made a procedure; empty if there is none, or the account may not read it. */
    default Optional<String> procedureText(Connection connection, String quotedName) throws SQLException {
        return Optional.empty();
    }

    /** A value of the {@link #schemaVariable} for a node that keeps its tables in another schema. */
    default String withSchema(String value, String from, String to) {
        return value;
    }

    /** Whether the variable changes how SQL text is read. */
    boolean affectsSyntax(String variable);

    /** Makes the server itself refuse writes, which {@link Connection#setReadOnly} need not do. */
    void forbidWrites(Connection connection, boolean forbidden) throws SQLException;

    /** The server's own error for a write after {@link #forbidWrites}, if the JDBC driver refused it first; else e. */
    default SQLException asServerForbidsWrite(SQLException e) {
        return e;
    }

    /** Limits every wait for a lock, for the rest of the session. */
    void limitLockWaits(Connection connection, int seconds) throws SQLException;

    /**
     * Lowers the lock timeout inside a transaction, unless it is lower already.
     *
     * @return whether that outlasts the transaction, so that {@link #restoreLockWaits} must follow
     */
    boolean shortenLockWaits(Connection connection, int seconds) throws SQLException;

    /** The statement with that bound for itself alone, which saves setting and restoring it; null if there is no way. */
    default @Nullable String withShortLockWaits(String sql, int seconds) {
        return null;
    }

    default void restoreLockWaits(Connection connection) throws SQLException {}

    boolean isLockTimeout(SQLException e);

    /** The least time after which {@link #shortenLockWaits} can have been what ended a wait. */
    default long shortenedWaitMillis(int seconds) {
        return seconds * 1000L;
    }

    /** Whether a plain read holds a lock until its transaction ends that another transaction can wait for. */
    default boolean readsHoldLocks() {
        return false;
    }

    /** Whether SERIALIZABLE means that reads lock what they read, rather than that snapshots are checked. */
    default boolean serializesByLocks() {
        return false;
    }

    /** Whether a fetch size is ignored in autocommit. */
    default boolean streamsOnlyInTransaction() {
        return false;
    }

    /** Sets a savepoint. One of that name may exist, with others after it, and none of them is needed any more. */
    default void replaceSavepoint(Connection connection, String name) throws SQLException {
        Queries.execute(connection, "SAVEPOINT " + name);
    }

    /** Whether the statement failed only because its branch began as one that can be prepared. */
    default boolean isBarredInPreparable(SQLException e) {
        return false;
    }

    /** Whether the error says that the server has ended the session. */
    boolean endsSession(SQLException e);

    /** May ask the server. The connection is alive and was in a transaction. */
    Damage damage(Connection connection, SQLException e) throws SQLException;
}
