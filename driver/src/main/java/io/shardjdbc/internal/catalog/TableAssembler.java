package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Table} from one physical table's shape and the cluster's records. It changes and caches nothing. */
public record TableAssembler(Databases databases) {

    /** Null if the table's model shard does not exist. */
    public @Nullable Table read(TableLayout table) throws SQLException {
        return read(table, table.model(), databases.records());
    }

    public Table require(TableLayout table) throws SQLException {
        Table found = read(table);
        if (found == null) {
            Shard model = table.model();
            throw Errors.configuration(
                    "The table %s has lost its physical table %s on %s. Restore it, or drop the table."
                            .formatted(table.name(), model.name(), model.node()));
        }
        return found;
    }

    /** As {@link #read}, but also null for a table whose CREATE or DROP stopped midway. */
    public @Nullable Table find(TableLayout table, Shard source, Records records) throws SQLException {
        return records.isHalfMade(table.name()) ? null : read(table, source, records);
    }

    /** The table as it would be if all its shards were like {@code source}. */
    public @Nullable Table read(TableLayout table, Shard source, Records records) throws SQLException {
        TableShape shape = databases.shape(source);
        return shape == null ? null : of(table, source, shape, records);
    }

    /** The table as it would be if {@code source} had this shape. */
    public Table of(TableLayout table, Shard source, TableShape shape, Records records) throws SQLException {
        List<Column> columns = new ArrayList<>();
        for (TableShape.ColumnShape field : shape.fields()) {
            columns.add(new Column(
                    field.name(),
                    columns.size(),
                    field.type(),
                    field.nullable(),
                    field.defaultSql(),
                    field.generatedSql(),
                    field.onUpdateSql(),
                    field.invisible()));
        }
        Table.Sharding sharding = ShardKeys.sharding(table, shape, columns, syntax());
        List<UniqueKey> uniqueKeys = new ArrayList<>();
        for (TableShape.Index index : shape.indexes()) {
            if (index.unique()) {
                String name = MadeUpNames.logical(index.name(), table.name(), source.name());
                uniqueKeys.add(indexed(uniqueKey(name, index, shape, columns), table, sharding, records));
            }
        }
        uniqueKeys.sort(Comparator.comparing(key -> !key.primary()));
        Fields fence = records.get(RecordKind.FENCE, table.name());
        String unmigrated = Migration.obstacle(records);
        Table.Constraints constraints = new Table.Constraints(
                List.copyOf(uniqueKeys),
                foreignKeys(table, records),
                records.foreignKeys().stream()
                        .filter(key -> syntax().sameTable(key.parent(), table.name()))
                        .toList(),
                TriggerRecord.events(table, shape, records),
                identity(table, source, shape, columns, records),
                fence == null ? null : fence.get("reason"),
                unmigrated != null ? unmigrated : CacheRecord.obstacle(table, records),
                CacheRecord.ready(table, records));
        return new Table(table, syntax(), shape, List.copyOf(columns), sharding, constraints);
    }

    private UniqueKey uniqueKey(String name, TableShape.Index index, TableShape shape, List<Column> columns) {
        UniqueKey.Computed computed = null;
        if (index.formula() != null) {
            TableShape.Index primary = Each.find(shape.indexes(), each -> each.primary() && each.plain());
            computed = new UniqueKey.Computed(
                    index.formula(),
                    named(index.mentioned().stream().distinct().toList(), columns),
                    primary == null ? List.of() : named(primary.columns(), columns));
        }
        return new UniqueKey(name, named(index.columns(), columns), index.primary(), index.plain(), computed, null);
    }

    private List<Column> named(List<String> names, List<Column> columns) {
        return Each.map(names, name -> Objects.requireNonNull(Table.find(columns, name, syntax())));
    }

    /** A recorded index table is kept up even under {@code unique: per-shard}, since other processes may rely on it. */
    private UniqueKey indexed(UniqueKey key, TableLayout table, Table.@Nullable Sharding sharding, Records records)
            throws SQLException {
        if (sharding == null || !key.isEnforceable()) {
            return key;
        }
        String name = IndexTables.name(syntax(), table.name(), key, sharding.key());
        Fields record = records.get(RecordKind.INDEX, name);
        IndexTable index = record == null ? null : new IndexRecord(databases.layout(), name, record).inUse();
        return new UniqueKey(key.name(), key.columns(), key.primary(), key.plain(), key.computed(), index);
    }

    private List<ForeignKey> foreignKeys(TableLayout table, Records records) throws SQLException {
        List<ForeignKey> keys = new ArrayList<>(records.foreignKeys());
        keys.removeIf(key -> !syntax().sameTable(key.child(), table.name()));
        if (table.isLocal()) {
            for (ForeignKey real :
                    new ForeignKeys(databases).found(table.model().node(), List.of(table))) {
                if (keys.stream().noneMatch(key -> key.name().equals(real.name()))) {
                    keys.add(real);
                }
            }
        }
        return List.copyOf(keys);
    }

    private @Nullable Identity identity(
            TableLayout table, Shard source, TableShape shape, List<Column> columns, Records records)
            throws SQLException {
        Fields recorded = records.content(RecordKind.TABLE, table.name());
        Counters counters = new Counters(databases.layout());
        TableConfig.AutoId autoId = table.config().autoId();
        Column configured = autoId == null ? null : Table.findConfigured(columns, autoId.column(), syntax());
        if (configured != null) {
            return new Identity(configured, null, false, databases.layout().defaultNode());
        }
        for (Column column : columns) {
            TableShape.IdCounter counter = shape.fields().get(column.position()).counter();
            if (counter != null) {
                return new Identity(
                        column,
                        sequence(table, source, counter),
                        counter.always() || recorded.isTrue("always"),
                        counters.numbers(table)
                                ? counters.nodeOf(table.name(), records)
                                : databases.layout().defaultNode());
            }
        }
        return null;
    }

    private @Nullable String sequence(TableLayout table, Shard source, TableShape.IdCounter counter)
            throws SQLException {
        Layout layout = databases.layout();
        if (counter.ownName() != null) {
            return layout.qualified(
                    layout.defaultNode(),
                    table.beside(MadeUpNames.logical(counter.ownName(), table.name(), source.name())));
        }
        boolean hidden = counter.sequence() == null && layout.has(Feature.HIDDEN_SEQUENCES);
        return hidden && !table.isLocal()
                ? layout.qualified(layout.defaultNode(), table.sequenceName())
                : counter.sequence();
    }

    private Syntax syntax() {
        return databases.layout().syntax();
    }
}
