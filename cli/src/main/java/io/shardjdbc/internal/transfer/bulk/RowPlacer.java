package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.config.ParentRule;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.locate.KeyShards;
import io.shardjdbc.rules.Rule;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tells where rows in transit belong under a table's layout. */
public final class RowPlacer {
    private final Table table;
    private final RowFormat format;
    private final int key;
    private final Map<Integer, List<Shard>> shards = new HashMap<>();

    /** The format must include the shard key, if there is one. */
    public RowPlacer(Table table, RowFormat format) {
        this.table = table;
        this.format = format;
        key = table.isSharded() ? format.indexOf(table.key()) : -1;
    }

    /** Whether a row's own values tell its place. */
    public static boolean canPlace(Table table) {
        return !table.isSharded() || !(table.rule() instanceof ParentRule);
    }

    /** Returns the row's shard, or {@link Rule#NO_SHARD}. Only for a sharded table. */
    public int indexOf(@Nullable Object[] row) {
        return KeyShards.ofFetched(table, row[key], format.dialect());
    }

    /** As {@link #placesOf}, for one of the {@link RowLines}. */
    public List<Shard> placesOfLine(byte[] line) throws SQLException {
        long number =
                key >= 0 && table.key().type().kind() == ColumnType.Kind.INTEGER ? RowLines.digits(line, key) : -1;
        List<Shard> known = number < 0 ? null : shards.get(table.rule().shardOf(Long.valueOf(number)));
        if (known != null) {
            return known;
        }
        @Nullable Object[] onlyKey = new Object[key + 1];
        if (key >= 0) {
            onlyKey[key] = RowLines.field(line, key);
        }
        return placesOf(onlyKey);
    }

    /** Returns the row's one shard, or every copy of a broadcast table. Fails for a row that has no place. */
    public List<Shard> placesOf(@Nullable Object[] row) throws SQLException {
        if (!table.isSharded()) {
            return shards.computeIfAbsent(
                    0,
                    all -> IntStream.range(0, table.layout().shardCount())
                            .mapToObj(table::shard)
                            .toList());
        }
        int index = indexOf(row);
        if (index == Rule.NO_SHARD) {
            throw Errors.noShard("The rule of %s has no shard for the rows with %s. Change the rule, or those rows."
                    .formatted(table.name(), format.describe(row, List.of(table.key()))));
        }
        return shards.computeIfAbsent(index, one -> List.of(table.shard(one)));
    }
}
