package io.shardjdbc.internal.execute.redis;

import io.shardjdbc.internal.cache.CachedRead;
import io.shardjdbc.internal.cache.Caching;
import io.shardjdbc.internal.cache.CountedTable;
import io.shardjdbc.internal.cache.TableKeys;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.Direct;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Offers a query to the counters or the cache, if its answer depends on nothing but its text, values and tables. */
final class CachedReads {
    private final StatementRun run;
    private final Direct direct;
    private final SqlSupplier<Outcome> execution;

    /** Set if the nodes were asked. */
    private @Nullable Outcome executed;

    CachedReads(StatementRun run, SqlSupplier<Outcome> execution) {
        this.run = run;
        this.direct = run.plan().direct();
        this.execution = execution;
    }

    Outcome run() throws SQLException {
        Cursor rows = isRepeatable() ? offer() : null;
        if (rows == null) {
            return execution.get();
        }
        return executed == null ? Outcome.of(rows) : executed.withRows(rows);
    }

    private boolean isRepeatable() {
        return !run.session.inTransaction()
                && run.compiled.access == Access.READ
                && run.access() != Access.REPLICA
                && run.options.concurrency() == ResultSet.CONCUR_READ_ONLY
                && direct.wildest() == FunctionKind.PURE
                && !direct.needsDefaultNode()
                // A policy may go by anything: the session, the clock or another table.
                && direct.tables().stream().noneMatch(source -> source.table().hasRowSecurity());
    }

    private @Nullable Cursor offer() throws SQLException {
        Caching caching = run.cluster.caching();
        CountedTable counted = direct.tables().size() == 1
                ? caching.counted(direct.tables().get(0).table())
                : null;
        CountQuery count =
                counted == null ? null : CountQuery.of(run, direct.tables().get(0));
        if (counted != null && count != null && counted.counts(count.column(), count.value())) {
            return caching.count(
                    counted, count.selectItem(), count.column(), count.value(), run.session, this::execute);
        }
        List<TableKeys> tables = new ArrayList<>();
        for (Source source : direct.tables()) {
            if (source.table().config().cacheTtl() == null || source.table().isView()) {
                return null;
            }
            tables.add(WrittenRows.keysOf(run, source));
        }
        Options options = run.options;
        String variant = options.maxRows() + " " + options.maxFieldSize() + " " + options.escapes();
        if (!run.cluster.config().atomicSnapshot()) {
            // It may store half a commit, under a version that another process's reader has just taken.
            variant += " per-node";
        }
        CachedRead read = new CachedRead(run.tokens.sql(), Arrays.asList(run.parameters), variant, tables);
        return hasUnrepeatableWord(run.tokens) ? null : caching.read(read, run.session, this::execute);
    }

    private static boolean hasUnrepeatableWord(Tokens tokens) {
        return tokens.all()
                .anyMatch(at -> tokens.isAny(at, "SQL_NO_CACHE", "TABLESAMPLE")
                        || (tokens.is(at, TokenKind.STRING) && CachedRead.mayNameMovingTime(tokens.text(at))));
    }

    private Cursor execute(boolean onPrimary) throws SQLException {
        run.avoidsReplicas = onPrimary;
        Outcome outcome = execution.get();
        executed = outcome;
        return Objects.requireNonNull(outcome.rows());
    }
}
