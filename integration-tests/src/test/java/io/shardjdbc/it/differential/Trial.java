package io.shardjdbc.it.differential;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Fixture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A statement, and then any reads that show what it did, run on both databases of a fixture. */
public record Trial(Mode mode, boolean bind, List<Step> steps) {
    public enum Mode {
        AUTOCOMMIT,
        /** Rolled back afterwards. */
        TRANSACTION,
        READ_ONLY_TRANSACTION
    }

    /** Returns the first disagreement, or else the verdict on the first step. */
    public Verdict run(Fixture db) throws SQLException {
        return run(db.plain(), db.sharded());
    }

    Verdict run(Connection plain, Connection sharded) throws SQLException {
        List<Connection> connections = mode == Mode.AUTOCOMMIT ? List.of() : List.of(plain, sharded);
        for (Connection connection : connections) {
            connection.setReadOnly(mode == Mode.READ_ONLY_TRANSACTION);
            connection.setAutoCommit(false);
        }
        try {
            Verdict first = compare(plain, sharded, steps.get(0));
            for (Step step : first.agrees() ? steps.subList(1, steps.size()) : List.<Step>of()) {
                Verdict verdict = compare(plain, sharded, step);
                if (!verdict.agrees()) {
                    return verdict;
                }
            }
            return first;
        } finally {
            for (Connection connection : connections) {
                connection.rollback();
                connection.setAutoCommit(true);
                connection.setReadOnly(false);
            }
        }
    }

    private Verdict compare(Connection plain, Connection sharded, Step step) {
        Answer expected = step.run(plain, bind);
        try {
            return Verdict.of(step, expected, step.run(sharded, bind));
        } catch (RuntimeException crash) {
            return Verdict.crash(step, crash);
        }
    }
}
