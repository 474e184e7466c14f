package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.RequestedKeys;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.StoredValue;
import io.shardjdbc.internal.execute.read.Gathering;
import io.shardjdbc.internal.execute.redis.RedisBackedStatement;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Lookups;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.TrackedColumns;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs an {@link Insertion}: learns its rows, then sends each shard its own. */
public final class Inserts {
    private final StatementRun run;
    private final Insertion plan;
    private final Table table;
    private final NewRows newRows;
    private boolean parentsAreLocked;

    public Inserts(StatementRun run, Insertion plan) {
        this.run = run;
        this.plan = plan;
        this.table = plan.target().table();
        this.newRows = new NewRows(run, plan);
    }

    /** For a row that {@link Insertion#isPoint is one statement}. */
    public Outcome point(List<NewRow> rows) throws SQLException {
        return reported(rows, send(rows, places(rows.get(0)).get(0), run.options));
    }

    public Outcome upsert(List<NewRow> rows) throws SQLException {
        return reported(rows, new Upserts(run, plan).run(rows));
    }

    public Outcome scatter(List<NewRow> rows) throws SQLException {
        boolean oneStatement = (rows.size() == 1 || groups(rows).size() == 1)
                && places(rows.get(0)).size() == 1;
        SqlSupplier<Outcome> send =
                () -> sendGroups(rows, new CombinedOutcome()).outcome();
        if (!plan.tracked() && oneStatement) {
            return reported(rows, send.get());
        }
        EarlyEntries entries = oneStatement && endsWithItsRows() ? new EarlyEntries(run, plan, rows) : null;
        SqlSupplier<Outcome> write = () -> {
            lockParentsEarly(rows);
            if (entries == null || !(run.session.inTransaction() || standsAlone(entries))) {
                return run.session.atomically(() -> enforcingKeys(rows, send));
            }
            boolean asWritten = rows.size() == 1 && !plan.returning();
            return enforcingKeys(
                    entries,
                    true,
                    asWritten ? () -> send(rows, places(rows.get(0)).get(0), run.options) : send);
        };
        boolean locksRows = !table.foreignKeys().isEmpty() || plan.conflicts() != Insertion.OnConflict.FAIL;
        return reported(rows, locksRows ? SnapshotIsolation.asOneStatement(run, write) : write.get());
    }

    /** Locks need no undoing, so in a transaction they can be taken before the statement has savepoints. */
    public void lockParentsEarly(List<NewRow> rows) throws SQLException {
        if (plan.tracked() && run.session.inTransaction()) {
            new ForeignKeyChecks(run, table).lockParents(Each.map(rows, row -> new RowChange(null, row.image)), false);
            parentsAreLocked = true;
        }
    }

    /** Whether its keys still need work around the write of its rows, which must then be undone if that fails. */
    public boolean hasWorkForKeys() {
        return plan.tracked() && !(parentsAreLocked && IndexEntries.keys(table).isEmpty() && endsWithItsRows());
    }

    /** Whether nothing is left to fail once the rows are written. */
    private boolean endsWithItsRows() {
        return !run.compiled.usesRedis
                && !Each.any(
                        table.foreignKeys(), key -> !key.real() && key.parent().equals(table.name()));
    }

    /** Whether it needs no transaction, to keep a parent locked or to commit an entry with its row. */
    private boolean standsAlone(EarlyEntries entries) {
        return entries.areAll() && !Each.any(table.foreignKeys(), key -> !key.real());
    }

    public Outcome onScratch() throws SQLException {
        return SnapshotIsolation.atomically(run, this::evaluated);
    }

    /** For a batch, whose entries each have one of the rows. */
    public SqlBatches batches(List<NewRow> rows) throws SQLException {
        SqlBatches batches = new SqlBatches(run);
        Map<Integer, List<Placement>> placesByShard = new HashMap<>();
        for (int i = 0; i < rows.size(); i++) {
            NewRow row = rows.get(i);
            int position = i;
            for (Placement place : placesByShard.computeIfAbsent(row.shard, first -> places(row))) {
                NewRow.Statement sql = row.insertAlone(plan, place);
                batches.add(place.node, sql.text(), sql.bindings(), position);
                position = SqlBatches.UNSEEN;
            }
        }
        return batches;
    }

    public Outcome sendEntries(SqlBatches batches, List<NewRow> rows, long[] counts) throws SQLException {
        if (table.isSharded()) {
            for (int shard : rows.stream().map(row -> row.shard).collect(Collectors.toSet())) {
                run.cluster.catalog().create(table, shard, run.session);
            }
        }
        return enforcingKeys(rows, () -> batches.sendEntries(plan, rows, counts));
    }

    /** After a batch, the connection's last id is that of its last entry. */
    public void reportLast(List<NewRow> rows) throws SQLException {
        newRows.report(rows.subList(rows.size() - 1, rows.size()));
        KnownParents.inserted(run, plan, rows);
    }

    private Outcome reported(List<NewRow> rows, Outcome outcome) throws SQLException {
        if (plan.conflicts() == Insertion.OnConflict.FAIL || outcome.updateCount() != 0) {
            newRows.report(rows);
        }
        KnownParents.inserted(run, plan, rows);
        return outcome;
    }

    /** The executions' rows, numbered and placed; null if the database has to work them out. */
    public @Nullable List<NewRow> prepare(List<StatementRun> runs) throws SQLException {
        KeyEnforcer.requireWritable(run, table);
        List<NewRow> rows = newRows.given(runs);
        if (rows != null) {
            newRows.number(rows);
        }
        return rows != null && newRows.place(rows) ? RedisBackedStatement.inserting(run, plan, rows) : null;
    }

    /** Has a scratch table take the rows first, and so evaluate, convert and default them as the real one would. */
    private Outcome evaluated() throws SQLException {
        if (plan.direct().tables().size() > 1 && plan.conflicts() != Insertion.OnConflict.FAIL) {
            WriteTrial.requireValid(run);
        }
        CombinedOutcome collected = new CombinedOutcome();
        List<NewRow> drawn = new ArrayList<>();
        List<Column> columns = plan.columns();
        try (Gathering gathering = new Gathering(run, new Locator(run, Lookups.Trust.NONE), plan.evaluation());
                FetchedRows rows = ScratchCopy.evaluate(run, gathering, plan, collected)) {
            if (rows.rows.size() == 0 && (plan.returning() || run.options.keys().wanted())) {
                return noRows();
            }
            FetchedRows.inPages(rows.rows, page -> {
                List<NewRow> fresh = new ArrayList<>();
                for (@Nullable Object[] values : page) {
                    NewRow row = new NewRow(run, plan, List.of());
                    for (int i = 0; i < columns.size(); i++) {
                        StoredValue value = run.inTransit(columns.get(i).type(), values[i]);
                        boolean defaulted =
                                columns.get(i).generatedSql() != null || (i >= plan.listed() && values[i] == null);
                        row.supply(plan, i, value);
                        row.supplied[i] = defaulted ? null : value;
                    }
                    fresh.add(row);
                }
                newRows.number(fresh);
                newRows.place(fresh);
                RedisBackedStatement.inserting(run, plan, fresh);
                if (plan.conflicts() == Insertion.OnConflict.STAGED) {
                    collected.add(new Upserts(run, plan).run(fresh));
                } else {
                    write(fresh, collected);
                }
                fresh.stream().filter(row -> row.drewId).forEach(row -> {
                    drawn.subList(Math.min(1, drawn.size()), drawn.size()).clear();
                    drawn.add(row);
                });
            });
        }
        newRows.report(drawn);
        return collected.outcome();
    }

    /** The columns of an answer that has no rows come from an insert that has none. */
    private Outcome noRows() throws SQLException {
        Placement place = Placement.prototypes(table.nodes().get(0));
        Sql sql = new Sql().add(plan.head(), run, place).add(" SELECT ");
        for (int i = 0; i < plan.sent(); i++) {
            sql.separate(i, ", ").add(run.quote(plan.columns().get(i)));
        }
        sql.add(" FROM " + place.physical(plan.target()).qualifiedName() + " AS shard_none WHERE 1 = 0");
        boolean ambiguous = run.has(Feature.UPSERT_SEES_QUERY) && plan.conflicts() != Insertion.OnConflict.FAIL;
        CombinedOutcome collected = new CombinedOutcome();
        if (!ambiguous) {
            sql.add(plan.tail(), run, place);
            collected.add(NodeSender.send(run, place.node, sql, run.options.forPart()));
        }
        return collected.outcome();
    }

    /** Where a row goes: its shard, or every copy. */
    public List<Placement> places(NewRow row) {
        return table.isSharded()
                ? List.of(new Placement(table.layout().nodeOf(row.shard), row.shard, null))
                : Placement.ofCopies(table);
    }

    /** The positions of the rows that can go in one statement, in the order in which to send them. */
    public List<List<Integer>> groups(List<NewRow> rows) {
        boolean answers = plan.returning() || run.options.keys().wanted();
        List<List<Integer>> groups = new ArrayList<>();
        if (answers && plan.conflicts() != Insertion.OnConflict.FAIL) {
            // A skipped row gives no answer, so answers keep their order only if the rows do.
            boolean singly = run.has(Feature.REPLIES_WITH_ONE_ID) && !plan.returning();
            for (int i = 0; i < rows.size(); i++) {
                if (i == 0 || singly || rows.get(i).shard != rows.get(i - 1).shard) {
                    groups.add(new ArrayList<>());
                }
                groups.get(groups.size() - 1).add(i);
            }
            return groups;
        }
        Map<Integer, List<Integer>> byShard = new TreeMap<>(Comparator.<Integer>comparingInt(
                        shard -> table.layout().nodeOf(shard).index())
                .thenComparing(shard -> shard));
        for (int i = 0; i < rows.size(); i++) {
            byShard.computeIfAbsent(rows.get(i).shard, shard -> new ArrayList<>())
                    .add(i);
        }
        return List.copyOf(byShard.values());
    }

    /** Runs the write of these rows, with what their keys need before and after it. */
    private <T> T enforcingKeys(List<NewRow> rows, SqlSupplier<T> write) throws SQLException {
        if (!plan.tracked()) {
            return write.get();
        }
        return enforcingKeys(new EarlyEntries(run, plan, rows), false, write);
    }

    /**
     * @param bare whether nothing around it undoes a failure. Locks and early entries need no undoing, and one statement
     *     fails as a whole.
     */
    private <T> T enforcingKeys(EarlyEntries entries, boolean bare, SqlSupplier<T> write) throws SQLException {
        List<RowChange> changes = entries.changes();
        if (!parentsAreLocked) {
            new ForeignKeyChecks(run, table).lockParents(changes, false);
        }
        T written = entries.before(keys -> {
            SqlSupplier<T> rest = () -> {
                new IndexEntries(run, table).add(changes, keys);
                return write.get();
            };
            return bare && !keys.isEmpty() ? run.session.atomically(rest) : rest.get();
        });
        new KeyEnforcer(run, table).after(consumer -> consumer.accept(changes));
        return written;
    }

    private CombinedOutcome write(List<NewRow> rows, CombinedOutcome collected) throws SQLException {
        return enforcingKeys(rows, () -> sendGroups(rows, collected));
    }

    private CombinedOutcome sendGroups(List<NewRow> rows, CombinedOutcome collected) throws SQLException {
        InRowOrder answers = new InRowOrder(run, plan, rows, collected);
        for (List<Integer> group : groups(rows)) {
            List<NewRow> own = group.stream().map(rows::get).toList();
            List<Placement> places = places(own.get(0));
            Outcome outcome = send(own, places.get(0), run.options.forPart());
            collected.addCount(outcome);
            answers.add(outcome, group);
            for (Placement copy : places.subList(1, places.size())) {
                send(own, copy, run.options.forPart().withKeys(RequestedKeys.NONE))
                        .close();
            }
        }
        answers.finish();
        return collected;
    }

    /** Whether the physical insert may draw ids. Otherwise the driver has, or read any sequence beforehand. */
    static boolean drawsOnNode(StatementRun run, Table table) {
        return run.ids != null
                && !TrackedColumns.drawsIds(table)
                && (table.layout().isLocal() || !run.ids.callsSequences());
    }

    private Outcome send(List<NewRow> rows, Placement place, Options options) throws SQLException {
        if (table.isSharded()) {
            run.cluster.catalog().create(table, place.shard, run.session);
        }
        StatementRun sender = drawsOnNode(run, table) ? run : run.withoutIds();
        if (rows.size() == 1) {
            NewRow.Statement sql = rows.get(0).insertAlone(plan, place);
            return NodeSender.send(sender, NodeChoice.take(run, place.node), sql.text(), sql.bindings(), options);
        }
        return NodeSender.send(sender, place.node, NewRow.insert(plan, rows, place), options);
    }
}
