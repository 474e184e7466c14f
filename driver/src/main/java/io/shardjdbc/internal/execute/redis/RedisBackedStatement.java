package io.shardjdbc.internal.execute.redis;

import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.Plan;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a statement that names a table with cached results, counters or offloaded columns. Others never come here. */
public final class RedisBackedStatement {
    private RedisBackedStatement() {}

    public static Outcome run(StatementRun run, SqlSupplier<Outcome> execution) throws SQLException {
        if (run.plan() instanceof Plan.Read) {
            SqlSupplier<Outcome> read = () -> OffloadedResults.of(run, execution);
            // Neither a cached answer nor its version is of a snapshot that an enclosing statement has taken.
            return run.session.snapshots.hasStatementSnapshot() ? read.get() : new CachedReads(run, read).run();
        } else if (!run.compiled.writesRedis || isStagedUpsert(run.plan())) {
            return execution.get();
        }
        return inTransaction(run, () -> {
            if (run.plan() instanceof Modification change) {
                WrittenRows.changing(run, change);
            }
            return OffloadedResults.of(run, execution);
        });
    }

    /** Runs a batch as a whole. Gives null, having written nothing, if its entries must run one by one. */
    public interface Together {
        @Nullable
        Outcome apply(StatementRun first) throws SQLException;
    }

    public static @Nullable Outcome batch(StatementRun first, Together together) throws SQLException {
        if (!first.compiled.writesRedis) {
            return together.apply(first);
        }
        Optional<Outcome> result = first.session.atomically(() -> {
            Outcome outcome = together.apply(first);
            return outcome == null ? Optional.empty() : Optional.of(OffloadedResults.of(first, () -> outcome));
        });
        return result.orElse(null);
    }

    /** Reports an entry of a batch of updates or deletes, and returns it as the shards must get it. */
    public static StatementRun changing(StatementRun entry) throws SQLException {
        if (!entry.compiled.writesRedis) {
            return entry;
        }
        WrittenRows.changing(entry, (Modification) entry.plan());
        return OffloadedRows.assigning(entry);
    }

    /** Reports rows that are about to be inserted, and returns them as the shards must get them. */
    public static List<NewRow> inserting(StatementRun run, Insertion plan, List<NewRow> rows) throws SQLException {
        if (run.compiled.writesRedis && !isStagedUpsert(plan)) {
            WrittenRows.inserting(run, plan, rows);
            OffloadedRows.supply(run, plan, rows);
        }
        return rows;
    }

    /** It learns only later what it writes, in a transaction that it may have to start again. */
    private static boolean isStagedUpsert(Plan plan) {
        return plan instanceof Insertion insertion && insertion.conflicts() == Insertion.OnConflict.STAGED;
    }

    /** Redis hears of a write only through its transaction's commit. */
    private static Outcome inTransaction(StatementRun run, SqlSupplier<Outcome> write) throws SQLException {
        if (run.session.inTransaction()) {
            return write.get();
        }
        return run.session.atomically(() -> write.get().stored());
    }
}
