package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.staging.StagingDialect.Field;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.RequestedKeys;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.TransactionClock;
import io.shardjdbc.internal.execute.read.Gathering;
import io.shardjdbc.internal.execute.read.Page;
import io.shardjdbc.internal.execute.read.Workspace;
import io.shardjdbc.internal.locate.RowLimit;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Slot;
import io.shardjdbc.internal.plan.TrackedColumns;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.ResultColumn;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table for one statement, shaped like its target, on which the user's own text runs. So it is the database that
 * evaluates, converts, defaults, orders and counts; the driver only looks at what became of the rows.
 */
record ScratchCopy(StatementRun run, Workspace space, Table table, String name) {
    /** Numbers the rows that were copied in, so that each can be told from what it became. */
    private static final String ROW = "shard_row";

    private static final ColumnType ROW_TYPE =
            new ColumnType(ColumnType.Kind.INTEGER, "BIGINT", 8, 0, false, null, null);

    private static final Pattern DRAWS = Pattern.compile("(?i)next ?val");

    private ScratchCopy(StatementRun run, Workspace space, Table table) {
        this(run, space, table, space.name(table.layout().bareName()));
    }

    /** The rows that an insert would write, with the values of the plan's columns. Its warnings are collected. */
    static FetchedRows evaluate(StatementRun run, Gathering gathering, Insertion plan, CombinedOutcome collected)
            throws SQLException {
        Node node = gathering.fetch(run.defaultNode());
        SourceWarnings.failIfStrict(run, plan.evaluation());
        Workspace space = gathering.open(false);
        try {
            ScratchCopy scratch = new ScratchCopy(run, space, plan.target().table());
            Identity identity = scratch.table.identity();
            // A default that draws from a sequence must not run both here and in the real table.
            List<String> definitions = scratch.columns(
                    column -> (plan.columns().contains(column)
                                    || !DRAWS.matcher(String.valueOf(column.defaultSql()))
                                            .find())
                            && (identity == null || !column.equals(identity.column())),
                    column -> plan.columns().contains(column) && NewRows.mayBeFilledIn(run, scratch.table, column));
            String order = run.cluster.staging.arrivalOrder();
            if (order != null) {
                definitions.add(ROW + " " + order);
            }
            space.create(scratch.name, definitions);
            Sql sql = new Sql()
                    .add(plan.evaluation().sql(), run, gathering.filler(names(Map.of(plan.target(), scratch), node)));
            try (Outcome outcome = NodeSender.sendAndStore(
                    run.intoScratchTable(), space.lease(), sql, run.options.withKeys(RequestedKeys.NONE))) {
                collected.addCount(Outcome.count(0).withWarnings(scratch.logical(outcome.warnings())));
            }
            return scratch.read(plan.columns(), false, order != null);
        } catch (SQLException e) {
            throw space.logical(e);
        } finally {
            gathering.leaveWorkspace();
        }
    }

    /** A copy of some of the table's rows, which have all its columns, with its defaults and its plain unique keys. */
    static ScratchCopy copy(StatementRun run, Workspace space, Table table, FetchedRows rows) throws SQLException {
        return copy(run, space, table, rows, List.of());
    }

    /** The same, with further keys. */
    static ScratchCopy copy(StatementRun run, Workspace space, Table table, FetchedRows rows, List<TablePart> keys)
            throws SQLException {
        ScratchCopy scratch = new ScratchCopy(run, space, table);
        // A whole table draws its own ids, when the row is really written.
        Identity identity = table.identity();
        Column undrawn = identity != null && !TrackedColumns.drawsIds(table) ? identity.column() : null;
        List<String> definitions = scratch.columns(
                column -> !column.equals(undrawn), column -> !column.nullable() && !column.equals(undrawn));
        definitions.add(ROW + " BIGINT" + run.cluster.dialect.hiddenSuffix());
        for (UniqueKey key : table.uniqueKeys()) {
            if (key.plain()) {
                boolean primary = key.primary() && key.columns().stream().noneMatch(column -> column.equals(undrawn));
                definitions.add("CONSTRAINT " + space.name(key.name()) + (primary ? " PRIMARY KEY" : " UNIQUE")
                        + ColumnSql.columnList(run, key.columns()));
            }
        }
        List<String> indexes = new ArrayList<>();
        for (TablePart key : keys) {
            (key.inline() ? definitions : indexes).add(key.sql(space.name(key.name()), scratch.name));
        }
        space.create(scratch.name, definitions);
        for (String index : indexes) {
            space.lease.execute(index);
        }
        space.load(() -> scratch.load(rows));
        return scratch;
    }

    private List<String> columns(Predicate<Column> defaulted, Predicate<Column> required) throws SQLException {
        Identity identity = table.identity();
        List<String> definitions = new ArrayList<>();
        for (Column column : table.columns()) {
            StringBuilder definition =
                    new StringBuilder(run.quote(column) + " " + column.type().declaration());
            String sequence = identity != null && identity.column().equals(column) ? identity.sequence() : null;
            String fallback = sequence != null ? run.cluster.dialect.nextValue(sequence) : column.defaultSql();
            if (fallback == null
                    && table.shape().fields().get(column.position()).counter() != null) {
                // What an update's DEFAULT gives an AUTO_INCREMENT column.
                fallback = "0";
            }
            if (column.generatedSql() != null) {
                definition
                        .append(" GENERATED ALWAYS AS (")
                        .append(column.generatedSql())
                        .append(')')
                        .append(run.cluster.dialect.generatedSuffix());
            } else {
                definition
                        .append(
                                fallback != null && defaulted.test(column)
                                        ? " DEFAULT "
                                                + TransactionClock.defaultOn(
                                                        space.lease,
                                                        run,
                                                        run.writes().portableDefault(fallback, column.type()))
                                        : "")
                        .append(column.onUpdateSql() == null ? "" : " ON UPDATE " + column.onUpdateSql())
                        .append(required.test(column) ? " NOT NULL" : " NULL");
            }
            definitions.add(definition.toString());
        }
        return definitions;
    }

    private void load(FetchedRows rows) throws SQLException {
        List<Column> stored = table.columns().stream()
                .filter(column -> column.generatedSql() == null)
                .toList();
        List<Field> fields = new ArrayList<>();
        stored.forEach(column -> fields.add(new Field(run.quote(column), column.type())));
        fields.add(new Field(ROW, ROW_TYPE));
        long[] number = {0};
        FetchedRows.inPages(rows.rows, page -> {
            List<@Nullable Object[]> numbered = new ArrayList<>();
            for (@Nullable Object[] row : page) {
                @Nullable Object[] values = new Object[fields.size()];
                for (int i = 0; i < stored.size(); i++) {
                    values[i] = row[stored.get(i).position()];
                }
                values[stored.size()] = Long.toString(number[0]++);
                numbered.add(values);
            }
            space.insert(name, fields, numbered);
        });
    }

    /** Every row as it now is, followed by the number that it came with: null for a new one. */
    FetchedRows rows() throws SQLException {
        return read(table.columns(), true, true);
    }

    private FetchedRows read(List<Column> columns, boolean numbered, boolean ordered) throws SQLException {
        List<ColumnType> types = new ArrayList<>();
        columns.forEach(column -> types.add(column.type()));
        Sql sql = new Sql("SELECT " + ColumnSql.fetchList(run, columns));
        if (numbered) {
            types.add(ROW_TYPE);
            sql.add(", " + run.cluster.staging.fetch(ROW, ROW_TYPE) + " AS shard_number");
        }
        sql.add(" FROM " + name + (ordered ? " ORDER BY " + ROW : ""));
        // On MySQL a plain read would take the transaction's snapshot, which a write does not.
        sql.add(run.has(Feature.LOCKS_WITHIN_SNAPSHOT) ? "" : run.cluster.dialect.updateLock());
        FetchedRows rows = new FetchedRows(types);
        try {
            NodeSender.query(run, space.lease(), sql, true, result -> rows.read(run, result, 0, Long.MAX_VALUE));
            return rows;
        } catch (SQLException | RuntimeException e) {
            rows.close();
            throw e;
        }
    }

    /** Names each target by its scratch table, and any other table by its copy on the node. */
    static Sql.Filler names(Map<Source, ScratchCopy> targets, Node node) {
        return (slot, sql) -> {
            ScratchCopy scratch = targets.get(((Slot.TableName) slot).source());
            if (scratch == null) {
                Placement.prototypes(node).fill(slot, sql);
            } else {
                sql.add(scratch.name);
            }
        };
    }

    /** The options for the user's text here: the keys that it returns must not include our column. */
    Options options() {
        RequestedKeys keys = run.options.keys();
        boolean everyColumn = keys.equals(RequestedKeys.ALL) && run.cluster.staging.arrivalOrder() != null;
        String[] columns = table.columns().stream().map(Column::name).toArray(String[]::new);
        return run.options.withKeys(everyColumn ? RequestedKeys.named(columns) : keys);
    }

    /** The outcome with the table's own name as the origin of the columns that it returns. */
    Outcome logical(Outcome outcome) throws SQLException {
        outcome.withWarnings(logical(outcome.warnings()));
        Cursor rows = outcome.rows();
        if (rows == null) {
            return outcome;
        }
        Columns columns = Columns.copyOf(rows.columns()).map(column -> {
            ResultColumn.Origin origin = column.origin();
            return name.equalsIgnoreCase(origin.table())
                    ? column.withOrigin(new ResultColumn.Origin(
                            origin.catalog(), "", table.layout().bareName(), origin.column()))
                    : column;
        });
        return outcome.withRows(new Page(rows, columns, 0, RowLimit.ALL));
    }

    private @Nullable SQLWarning logical(@Nullable SQLWarning warnings) {
        SQLWarning first = null;
        SQLWarning last = null;
        for (SQLWarning each = warnings; each != null; each = each.getNextWarning()) {
            SQLWarning next = new SQLWarning(space.logical(each).getMessage(), each.getSQLState(), each.getErrorCode());
            if (last == null) {
                first = next;
            } else {
                last.setNextWarning(next);
            }
            last = next;
        }
        return first;
    }
}
