package io.shardjdbc.execute;

import io.shardjdbc.catalog.Column;
import io.shardjdbc.catalog.Identity;
import io.shardjdbc.catalog.Table;
import io.shardjdbc.catalog.UniqueKey;
import io.shardjdbc.dialect.ColumnType;
import io.shardjdbc.dialect.staging.StagingDialect.Field;
import io.shardjdbc.node.Node;
import io.shardjdbc.plan.Insertion;
import io.shardjdbc.plan.Slot;
import io.shardjdbc.plan.Tracked;
import io.shardjdbc.plan.bind.Source;
import io.shardjdbc.rows.Columns;
import io.shardjdbc.rows.Cursor;
import io.shardjdbc.rows.ResultColumn;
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
final class Scratch {
    /** Numbers the rows that were copied in, so that each can be told from what it became. */
    private static final String ROW = "shard_row";

    private static final ColumnType ROW_TYPE =
            new ColumnType(ColumnType.Kind.INTEGER, "BIGINT", 8, 0, false, null, null);

    private static final Pattern DRAWS = Pattern.compile("(?i)next ?val");

    private final Run run;
    private final Workspace space;
    private final Table table;
    private final String name;

    private Scratch(Run run, Workspace space, Table table) {
        this.run = run;
        this.space = space;
        this.table = table;
        this.name = space.name(table.name());
    }

    /** The rows that an insert would write, with the values of the plan's columns. Its warnings are collected. */
    static Fetched evaluate(Run run, Gathering gathering, Insertion plan, Collected collected) throws SQLException {
        Node node = gathering.fetch(run.cluster.nodes().defaultNode());
        Workspace space = gathering.open(false);
        try {
            Scratch scratch = new Scratch(run, space, plan.target().table());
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
            try (Outcome outcome =
                    Wire.sendAndStore(run.withoutInsertIds(), space.lease(), sql, run.options.withKeys(Keys.NONE))) {
                collected.addCount(Outcome.count(0).withWarnings(scratch.logical(outcome.warnings())));
            }
            return scratch.read(plan.columns(), false, order != null);
        } catch (SQLException e) {
            throw space.logical(e);
        } finally {
            gathering.leaveWorkspace();
        }
    }

    /** A copy of some of the table's rows, which have all its columns, with its defaults and its unique keys. */
    static Scratch copy(Run run, Workspace space, Table table, Fetched rows) throws SQLException {
        Scratch scratch = new Scratch(run, space, table);
        // A whole table draws its own ids, when the row is really written.
        Identity identity = table.identity();
        Column undrawn = identity != null && !Tracked.drawsIds(table) ? identity.column() : null;
        List<String> definitions = scratch.columns(
                column -> !column.equals(undrawn), column -> !column.nullable() && !column.equals(undrawn));
        definitions.add(ROW + " BIGINT" + run.cluster.dialect.hiddenSuffix());
        for (UniqueKey key : table.uniqueKeys()) {
            if (key.plain()) {
                boolean primary = key.primary() && key.columns().stream().noneMatch(column -> column.equals(undrawn));
                definitions.add("CONSTRAINT " + space.name(key.name()) + (primary ? " PRIMARY KEY" : " UNIQUE")
                        + Matching.columnList(run, key.columns()));
            }
        }
        space.create(scratch.name, definitions);
        space.load(() -> scratch.load(rows));
        return scratch;
    }

    private List<String> columns(Predicate<Column> defaulted, Predicate<Column> required) throws SQLException {
        Identity identity = table.identity();
        List<String> definitions = new ArrayList<>();
        for (Column column : table.columns()) {
            StringBuilder definition =
                    new StringBuilder(quote(column) + " " + column.type().declaration());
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

    private void load(Fetched rows) throws SQLException {
        List<Column> stored = table.columns().stream()
                .filter(column -> column.generatedSql() == null)
                .toList();
        List<Field> fields = new ArrayList<>();
        stored.forEach(column -> fields.add(new Field(quote(column), column.type())));
        fields.add(new Field(ROW, ROW_TYPE));
        long[] number = {0};
        Fetched.inPages(rows.rows, page -> {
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
    Fetched rows() throws SQLException {
        return read(table.columns(), true, true);
    }

    private Fetched read(List<Column> columns, boolean numbered, boolean ordered) throws SQLException {
        List<ColumnType> types = new ArrayList<>();
        columns.forEach(column -> types.add(column.type()));
        Sql sql = new Sql("SELECT " + Matching.fetchList(run, columns));
        if (numbered) {
            types.add(ROW_TYPE);
            sql.add(", " + run.cluster.staging.fetch(ROW, ROW_TYPE) + " AS shard_number");
        }
        sql.add(" FROM " + name + (ordered ? " ORDER BY " + ROW : ""));
        Fetched rows = new Fetched(types);
        boolean kept = false;
        try {
            if (!Wire.query(
                    run,
                    space.lease(),
                    sql,
                    true,
                    result -> rows.read(run, result, 0, run.cluster.config().stagedRows()))) {
                throw Fetcher.tooMany(run, table.name(), table);
            }
            kept = true;
            return rows;
        } finally {
            if (!kept) {
                rows.close();
            }
        }
    }

    /** Names each target by its scratch table, and any other table by its copy on the node. */
    static Sql.Filler names(Map<Source, Scratch> targets, Node node) {
        return (slot, sql) -> {
            Scratch scratch = targets.get(((Slot.TableName) slot).source());
            if (scratch == null) {
                Placement.prototypes(node).fill(slot, sql);
            } else {
                sql.add(scratch.name);
            }
        };
    }

    /** The options for the user's text here: the keys that it returns must not include our column. */
    Options options() {
        Keys keys = run.options.keys();
        boolean everyColumn = keys.equals(Keys.ALL) && run.cluster.staging.arrivalOrder() != null;
        String[] columns = table.columns().stream().map(Column::name).toArray(String[]::new);
        return run.options.withKeys(everyColumn ? Keys.named(columns) : keys);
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
                    ? column.withOrigin(new ResultColumn.Origin(origin.catalog(), "", table.name(), origin.column()))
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

    private String quote(Column column) {
        return run.tokens.syntax().quote(column.name());
    }
}
