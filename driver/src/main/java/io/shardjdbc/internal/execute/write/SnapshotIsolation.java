package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.dialect.write.WriteDialect;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.SqlSupplier;
import java.sql.SQLException;
import java.util.Objects;

/**
 * Under MariaDB's snapshot isolation, a lock fails if its row has changed since the transaction's first read or lock. A
 * transaction's first statement is safe from that, and must stay so when the driver makes several of it.
 */
public final class SnapshotIsolation {
    private SnapshotIsolation() {}

    static boolean endangers(StatementRun run) throws SQLException {
        String variable = run.writes().snapshotIsolationVariable();
        if (variable == null || run.session.hasWorked()) {
            return false;
        }
        String set = run.session.setting(variable);
        return set != null
                ? !set.matches("(?i)'?(0|off)'?")
                : run.compiled.remember(
                        variable,
                        true,
                        Boolean.class,
                        () -> run.cluster
                                .nodes()
                                .onAny(node -> node.withHelper(connection -> WriteDialect.isOn(connection, variable))));
    }

    /** Runs a write that takes several steps. */
    static Outcome asOneStatement(StatementRun run, SqlSupplier<Outcome> steps) throws SQLException {
        return endangers(run)
                ? run.session.withSetting(Objects.requireNonNull(run.writes().snapshotIsolationVariable()), "0", steps)
                : steps.get();
    }

    /** Runs a write's steps so that all take effect or none. */
    public static Outcome atomically(StatementRun run, SqlSupplier<Outcome> steps) throws SQLException {
        return asOneStatement(run, () -> run.session.atomically(steps));
    }
}
