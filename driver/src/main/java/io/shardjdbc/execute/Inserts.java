package io.shardjdbc.execute;

import io.shardjdbc.catalog.Column;
import io.shardjdbc.catalog.Table;
import io.shardjdbc.node.SqlSupplier;
import io.shardjdbc.plan.Insertion;
import io.shardjdbc.plan.Tracked;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Runs an {@link Insertion}: learns its rows, then sends each shard its own. */
final class Inserts {
    private final Run run;
    private final Insertion plan;
    private final Table table;
    private final NewRows newRows;

    Inserts(Run run, Insertion plan) {
        this.run = run;
        this.plan = plan;
        this.table = plan.target().table();
        this.newRows = new NewRows(run, plan);
    }

    Outcome run() throws SQLException {
        Consequences.requireWritable(run, table);
        List<NewRow> rows = prepare(List.of(run));
        if (rows == null) {
            run.way = Way.SCRATCH;
            return SnapshotIsolation.asOneStatement(run, () -> run.session.atomically(this::evaluated));
        }
        Outcome outcome;
        if (plan.conflicts() == Insertion.Conflicts.STAGED) {
            run.way = Way.SCRATCH;
            outcome = new Upserts(run, plan).run(rows);
        } else if (rows.size() == 1 && !plan.tracked() && places(rows.get(0)).size() == 1) {
            outcome = send(rows, places(rows.get(0)).get(0), run.options);
        } else {
            run.way = Way.SCATTER;
            Collected collected = new Collected();
            outcome = groups(rows).size() == 1
                            && !plan.tracked()
                            && places(rows.get(0)).size() == 1
                    ? write(rows, collected).outcome()
                    : inSteps(rows, collected);
        }
        if (plan.conflicts() == Insertion.Conflicts.FAIL || outcome.updateCount() != 0) {
            newRows.report(rows);
        }
        return outcome;
    }

    private Outcome inSteps(List<NewRow> rows, Collected collected) throws SQLException {
        SqlSupplier<Outcome> steps =
                () -> run.session.atomically(() -> write(rows, collected)).outcome();
        boolean locksRows = !table.foreignKeys().isEmpty() || plan.conflicts() != Insertion.Conflicts.FAIL;
        return locksRows ? SnapshotIsolation.asOneStatement(run, steps) : steps.get();
    }

    /** The executions' rows, numbered and placed; null if the database has to work them out. */
    @Nullable
    List<NewRow> prepare(List<Run> runs) throws SQLException {
        List<NewRow> rows = newRows.given(runs);
        if (rows != null) {
            newRows.number(rows);
        }
        return rows != null && newRows.place(rows) ? WithRedis.inserting(run, plan, rows) : null;
    }

    /** Has a scratch table take the rows first, and so evaluate, convert and default them as the real one would. */
    private Outcome evaluated() throws SQLException {
        if (plan.direct().tables().size() > 1 && plan.conflicts() != Insertion.Conflicts.FAIL) {
            Rehearsal.requireValid(run);
        }
        Collected collected = new Collected();
        List<NewRow> drawn = new ArrayList<>();
        List<Column> columns = plan.columns();
        try (Gathering gathering = new Gathering(run, new Router(run, ""), plan.evaluation());
                Fetched rows = Scratch.evaluate(run, gathering, plan, collected)) {
            if (rows.rows.size() == 0 && (plan.returning() || run.options.keys().wanted())) {
                return noRows();
            }
            Fetched.inPages(rows.rows, page -> {
                List<NewRow> fresh = new ArrayList<>();
                for (@Nullable Object[] values : page) {
                    NewRow row = new NewRow(run, plan, List.of());
                    for (int i = 0; i < columns.size(); i++) {
                        StoredValue value = new StoredValue(
                                run.cluster.staging, columns.get(i).type(), values[i]);
                        boolean defaulted =
                                columns.get(i).generatedSql() != null || (i >= plan.listed() && values[i] == null);
                        row.supply(plan, i, value);
                        row.supplied[i] = defaulted ? null : value;
                    }
                    fresh.add(row);
                }
                newRows.number(fresh);
                newRows.place(fresh);
                WithRedis.inserting(run, plan, fresh);
                if (plan.conflicts() == Insertion.Conflicts.STAGED) {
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
            sql.separate(i, ", ")
                    .add(run.tokens.syntax().quote(plan.columns().get(i).name()));
        }
        sql.add(" FROM " + place.physical(plan.target()).qualifiedName() + " AS shard_none WHERE 1 = 0");
        boolean ambiguous =
                run.tokens.syntax().dialect().isMySqlFamily() && plan.conflicts() != Insertion.Conflicts.FAIL;
        Collected collected = new Collected();
        if (!ambiguous) {
            sql.add(plan.tail(), run, place);
            collected.add(
                    Wire.send(run, Leases.take(run, place.node), sql.text(), sql.bindings(), run.options.forPart()));
        }
        return collected.outcome();
    }

    /** Where a row goes: its shard, or every copy. */
    List<Placement> places(NewRow row) {
        return table.isSharded()
                ? List.of(new Placement(table.layout().nodeOf(row.shard), row.shard, null))
                : table.nodes().stream().map(Placement::prototypes).toList();
    }

    /** The positions of the rows that can go in one statement, in the order in which to send them. */
    List<List<Integer>> groups(List<NewRow> rows) {
        boolean answers = plan.returning() || run.options.keys().wanted();
        List<List<Integer>> groups = new ArrayList<>();
        if (answers && plan.conflicts() != Insertion.Conflicts.FAIL) {
            // A skipped row gives no answer, so answers keep their order only if the rows do.
            boolean singly = run.tokens.syntax().dialect().isMySqlFamily() && !plan.returning();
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

    private Collected write(List<NewRow> rows, Collected collected) throws SQLException {
        Consequences consequences = new Consequences(run, table);
        if (plan.tracked()) {
            consequences.before(changes(rows));
        }
        InRowOrder answers = new InRowOrder(run, plan, rows, collected);
        for (List<Integer> group : groups(rows)) {
            List<NewRow> own = group.stream().map(rows::get).toList();
            List<Placement> places = places(own.get(0));
            Outcome outcome = send(own, places.get(0), run.options.forPart());
            collected.addCount(outcome);
            answers.add(outcome, group);
            for (Placement copy : places.subList(1, places.size())) {
                send(own, copy, run.options.forPart().withKeys(Keys.NONE)).close();
            }
        }
        answers.finish();
        if (plan.tracked()) {
            consequences.after(changes(rows));
        }
        return collected;
    }

    /** Whether the physical insert may draw ids. Otherwise the driver has, or read any sequence beforehand. */
    static boolean drawsOnNode(Run run, Table table) {
        return run.ids != null && !Tracked.drawsIds(table) && (table.layout().isLocal() || !run.ids.callsSequences());
    }

    static RowChange.Pages changes(List<NewRow> rows) {
        List<RowChange> changes =
                rows.stream().map(row -> new RowChange(null, row.image)).toList();
        return consumer -> consumer.accept(changes);
    }

    private Outcome send(List<NewRow> rows, Placement place, Options options) throws SQLException {
        if (table.isSharded()) {
            run.cluster.catalog().create(table, place.shard, run.session);
        }
        Run sender = drawsOnNode(run, table) ? run : run.withoutIds();
        if (rows.size() == 1) {
            NewRow.Statement sql = rows.get(0).insertAlone(plan, place);
            return Wire.send(sender, Leases.take(run, place.node), sql.text(), sql.bindings(), options);
        }
        Sql sql = NewRow.insert(plan, rows, place);
        return Wire.send(sender, Leases.take(run, place.node), sql.text(), sql.bindings(), options);
    }
}
