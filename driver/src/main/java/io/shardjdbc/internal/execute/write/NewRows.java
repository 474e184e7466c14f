package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.dialect.write.WriteDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.Evaluator;
import io.shardjdbc.internal.locate.KeyShards;
import io.shardjdbc.internal.locate.KeyValues;
import io.shardjdbc.internal.locate.Unbound;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.TrackedColumns;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.rules.Rule;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Learns what the driver must know of new rows before it can write them: their keys, ids and shards. */
public final class NewRows {
    private static final Binding NULL = Binding.of(null);

    private record Asked(NewRow row, int column) {}

    private final StatementRun run;
    private final Insertion plan;
    private final Table table;
    private final @Nullable Column identity;

    public NewRows(StatementRun run, Insertion plan) {
        this.run = run;
        this.plan = plan;
        this.table = plan.target().table();
        this.identity = TrackedColumns.drawnId(table);
    }

    /** The rows as far as they can be told with no id drawn and no effect had; null if they cannot. */
    public @Nullable List<NewRow> foreseen() throws SQLException {
        List<NewRow> rows = plan.direct().needsDefaultNode() ? null : given(List.of(run));
        return rows == null || plan.conflicts() == Insertion.OnConflict.STAGED || awaitKeys(rows) || place(rows)
                ? rows
                : null;
    }

    /** Whether some row's shard key is an id that is yet to be drawn. */
    public boolean awaitKeys(List<NewRow> rows) {
        return table.isSharded()
                && rows.stream().anyMatch(row -> row.image[table.key().position()] == null);
    }

    /** The rows that the executions wrote out; null if only a scratch table can tell what they would store. */
    @Nullable
    List<NewRow> given(List<StatementRun> runs) throws SQLException {
        if (!plan.functions().isEmpty() && callsSetReturningFunction()) {
            return null;
        }
        List<NewRow> rows = new ArrayList<>(runs.size() * plan.rows().size());
        List<Asked> asked = new ArrayList<>(0);
        List<Evaluator.TypedExpression> questions = new ArrayList<>(0);
        for (StatementRun each : runs) {
            for (List<Insertion.Given> given : plan.rows()) {
                NewRow row = new NewRow(each, plan, given);
                rows.add(row);
                for (int i = 0; i < given.size(); i++) {
                    Column column = plan.columns().get(i);
                    if (!plan.needed().get(i) || read(row, column, given.get(i))) {
                        continue;
                    }
                    Sql expression = expression(each, column, given.get(i));
                    if (expression == null) {
                        return null;
                    }
                    asked.add(new Asked(row, i));
                    questions.add(new Evaluator.TypedExpression(expression, column.type()));
                }
            }
        }
        return !rows.isEmpty() && (asked.isEmpty() || evaluate(asked, questions)) ? rows : null;
    }

    private boolean callsSetReturningFunction() throws SQLException {
        return run.compiled.remember(
                plan.functions(),
                true,
                Boolean.class,
                () -> run.cluster
                        .nodes()
                        .onAny(node -> node.withHelper(
                                connection -> WriteDialect.anyReturnsSet(connection, plan.functions()))));
    }

    /** Notes a value that takes no asking. */
    private boolean read(NewRow row, Column column, Insertion.Given given) {
        Operand operand = given.operand();
        if (operand != null && Unbound.is(row.run, operand.token())) {
            row.image[column.position()] = Unbound.VALUE;
            return true;
        }
        boolean absent = operand == null
                ? given.equals(Insertion.Given.DEFAULT) && column.defaultSql() == null
                : KeyValues.NULL.equals(KeyValues.of(operand, row.run));
        if (absent && mayBeFilledIn(run, table, column)) {
            return false;
        }
        if (given.equals(Insertion.Given.DEFAULT) && (column.equals(identity) || column.defaultSql() == null)) {
            row.image[column.position()] = column.equals(identity) ? null : NULL;
            return true;
        }
        Binding value = operand == null ? null : known(row.run, operand, column);
        row.image[column.position()] = value;
        return value != null;
    }

    /** Whether MySQL may store a value of its own for a missing one, as it does for an ENUM or outside strict mode. */
    static boolean mayBeFilledIn(StatementRun run, Table table, Column column) {
        Identity identity = table.identity();
        return run.has(Feature.FILLS_IN_MISSING_VALUES)
                && !column.nullable()
                && (identity == null || !identity.column().equals(column));
    }

    /** An operand's value, ready to bind elsewhere; null unless the column is sure to store just that. */
    static @Nullable Binding known(StatementRun run, Operand operand, Column column) {
        Binding bound = operand.cast() == null ? run.parameterAt(operand.token()) : null;
        Object value = KeyValues.of(operand, run);
        Kind kind = column.type().kind();
        if (KeyValues.NULL.equals(value) || (bound != null && kind.isDated())) {
            return bound != null ? bound : NULL;
        }
        Object key = value == null ? null : KeyValues.stored(column.type(), value, run.dialect());
        if (key instanceof String text && !run.writes().surelyStores(column.type(), text)) {
            return null;
        } else if (key == null) {
            return kind.isDated() && value instanceof String text ? run.inTransit(column.type(), text) : null;
        }
        if (bound != null) {
            return bound;
        }
        // A string literal has no type of its own, unlike a bound string.
        return value instanceof String text && kind != Kind.INTEGER
                ? run.inTransit(column.type(), text)
                : Binding.of(key);
    }

    /** Null unless a plain query can give the value as the column would store it. */
    private @Nullable Sql expression(StatementRun each, Column column, Insertion.Given given) throws SQLException {
        Kind kind = column.type().kind();
        if (!(kind == Kind.INTEGER || kind == Kind.TEXT || kind == Kind.UUID || kind.isDated())) {
            return null;
        }
        if (given.equals(Insertion.Given.DEFAULT)) {
            String fallback = column.defaultSql();
            return fallback != null && fallback.indexOf('`') < 0 && fallback.indexOf('?') < 0
                    ? new Sql(fallback)
                    : null;
        }
        // A cast would accept values that assigning them rejects.
        QueryDialect.Cast checked = run.writes().assignableTo(column.type());
        return given.standalone() && given.operand() == null
                ? new Sql(checked.before())
                        .add(given.sql(), each, Placement.prototypes(run.defaultNode()))
                        .add(checked.after())
                : null;
    }

    private boolean evaluate(List<Asked> asked, List<Evaluator.TypedExpression> questions) throws SQLException {
        List<@Nullable String> values = Evaluator.values(run, questions);
        if (values == null) {
            return false;
        }
        for (int i = 0; i < asked.size(); i++) {
            Column column = plan.columns().get(asked.get(i).column());
            String value = values.get(i);
            boolean sure = column.type().kind().isDated()
                    ? value != null || !run.has(Feature.FILLS_IN_MISSING_VALUES) || "NULL".equals(column.defaultSql())
                    : value == null
                            || (KeyValues.stored(column.type(), value, run.dialect()) != null
                                    && run.writes().surelyStores(column.type(), value));
            if (!sure) {
                return false;
            }
            asked.get(i).row().supply(plan, asked.get(i).column(), run.inTransit(column.type(), value));
        }
        return true;
    }

    /** Gives ids to the rows that lack one, and moves the counter past those of the others, in the rows' order. */
    void number(List<NewRow> rows) throws SQLException {
        if (identity == null) {
            return;
        }
        int from = 0;
        while (from < rows.size()) {
            boolean drawn = wantsId(rows.get(from), identity);
            int to = from;
            while (to < rows.size() && wantsId(rows.get(to), identity) == drawn) {
                to++;
            }
            if (drawn && plan.keyUsesId()) {
                throw Errors.refused("A key of " + table + " is generated from " + identity.name()
                        + ", so the driver cannot draw that id. Give the rows their ids.");
            }
            if (drawn) {
                long[] ids = run.cluster.ids().draw(table, to - from, run.session);
                for (int i = from; i < to; i++) {
                    rows.get(i).supply(plan, plan.columns().indexOf(identity), Binding.of(ids[i - from]));
                    rows.get(i).drewId = true;
                }
            } else {
                noteExplicit(rows.subList(from, to), identity);
            }
            from = to;
        }
    }

    private boolean wantsId(NewRow row, Column column) {
        if (plan.discardsIds()) {
            return true;
        }
        Binding value = row.image[column.position()];
        if (value == null || value.value() == null) {
            return value == null
                    || (row.given.isEmpty() && plan.defaultsIds())
                    || run.has(Feature.FILLS_IN_MISSING_VALUES);
        }
        return run.tokens.syntax().zeroGeneratesId() && Long.valueOf(0).equals(idOf(row, column));
    }

    @Nullable
    Object idOf(NewRow row, Column column) {
        Binding binding = row.image[column.position()];
        Object value = binding == null ? null : binding.value();
        return value == null ? null : KeyValues.compared(column.type(), value, run.dialect());
    }

    private void noteExplicit(List<NewRow> rows, Column column) throws SQLException {
        if (Objects.requireNonNull(table.identity()).always() && !plan.explicitIds()) {
            throw run.cluster.dialect.identityIsGenerated(column.name());
        }
        long largest = Long.MIN_VALUE;
        for (NewRow row : rows) {
            largest = Math.max(largest, KeyValues.asId(idOf(row, column)));
        }
        run.cluster.ids().explicit(table, largest, run.session);
    }

    /** Finds each row's shard. False if some key is one that only the database can judge. */
    boolean place(List<NewRow> rows) throws SQLException {
        if (!table.isSharded()) {
            return true;
        }
        List<Binding> keys = new ArrayList<>(rows.size());
        rows.forEach(
                row -> keys.add(Objects.requireNonNull(row.image[table.key().position()])));
        boolean stored = !rows.isEmpty() && rows.get(0).given.isEmpty();
        int[] shards = stored ? KeyShards.ofStored(run, table, keys) : KeyShards.of(run, table, keys);
        for (int i = 0; i < shards.length; i++) {
            if (shards[i] == Rule.NO_SHARD) {
                throw KeyShards.noShard(table, keys.get(i));
            }
            if (shards[i] == KeyShards.UNKNOWN) {
                return false;
            }
            rows.get(i).shard = shards[i];
        }
        return true;
    }

    /** Tells the connection which ids its statement drew. */
    void report(List<NewRow> rows) throws SQLException {
        Long first = null;
        Long last = null;
        for (NewRow row : rows) {
            if (row.drewId && identity != null && idOf(row, identity) instanceof Long id) {
                first = first == null ? id : first;
                last = id;
            }
        }
        if (first != null && last != null) {
            run.dispatcher.lastIds.generated(table, first, last);
        }
    }
}
