package io.shardjdbc.internal.route;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.CheckedAttempt;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Lookups;
import io.shardjdbc.internal.locate.MoveWatch;
import io.shardjdbc.internal.plan.MatchingRows;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.session.Access;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Has a statement that locks rows in several shards follow those that move. Under READ COMMITTED a row can go from a
 * shard that is yet to be visited to one that has been. At higher levels MySQL's gap locks keep it out, and the others
 * fail on a row that has changed since the snapshot, provided that the nodes' snapshots are of one state.
 *
 * <p>The statement is undone and run again if a {@link MoveWatch} saw any move. So that it cannot starve, it then first
 * locks its rows: a locked row stays put, so each pass leaves fewer that can still get away.
 */
final class MovingRows {
    /** Before more rows are locked than the statement itself would lock. */
    private static final int ATTEMPTS_IF_INEXACT = 5;

    private static final int MOST_ATTEMPTS = 50;

    private MovingRows() {}

    /** Call it in a transaction. */
    static Outcome follow(
            StatementRun run,
            Locator locator,
            List<Source> locked,
            @Nullable MatchingRows matching,
            SqlSupplier<Outcome> work)
            throws SQLException {
        if (run.session.getTransactionIsolation() > Connection.TRANSACTION_READ_COMMITTED) {
            if (run.has(Feature.LOCKS_WITHIN_SNAPSHOT)) {
                new MoveWatch(run, locator, locked).agreeOnSnapshots();
            }
            return work.get();
        }
        MoveWatch watch = new MoveWatch(run, locator, locked);
        if (!watch.isNeeded()) {
            return work.get();
        }
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            if (matching != null && attempt >= (matching.exact() ? 1 : ATTEMPTS_IF_INEXACT)) {
                if (lockAll(run, matching, watch)) {
                    return work.get();
                }
                continue;
            }
            watch.begin();
            Outcome outcome = CheckedAttempt.run(run.session, run.access() == Access.WRITE, work, watch::wasCalm);
            if (outcome != null) {
                return outcome;
            }
        }
        throw run.session.doom(Errors.deadlock("Could not serialize access: rows kept moving between the shards that"
                + " this statement locks. The transaction was rolled back; try it again."));
    }

    /** Whether there was a moment at which all the rows that matched were locked. */
    private static boolean lockAll(StatementRun run, MatchingRows matching, MoveWatch watch) throws SQLException {
        Placement none = Placement.prototypes(run.defaultNode());
        Sql rows = new Sql().add(matching.rows(), run, none);
        Sql lock = new Sql("SELECT 1").add(rows).add(" ").add(matching.lock(), run, none);
        StatementRun locking = run.dispatcher.start(
                run.cluster.compiler.prepare(lock.text(), run.tokens.syntax(), true), lock.bindings(), Options.DEFAULT);
        watch.begin();
        long locked = 0;
        try (Outcome outcome =
                RouteRunner.read(locking, (Plan.Read) locking.plan(), new Locator(locking, Lookups.Trust.NONE))) {
            while (Objects.requireNonNull(outcome.rows()).next()) {
                locked++;
            }
        }
        if (watch.wasCalm()) {
            return true;
        }
        try (Outcome outcome = run.dispatcher.internal(new Sql("/* shard: primary */ SELECT COUNT(*)").add(rows))) {
            Cursor count = Objects.requireNonNull(outcome.rows());
            return count.next() && count.row().getLong(1) == locked;
        }
    }
}
