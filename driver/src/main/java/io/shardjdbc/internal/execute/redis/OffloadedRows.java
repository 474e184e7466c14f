package io.shardjdbc.internal.execute.redis;

import io.shardjdbc.internal.cache.offload.Offload;
import io.shardjdbc.internal.cache.offload.OffloadedColumn;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.StoredValue;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.OffloadedUse;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fills in offloaded values as rows leave their shards, and puts references in their place as rows are written. */
public final class OffloadedRows {
    private OffloadedRows() {}

    /** Takes over a stage's rows. */
    public static FetchedRows loaded(StatementRun run, Stage stage, FetchedRows rows) throws SQLException {
        boolean onlyDeletes = run.tokens.is(0, "DELETE")
                && run.plan() instanceof Modification delete
                && !delete.returning()
                && !delete.direct().offloaded().needsValues()
                && !run.options.keys().wanted();
        return onlyDeletes ? rows : loaded(run, rows, OffloadedResults.columns(stage.filledIn()));
    }

    /** Takes over rows that have all of a table's columns. */
    public static FetchedRows loaded(StatementRun run, Table table, FetchedRows rows) throws SQLException {
        List<OffloadedColumn> at = Offload.columns(table).stream()
                .map(column -> OffloadedColumn.inTable(table, column))
                .toList();
        return loaded(run, rows, at);
    }

    private static FetchedRows loaded(StatementRun run, FetchedRows rows, List<OffloadedColumn> at)
            throws SQLException {
        if (at.isEmpty()) {
            return rows;
        }
        FetchedRows filled = new FetchedRows(rows.types);
        try (rows) {
            offload(run).loadInTransit(run.session, rows.rows, filled.rows, at);
            return filled;
        } catch (SQLException | RuntimeException e) {
            filled.close();
            throw e;
        }
    }

    /** What to write to these columns for a row's values. */
    public static List<Binding> stored(StatementRun run, Table table, List<Column> columns, @Nullable Binding[] image)
            throws SQLException {
        List<Binding> values = RowChange.values(image, columns);
        for (Column column : Offload.columns(table)) {
            int i = columns.indexOf(column);
            if (i >= 0) {
                values.set(i, stored(run, table, column, values.get(i)));
            }
        }
        return values;
    }

    /** For finding a row by all its values, when its shard has references for some. */
    public static void requireNone(Table table) throws SQLException {
        if (!table.config().offload().isEmpty()) {
            throw Errors.refused("This statement must find rows of " + table
                    + " again, which with offloaded columns takes" + " a primary key. Add one.");
        }
    }

    /** Supplies references for the new rows' values. */
    static void supply(StatementRun run, Insertion plan, List<NewRow> rows) throws SQLException {
        Table table = plan.target().table();
        for (Column column : Offload.columns(table)) {
            int i = plan.columns().indexOf(column);
            for (NewRow row : i < 0 ? List.<NewRow>of() : rows) {
                Binding value = row.supplied[i] != null || row.given.isEmpty()
                        ? row.supplied[i]
                        : given(row.run, row.given.get(i).operand());
                Binding stored = value == null ? null : stored(run, table, column, value);
                if (stored != null && !stored.equals(value)) {
                    row.supplied[i] = stored;
                }
            }
        }
    }

    /** The execution with references in place of the literals and parameters that its UPDATE assigns. */
    public static StatementRun assigning(StatementRun run) throws SQLException {
        List<OffloadedUse.Assigned> assignments =
                run.plan().direct().offloaded().assigned();
        if (assignments.isEmpty()) {
            return run;
        }
        Tokens tokens = run.tokens;
        Binding[] parameters = run.parameters.clone();
        Edits literals = null;
        for (OffloadedUse.Assigned assigned : assignments) {
            int token = assigned.value().token();
            Binding value = given(run, assigned.value());
            Binding stored = value == null ? null : stored(run, assigned.table(), assigned.column(), value);
            if (stored != null && tokens.is(token, TokenKind.PARAMETER)) {
                parameters[tokens.parameterIndex(token)] = stored;
            } else if (stored != null && !stored.equals(value)) {
                literals = literals == null ? new Edits(tokens) : literals;
                literals.replace(Span.of(token), Literals.string(String.valueOf(stored.value()), tokens.syntax()));
            }
        }
        return literals == null ? run.with(parameters) : run.with(literals.result(), parameters);
    }

    /** Null for DEFAULT, NULL and numbers, which stay in the database. */
    private static @Nullable Binding given(StatementRun run, @Nullable Operand operand) {
        int token = operand == null ? -1 : operand.token();
        if (run.tokens.is(token, TokenKind.PARAMETER)) {
            return run.parameters[run.tokens.parameterIndex(token)];
        }
        return run.tokens.is(token, TokenKind.STRING) ? Binding.of(run.tokens.string(token)) : null;
    }

    private static Binding stored(StatementRun run, Table table, Column column, Binding value) throws SQLException {
        return value instanceof StoredValue moved
                ? run.inTransit(column.type(), offload(run).storeInTransit(run.session, table, column, moved.value()))
                : offload(run).store(run.session, table, column, value);
    }

    private static Offload offload(StatementRun run) {
        return run.cluster.caching().offload();
    }
}
