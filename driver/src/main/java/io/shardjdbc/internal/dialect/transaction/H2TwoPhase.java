package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** PREPARE COMMIT. */
final class H2TwoPhase implements TwoPhaseDialect {
    static final H2TwoPhase INSTANCE = new H2TwoPhase();

    private H2TwoPhase() {}

    @Override
    public @Nullable String obstacle(Connection connection) throws SQLException {
        String admin = "SELECT 1 FROM INFORMATION_SCHEMA.USERS WHERE USER_NAME = CURRENT_USER AND IS_ADMIN";
        return Queries.value(connection, admin) == null
                ? "only an administrator can recover its transactions. Run ALTER USER ... ADMIN TRUE"
                : null;
    }

    @Override
    public void prepare(Connection connection, BranchName name) throws SQLException {
        Queries.execute(connection, "PREPARE COMMIT \"" + name.joined() + "\"");
    }

    @Override
    public void finishOwn(Connection connection, BranchName name, boolean commit) throws SQLException {
        endUnprepared(connection, name, commit);
        afterEnd(connection);
        flush(connection);
    }

    /** Dropping the ON COMMIT DROP tables locks H2's catalog until the session's next commit. */
    @Override
    public void afterEnd(Connection connection) throws SQLException {
        connection.commit();
    }

    @Override
    public void finish(Connection connection, BranchName name, boolean commit) throws SQLException {
        Queries.execute(connection, (commit ? "COMMIT" : "ROLLBACK") + " TRANSACTION \"" + name.joined() + "\"");
        flush(connection);
    }

    @Override
    public List<BranchName> prepared(Connection connection) throws SQLException {
        return BranchName.split(Queries.column(connection, "SELECT TRANSACTION_NAME FROM INFORMATION_SCHEMA.IN_DOUBT"));
    }

    /** H2 writes a commit to its file up to a second later, so one node could keep it and the decider lose it. */
    @Override
    public void flush(Connection connection) throws SQLException {
        Queries.execute(connection, "CHECKPOINT");
    }

    /** H2's own clock stands still during a transaction. */
    @Override
    public String now() {
        return Long.toString(Instant.now().getEpochSecond());
    }

    @Override
    public String longText() {
        return "VARCHAR";
    }

    @Override
    public boolean isMissingTable(SQLException e) {
        return e.getSQLState() != null && e.getSQLState().startsWith("42S0");
    }
}
