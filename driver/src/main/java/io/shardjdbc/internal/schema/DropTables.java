package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.ForeignKeys;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.SchemaError;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * {@code DROP TABLE}.
 *
 * @param outside the tables of other schemas that the statement names, as written
 */
record DropTables(Tokens tokens, List<TableLayout> tables, List<String> outside, boolean cascades) implements Command {

    @Override
    public List<DdlStep> steps(Databases databases) throws SQLException {
        List<Shard> shards = new ArrayList<>();
        for (TableLayout table : tables) {
            shards.addAll(Removal.remains(table, databases));
        }
        return TableBatches.byNode(databases.layout(), shards, "DROP TABLE ", cascades ? " CASCADE" : "");
    }

    @Override
    public void run(RunningDdl change) throws SQLException {
        Layout layout = change.layout;
        Map<TableLayout, List<Shard>> present = new LinkedHashMap<>();
        List<String> others = new ArrayList<>(outside);
        for (TableLayout table : tables) {
            List<Shard> remains = Removal.remains(table, change.databases);
            if (remains.isEmpty()) {
                // The default node has the error for a missing table; or the table itself, from before it was listed.
                boolean finished = change.records().isHalfMade(table.name());
                others.addAll(finished ? List.of() : List.of(layout.qualified(layout.defaultNode(), table.name())));
                new Removal(change).forget(table, null);
                new Journal(change, table).end();
            } else {
                present.put(table, remains);
            }
        }
        ForeignKey obstacle =
                layout.has(Feature.DROPS_IN_ORDER) && change.checksForeignKeys() ? spareParents(change, present) : null;
        if (obstacle != null && present.isEmpty()) {
            throw referencedBy(obstacle, layout);
        }
        List<String> names = present.keySet().stream().map(TableLayout::name).toList();
        List<ForeignKey> referrers = referrers(change, names);
        if (!layout.has(Feature.PARTIAL_DROPS)) {
            dropOthers(change, others);
        }
        drop(change, present, referrers);
        if (layout.has(Feature.PARTIAL_DROPS)) {
            dropOthers(change, others);
        }
        if (obstacle != null) {
            throw referencedBy(obstacle, layout);
        }
    }

    /** Takes out the tables that would still have a child at their turn. Returns a key of one such child. */
    private static @Nullable ForeignKey spareParents(RunningDdl change, Map<TableLayout, List<Shard>> present)
            throws SQLException {
        ForeignKey obstacle = null;
        List<String> gone = new ArrayList<>();
        for (TableLayout table : List.copyOf(present.keySet())) {
            gone.add(table.name());
            for (ForeignKey key : change.records().foreignKeys()) {
                if (key.parent().equals(table.name()) && !gone.contains(key.child())) {
                    obstacle = key;
                    present.remove(table);
                    gone.remove(table.name());
                }
            }
        }
        return obstacle;
    }

    private static SQLException referencedBy(ForeignKey key, Layout layout) {
        return SchemaError.DROP_OF_PARENT.on(layout.dialect(), key.name(), key.child(), key.parent());
    }

    /** The keys of other tables that go too. Fails if there are any that must not. */
    private List<ForeignKey> referrers(RunningDdl change, List<String> names) throws SQLException {
        List<ForeignKey> referrers = change.records().foreignKeys().stream()
                .filter(key -> names.contains(key.parent()) && !names.contains(key.child()))
                .toList();
        if (referrers.isEmpty() || cascades) {
            return referrers;
        }
        if (change.checksForeignKeys()) {
            throw referencedBy(referrers.get(0), change.layout);
        }
        return List.of();
    }

    private void drop(RunningDdl change, Map<TableLayout, List<Shard>> present, List<ForeignKey> referrers)
            throws SQLException {
        List<String> names = present.keySet().stream().map(TableLayout::name).toList();
        List<String> affected = new ArrayList<>(names);
        List<ForeignKey> among = new ArrayList<>();
        for (ForeignKey key : change.records().foreignKeys()) {
            if (names.contains(key.child()) || names.contains(key.parent())) {
                affected.addAll(key.tables());
                if (key.real() && names.containsAll(key.tables())) {
                    among.add(key);
                }
            }
        }
        change.locks.fence(affected, false);
        Map<TableLayout, @Nullable Table> last = new HashMap<>();
        List<Shard> shards = new ArrayList<>();
        for (TableLayout table : present.keySet()) {
            last.put(table, readIfSound(change, table));
            shards.addAll(present.get(table));
        }
        // Only one statement of PostgreSQL's can drop tables whatever the order of their keys.
        boolean atOnce = change.atomic && shards.size() <= TableBatches.TABLES_PER_TRANSACTION;
        for (ForeignKey key : atOnce ? List.<ForeignKey>of() : among) {
            new ForeignKeys(change.databases).dropReal(key);
        }
        runBatches(
                change, present, TableBatches.byNode(change.layout, shards, "DROP TABLE ", cascades ? " CASCADE" : ""));
        for (ForeignKey key : referrers) {
            change.databases.store().remove(key);
        }
        for (TableLayout table : present.keySet()) {
            new Removal(change).forget(table, last.get(table));
            new Journal(change, table).end();
        }
        change.announce();
    }

    private void runBatches(RunningDdl change, Map<TableLayout, List<Shard>> present, List<DdlStep> batches)
            throws SQLException {
        List<TableLayout> whole = new ArrayList<>();
        for (TableLayout table : present.keySet()) {
            if (!change.atomic && !change.records().isHalfMade(table.name())) {
                new Journal(change, table).beginAbsence(tokens);
                whole.add(table);
            }
        }
        try {
            for (DdlStep batch : batches) {
                change.run(batch);
            }
        } catch (SQLException e) {
            // A table that has lost nothing, as when a view or a privilege stood in the way, is not half dropped.
            for (TableLayout table : whole) {
                if (Removal.remains(table, change.databases).equals(present.get(table))) {
                    new Journal(change, table).end();
                }
            }
            throw e;
        }
    }

    /** A table can be dropped although its shape does not fit the configuration. */
    private static @Nullable Table readIfSound(RunningDdl change, TableLayout table) throws SQLException {
        try {
            return table.isLocal() ? null : change.find(table);
        } catch (SQLException e) {
            if (SqlState.isRefusal(e)) {
                return null;
            }
            throw e;
        }
    }

    private void dropOthers(RunningDdl change, List<String> names) throws SQLException {
        if (!names.isEmpty()) {
            String head = tokens.hasOutsideBrackets("IF", "EXISTS") ? "DROP TABLE IF EXISTS " : "DROP TABLE ";
            change.run(new DdlStep(
                    change.layout.defaultNode(), head + String.join(", ", names) + (cascades ? " CASCADE" : "")));
        }
    }
}
