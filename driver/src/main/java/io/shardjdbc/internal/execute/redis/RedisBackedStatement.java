package io.shardjdbc.internal.execute.redis;

import io.shardjdbc.internal.cache.Caching;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.write.NewRow;
import io.shardjdbc.internal.node.SqlSupplier;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.schema.SchemaChanges;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a statement that names a table with cached results, counters or offloaded columns. Others never come here. */
public final class RedisBackedStatement {
    /** Runs a batch as a whole. It gives null, having written nothing, if its entries must run one by one. */
    public interface Together {
        @Nullable
        Outcome run(StatementRun first) throws SQLException;
    }

    private RedisBackedStatement() {}

    public static boolean concerns(@Nullable Plan plan) {
        return plan != null && anyWatched(plan.direct().tables());
    }

    /** Whether the plan writes such a table, and so must run in a transaction. */
    public static boolean writes(StatementRun run) {
        return run.compiled.usesRedis && anyWatched(run.plan().targets());
    }

    public static Outcome run(StatementRun run, SqlSupplier<Outcome> execution) throws SQLException {
        if (run.plan() instanceof Plan.Read) {
            return new CachedReads(run, () -> OffloadedResults.of(run, execution)).run();
        } else if (!writes(run) || isStagedUpsert(run.plan())) {
            return execution.get();
        }
        return inTransaction(run, () -> {
            if (run.plan() instanceof Modification change) {
                WrittenRows.changing(run, change);
            }
            return OffloadedResults.of(run, execution);
        });
    }

    public static @Nullable Outcome batch(StatementRun first, Together together) throws SQLException {
        if (!writes(first)) {
            return together.run(first);
        }
        Optional<Outcome> result = first.session.atomically(() -> {
            Outcome outcome = together.run(first);
            return outcome == null ? Optional.empty() : Optional.of(OffloadedResults.of(first, () -> outcome));
        });
        return result.orElse(null);
    }

    /** Reports an entry of a batch of updates or deletes, and returns it as the shards must get it. */
    public static StatementRun changing(StatementRun entry) throws SQLException {
        if (!writes(entry)) {
            return entry;
        }
        WrittenRows.changing(entry, (Modification) entry.plan());
        return OffloadedRows.assigning(entry);
    }

    /** Reports rows that are about to be inserted, and returns them as the shards must get them. */
    public static List<NewRow> inserting(StatementRun run, Insertion plan, List<NewRow> rows) throws SQLException {
        if (writes(run) && !isStagedUpsert(plan)) {
            WrittenRows.inserting(run, plan, rows);
            OffloadedRows.supply(run, plan, rows);
        }
        return rows;
    }

    /** It learns only later what it writes, in a transaction that it may have to start again. */
    private static boolean isStagedUpsert(Plan plan) {
        return plan instanceof Insertion insertion && insertion.conflicts() == Insertion.Conflicts.STAGED;
    }

    /** Redis hears of a write only through its transaction's commit. */
    private static Outcome inTransaction(StatementRun run, SqlSupplier<Outcome> write) throws SQLException {
        if (run.session.inTransaction()) {
            return write.get();
        }
        return run.session.atomically(() -> {
            Outcome outcome = write.get();
            // The commit would end a result that the node is still sending.
            try (Cursor returned = outcome.rows()) {
                return returned == null
                        ? outcome
                        : outcome.withRows(StoredRows.copyOf(returned).cursor());
            }
        });
    }

    public static SchemaChanges.Answer changeSchema(Cluster cluster, Tokens tokens, Session session)
            throws SQLException {
        boolean changes = tokens.isAny(0, "CREATE", "ALTER", "DROP", "RENAME", "TRUNCATE", "REPAIR");
        List<String> tables = changes ? cluster.schemaChanges.tables(tokens) : List.of();
        if (tokens.is(0, "REVOKE")) {
            // It need not name the tables that it closes, as when it takes away a role.
            tables = List.copyOf(cluster.config().tables().keySet());
        }
        return cluster.caching().changing(tables, session, () -> cluster.schemaChanges.run(tokens, session));
    }

    private static boolean anyWatched(List<Source> sources) {
        return sources.stream()
                .anyMatch(source -> Caching.watches(source.table().config()));
    }
}
