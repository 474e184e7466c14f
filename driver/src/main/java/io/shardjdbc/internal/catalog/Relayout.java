package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.rules.EnumRule;
import io.shardjdbc.internal.rules.FoldedRule;
import io.shardjdbc.internal.rules.RangeRule;
import io.shardjdbc.rules.Rule;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Accepts a configuration that differs from the recorded layout without losing a row: a range or enum map that has
 * changed only where there are none.
 */
record Relayout(Databases databases, Locks locks) {

    /** Fails if the configuration would miss rows of any table that it lists. */
    static void requireFit(Catalog catalog, Records records) throws SQLException {
        for (TableLayout table : catalog.layout().tables()) {
            Fields recorded = LayoutRecord.differing(table, records);
            if (recorded != null) {
                try {
                    catalog.changing(table, false, (databases, locks) -> {
                        new Relayout(databases, locks).accept(table);
                        catalog.announce();
                        return true;
                    });
                } catch (SQLException e) {
                    throw catalog.layout().ddl().isDenied(e) ? LayoutRecord.mismatch(table, recorded) : e;
                }
            } else if (!records.hasTable(table.name()) && !records.isHalfMade(table.name())) {
                new Adoption(Databases.committed(catalog.layout())).requireNoRowsLeftBehind(table);
            }
        }
    }

    /** Returns with the configured layout recorded, or fails. */
    private void accept(TableLayout table) throws SQLException {
        Records records = databases.records();
        Fields recorded = LayoutRecord.differing(table, records);
        if (recorded == null) {
            return;
        }
        if (ReshardNote.moves(records, table.name())) {
            throw LayoutRecord.mismatch(table, recorded);
        }
        Layout layout = databases.layout();
        if (!databases.exists(layout.physical(Shard.NO_ROWS, layout.defaultNode(), recorded.get(LayoutRecord.MODEL)))) {
            // The table was dropped behind the driver's back.
            new IndexTables(databases).drop(records.indexTables(table.name()));
            databases.store().remove(RecordKind.TABLE, table.name());
            return;
        }
        if (!onlyTheMapDiffers(table, recorded)) {
            throw LayoutRecord.mismatch(table, recorded);
        }
        Table current = new TableAssembler(databases).require(table);
        int oldCount = ConfigLoader.rule(recorded.get("rule")).shardCount();
        requireRowsInPlace(current, recorded, oldCount);
        // The first look spares running processes the fence when the answer is no; rows may have come since.
        locks.fence(List.of(table.name()), true);
        requireRowsInPlace(current, recorded, oldCount);
        addShards(current);
        LayoutRecord.write(databases, table);
    }

    private static boolean onlyTheMapDiffers(TableLayout table, Fields recorded) throws SQLException {
        Fields configured = LayoutRecord.of(table);
        if (!(table.config().placement() instanceof TablePlacement.Sharded sharded)
                || !recorded.get("key").equals(configured.get("key"))
                || !recorded.get("names").equals(configured.get("names"))
                || !recorded.get(LayoutRecord.MODEL).equals(table.model().name())) {
            return false;
        }
        Rule old = ConfigLoader.rule(recorded.get("rule"));
        List<String> oldNodes = recorded.all("node");
        for (int shard = 0; shard < old.shardCount(); shard++) {
            if (!oldNodes.get(shard % oldNodes.size()).equals(sharded.nodeOf(shard))) {
                return false;
            }
        }
        return isMap(old) && isMap(sharded.rule());
    }

    private static boolean isMap(Rule rule) {
        return rule instanceof FoldedRule folded
                ? isMap(folded.rule())
                : rule instanceof RangeRule || rule instanceof EnumRule;
    }

    private void requireRowsInPlace(Table table, Fields recorded, int oldCount) throws SQLException {
        for (int index = 0; index < oldCount; index++) {
            if (holdsStrays(table, table.shard(index))) {
                throw LayoutRecord.mismatch(table.layout(), recorded);
            }
        }
    }

    private boolean holdsStrays(Table table, Shard shard) throws SQLException {
        ColumnType type = table.key().type();
        String key = databases.layout().syntax().quote(table.key().name());
        String sql = "SELECT DISTINCT " + key + " FROM " + shard.qualifiedName();
        boolean number = type.kind() == ColumnType.Kind.INTEGER || type.kind() == ColumnType.Kind.DECIMAL;
        Queries.RowReader<Boolean> isStray = row -> {
            Object value = number ? finite(row.getString(1)) : row.getString(1);
            return (value == null ? table.rule().shardOfNull() : table.rule().shardOf(value)) != shard.index();
        };
        return databases.access().on(shard.node(), connection -> Queries.anyStreamed(connection, sql, isStray));
    }

    private static @Nullable BigDecimal finite(@Nullable String number) {
        return number == null || number.equals("NaN") || number.endsWith("Infinity") ? null : new BigDecimal(number);
    }

    private void addShards(Table table) throws SQLException {
        List<Shard> missing = new ArrayList<>(table.layout().permanent());
        missing.removeAll(databases.found(table.layout()));
        missing.remove(table.model());
        databases.copy(table.layout(), table.model(), missing);
        // New shards have no real keys, and the tables at their other end may not be co-located any more.
        for (ForeignKey key : table.ties()) {
            if (key.real()) {
                new ForeignKeys(databases).takeOver(key, locks);
            }
        }
    }
}
