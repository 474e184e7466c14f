package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.dialect.write.WriteDialect;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.StatementRun;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Under MariaDB's snapshot isolation, a lock fails if its row has changed since the transaction's first read or lock. A
 * transaction's first statement is safe from that, and must stay so when the driver makes several of it.
 */
public final class SnapshotIsolation {
    private SnapshotIsolation() {}

    /** The variable that turns it on; null if it is off, or this is not the transaction's first statement. */
    static @Nullable String endangeringVariable(StatementRun run) throws SQLException {
        return run.session.hasWorked() ? null : variableIfOn(run);
    }

    static @Nullable String variableIfOn(StatementRun run) throws SQLException {
        String variable = run.writes().snapshotIsolationVariable();
        return variable != null && isOn(run, variable) ? variable : null;
    }

    private static boolean isOn(StatementRun run, String variable) throws SQLException {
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
    public static Outcome asOneStatement(StatementRun run, SqlSupplier<Outcome> steps) throws SQLException {
        String variable = endangeringVariable(run);
        return variable == null ? steps.get() : run.session.withSetting(variable, "0", steps);
    }

    /** Runs a write's steps so that all take effect or none. */
    public static Outcome atomically(StatementRun run, SqlSupplier<Outcome> steps) throws SQLException {
        return asOneStatement(run, () -> run.session.atomically(steps));
    }
}
