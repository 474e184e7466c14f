package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.SchemaError;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * {@code TRUNCATE}.
 *
 * @param options the text after the names, with a space before it
 */
record TruncateTables(List<TableLayout> tables, String options, boolean restartsIdentity) implements Command {

    /** The tables, and all whose foreign keys lead to them. */
    static List<TableLayout> withReferrers(List<TableLayout> named, Records records, Layout layout) {
        List<TableLayout> all = new ArrayList<>(named);
        for (int i = 0; i < all.size(); i++) {
            for (ForeignKey key : records.foreignKeys()) {
                if (key.parent().equals(all.get(i).name())
                        && all.stream().noneMatch(table -> table.name().equals(key.child()))) {
                    all.add(layout.of(key.child()));
                }
            }
        }
        return all;
    }

    @Override
    public List<DdlStep> steps(Databases databases) throws SQLException {
        List<Shard> shards = new ArrayList<>();

        for (TableLayout table : tables) {
            shards.addAll(databases.all(table));
            shards.addAll(new IndexTables(databases).of(table));
        }
        if (databases.ddl().isTransactional()) {
            return TableBatches.byNode(databases.layout(), shards, "TRUNCATE ", options);
        }
        return Each.map(shards, this::truncation);
    }

    private DdlStep truncation(Shard shard) throws SQLException {
        return new DdlStep(shard.node(), "TRUNCATE TABLE " + shard.qualifiedName() + options);
    }

    @Override
    public void run(RunningDdl change) throws SQLException {
        List<String> names = tables.stream().map(TableLayout::name).toList();
        Records records = change.records();
        for (ForeignKey key : records.foreignKeys()) {
            if (names.contains(key.parent()) && !names.contains(key.child()) && change.checksForeignKeys()) {
                throw SchemaError.TRUNCATE_OF_PARENT.on(change.layout.dialect(), key.name(), key.child(), key.parent());
            }
        }
        // An insert whose entries are committed, and whose row is on its way, would be left without them.
        change.locks.fence(
                names, Each.any(names, name -> !records.indexTables(name).isEmpty()));
        List<DdlStep> steps = steps(change.databases);
        // Should this stop midway, an index table that is not recorded is built again from the rows that are left.
        Map<String, Fields> indexTables = new HashMap<>();
        for (String name : change.atomic ? List.<String>of() : names) {
            for (String index : records.indexTables(name)) {
                indexTables.put(index, Objects.requireNonNull(records.get(RecordKind.INDEX, index)));
                change.databases.store().remove(RecordKind.INDEX, index);
            }
        }
        Set<DdlStep> counted = new HashSet<>(Each.map(change.databases.withRows(tables.get(0)), this::truncation));
        for (DdlStep step : steps) {
            if (counted.contains(step)) {
                change.run(step);
            } else {
                change.runUncounted(step);
            }
        }
        for (Map.Entry<String, Fields> index : indexTables.entrySet()) {
            change.databases.store().put(RecordKind.INDEX, index.getKey(), index.getValue());
        }
        for (TableLayout table : tables) {
            new Numbering(change).truncated(change.require(table), restartsIdentity || restartsUnasked(change));
        }
        change.announce();
    }

    private boolean restartsUnasked(RunningDdl change) throws SQLException {
        return options.isEmpty() && change.on(change.layout.defaultNode(), change.layout.ddl()::truncateRestartsIds);
    }
}
