package io.shardjdbc.execute;

import io.shardjdbc.dialect.write.WriteDialect;
import io.shardjdbc.node.SqlSupplier;
import java.sql.SQLException;
import java.util.Objects;

/**
 * Under MariaDB's snapshot isolation, a lock fails if its row has changed since the transaction's first read or lock. A
 * transaction's first statement is safe from that, and must stay so when the driver makes several of it.
 */
final class SnapshotIsolation {
    private SnapshotIsolation() {}

    static boolean endangers(Run run) throws SQLException {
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
    static Outcome asOneStatement(Run run, SqlSupplier<Outcome> steps) throws SQLException {
        return endangers(run)
                ? run.session.withSetting(Objects.requireNonNull(run.writes().snapshotIsolationVariable()), "0", steps)
                : steps.get();
    }
}
