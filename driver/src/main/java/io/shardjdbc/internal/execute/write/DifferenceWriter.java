package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.Footprints;
import io.shardjdbc.internal.execute.MissingShards;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.redis.OffloadedRows;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.TrackedColumns;
import io.shardjdbc.internal.rows.Binding;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Makes a table's real rows follow a {@link Difference}. They are locked, so they are still as they were read. */
final class DifferenceWriter {
    /** Rows are put in order in the heap. */
    private static final int MOST_BYTES_TO_ORDER = 2 << 20;

    /** Up to this many rows are written one by one, so that MySQL is sure to lock no others. */
    private static final int MOST_SINGLY = 1000;

    private interface EntryWrite {
        void add(Difference.Entry entry, SqlBatches batches, ListedRows listed) throws SQLException;
    }

    private final StatementRun run;
    private final Table table;
    private final Difference difference;
    private final List<Column> stored;

    /** The columns that pick out one row; empty if the table has none. */
    private final List<Column> rowKey;

    /** The columns that are set even to the value that they have, since a trigger may be waiting for that. */
    private final List<Column> assigned;

    private final boolean many;

    private boolean triesInPlace;

    private DifferenceWriter(StatementRun run, Table table, Difference difference) {
        this.run = run;
        this.table = table;
        this.difference = difference;
        this.many = difference.inserted() + difference.updated() + difference.deleted() > MOST_SINGLY;
        this.stored = table.columns().stream()
                .filter(column -> column.generatedSql() == null)
                .toList();
        this.rowKey = table.uniqueKeys().stream()
                .filter(key -> key.plain() && key.columns().stream().noneMatch(Column::nullable))
                .map(UniqueKey::columns)
                .findFirst()
                .orElse(List.of());
        // Updates keep their order only if they have one text.
        boolean ordered = difference.rekeyed() > 1 && difference.keepsRowsInPlace();
        this.assigned = table.hasTriggers() || ordered ? assigned(run) : List.of();
    }

    private static List<Column> assigned(StatementRun run) {
        return run.plan() instanceof Insertion upsert ? upsert.assigned() : ((Modification) run.plan()).assigned();
    }

    /** {@code before} are the rows that were copied into a scratch table, and {@code after} those it then had. {@code count} is the statement's there. */
    static void apply(StatementRun run, Table table, FetchedRows before, FetchedRows after, long count)
            throws SQLException {
        // With plain keys, the scratch table has shown that the rows can be updated in some order.
        boolean inPlace = run.writes().losesReinsertedRows()
                && before.rows.bytes() <= MOST_BYTES_TO_ORDER
                && !assigned(run).isEmpty()
                && table.uniqueKeys().stream().allMatch(UniqueKey::plain);
        try (Difference difference = new Difference(run, table, inPlace)) {
            difference.find(before, after);
            if (table.hasTriggers()) {
                new Triggers(run, table).follow(difference, before, after, count);
            }
            new DifferenceWriter(run, table, difference).write();
        }
    }

    private void write() throws SQLException {
        difference.forEach(page -> {
            List<RowChange> moves = page.stream()
                    .filter(Difference.Entry::moves)
                    .map(Difference.Entry::change)
                    .toList();
            if (!moves.isEmpty()) {
                new RowSecurity(run, table).requirePoliciesOfUpdate("INSERT");
                new ForeignKeyChecks(run, table).requireFreeToMove(moves);
            }
        });
        KeyEnforcer enforcer = new KeyEnforcer(run, table);
        enforcer.before(difference.changes());
        if (!run.writes().losesReinsertedRows() || !wroteInPlace()) {
            writeRows();
        }
        enforcer.after(difference.changes());
    }

    /** Rows that get new unique values seldom trade them, and can then be updated in any order. */
    private boolean wroteInPlace() throws SQLException {
        if (difference.rekeyed() <= 1 || difference.keepsRowsInPlace()) {
            return false;
        }
        triesInPlace = true;
        try {
            return run.session.attempt(() -> {
                writeRows();
                return true;
            });
        } catch (SQLException e) {
            if (!run.cluster.dialect.isDuplicateKey(e)) {
                throw e;
            }
            return false;
        } finally {
            triesInPlace = false;
        }
    }

    private void writeRows() throws SQLException {
        if (run.writes().losesReinsertedRows()) {
            guardReinsertedRows();
        }
        // Old values go before new ones come, or two rows could briefly share a unique key.
        each(this::delete);
        difference.forEach(this::noteMoves);
        each((entry, batches, listed) -> update(entry, batches));
        each(this::insert);
    }

    private void guardReinsertedRows() throws SQLException {
        Set<Integer> regained = new TreeSet<>();
        difference.forEach(page -> {
            for (Difference.Entry entry : page) {
                if (!regained.contains(entry.to()) && isReinserted(entry)) {
                    regained.add(entry.to());
                }
            }
        });
        for (int shard : regained) {
            ReinsertedRows.excludeWriters(run, places(shard).get(0));
        }
    }

    private boolean isReinserted(Difference.Entry entry) throws SQLException {
        @Nullable Binding[] before = entry.change().before();
        if (!entry.moves() || before == null) {
            return before != null && entry.from() == entry.to() && !staysInPlace(entry);
        }
        Shard from = table.shard(entry.from());
        return ReinsertedRows.of(run)
                .isGoingBack(
                        run,
                        from,
                        table.shard(entry.to()),
                        () -> where(new Sql("SELECT 1 FROM " + from.qualifiedName()), from, before));
    }

    /** For those who visit the shards one after another meanwhile. */
    private void noteMoves(List<Difference.Entry> page) {
        for (Difference.Entry entry : page) {
            RowChange change = entry.change();
            if (table.isSharded() && change.before() != null && change.after() != null && !staysInPlace(entry)) {
                run.session.noteMove(table.layout().nodeOf(entry.from()), Footprints.of(table));
                ReinsertedRows.of(run).noteMove(table.shard(entry.from()), table.shard(entry.to()));
            }
        }
    }

    private void each(EntryWrite step) throws SQLException {
        difference.forEach(page -> {
            SqlBatches batches = new SqlBatches(run);
            ListedRows listed = new ListedRows(run);
            for (Difference.Entry entry : page) {
                step.add(entry, batches, listed);
            }
            boolean found = batches.send();
            found &= listed.send();
            if (!found && run.has(Feature.SKIPS_ROWS_SILENTLY)) {
                throw Triggers.skippedRow(table);
            }
        });
    }

    /** Rows that trade unique values are deleted and inserted where they can be, which needs no order. */
    private boolean staysInPlace(Difference.Entry entry) {
        return entry.from() == entry.to()
                && (triesInPlace
                        || difference.rekeyed() <= 1
                        || !difference.changesUniqueKey(entry.change())
                        || difference.keepsRowsInPlace());
    }

    private List<Shard> places(int shard) {
        return table.isSharded() ? List.of(table.shard(shard)) : table.copies();
    }

    private void delete(Difference.Entry entry, SqlBatches batches, ListedRows listed) throws SQLException {
        @Nullable Binding[] before = entry.change().before();
        if (before != null && !staysInPlace(entry)) {
            for (Shard shard : places(entry.from())) {
                if (many && !rowKey.isEmpty()) {
                    listed.delete(shard, rowKey, RowChange.values(before, rowKey));
                } else {
                    batches.add(shard.node(), where(new Sql("DELETE FROM " + shard.qualifiedName()), shard, before));
                }
            }
        }
    }

    private void update(Difference.Entry entry, SqlBatches batches) throws SQLException {
        RowChange change = entry.change();
        if (!staysInPlace(entry)) {
            return;
        }
        // A column that stamps itself is set too, or each copy would take its own time.
        List<Column> columns = stored.stream()
                .filter(column ->
                        column.onUpdateSql() != null || change.changes(List.of(column)) || assigned.contains(column))
                .toList();
        if (columns.isEmpty() && table.hasTriggers()) {
            columns = stored.subList(0, 1);
        }
        List<Binding> values = OffloadedRows.stored(run, table, columns, Objects.requireNonNull(change.after()));
        for (Shard shard : columns.isEmpty() ? List.<Shard>of() : places(entry.from())) {
            Sql sql = new Sql("UPDATE " + shard.qualifiedName() + " SET ");
            for (int i = 0; i < columns.size(); i++) {
                sql.separate(i, ", ").add(run.quote(columns.get(i)) + " = ").value(values.get(i));
            }
            batches.add(shard.node(), where(sql, shard, Objects.requireNonNull(change.before())));
        }
    }

    private void insert(Difference.Entry entry, SqlBatches batches, ListedRows listed) throws SQLException {
        @Nullable Binding[] after = entry.change().after();
        if (after == null || staysInPlace(entry)) {
            return;
        }
        Identity identity = TrackedColumns.drawsIds(table) ? null : table.identity();
        boolean draws = identity != null && RowChange.key(after, List.of(identity.column())) == null;
        List<Column> columns = draws
                ? Each.filter(
                        stored,
                        column ->
                                !column.equals(Objects.requireNonNull(identity).column()))
                : stored;
        if (table.isSharded()) {
            MissingShards.create(run, table, entry.to());
        }
        List<Binding> values = OffloadedRows.stored(run, table, columns, after);
        // The scratch table has judged what is new in the row, and its id is settled even if it is 0. What it had
        // before may be from a laxer mode.
        String verb = entry.change().before() != null || TrackedColumns.drawsIds(table)
                ? run.cluster.staging.insertAsStored()
                : "INSERT INTO ";
        for (Shard shard : places(entry.to())) {
            if (many) {
                listed.insert(shard, verb, columns, values);
            } else {
                Sql sql = new Sql(verb + shard.qualifiedName() + ColumnSql.columnList(run, columns) + " VALUES ");
                batches.add(shard.node(), sql.row(values));
            }
        }
    }

    /** Without a key, any one of several identical rows is as good as another. */
    private Sql where(Sql sql, Shard shard, @Nullable Binding[] row) throws SQLException {
        if (!rowKey.isEmpty()) {
            return ColumnSql.one(run, sql.add(" WHERE "), rowKey, RowChange.values(row, rowKey));
        }
        OffloadedRows.requireNone(table);
        List<String> conditions = stored.stream()
                .map(column -> run.cluster.staging.identical(run.quote(column), column.type()))
                .toList();
        return sql.add(
                run.cluster.staging.oneRowWhere(shard.qualifiedName(), String.join(" AND ", conditions)),
                RowChange.values(row, stored));
    }
}
