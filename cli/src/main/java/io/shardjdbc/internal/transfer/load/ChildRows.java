package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.config.ParentRule;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.ParentShards;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.rules.Rule;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes on the rows of a table under a {@code parent} rule with their shards, a page at a time. The parents must be loaded. */
final class ChildRows {
    private static final long PAGE_BYTES = 4 << 20;

    interface Placed {
        void accept(@Nullable Object[] row, List<Shard> shards) throws SQLException;
    }

    private final Table table;
    private final ParentShards lookUp;
    private final Map<Shard, Shard> parents = new HashMap<>();
    private final Placed next;
    private final List<@Nullable Object[]> page = new ArrayList<>();
    private long bytes;

    ChildRows(BulkConnections bulk, Table table, RowFormat format, Placed next) throws SQLException {
        Table parent = bulk.table(bulk.layout().of(((ParentRule) table.rule()).table()));
        this.table = table;
        this.lookUp = new ParentShards(bulk, table, format, parent);
        this.next = next;
        bulk.shards(parent.layout()).forEach(shard -> parents.put(shard, shard));
    }

    void add(@Nullable Object[] row) throws SQLException {
        page.add(row);
        bytes += RowFormat.bytes(row);
        if (bytes >= PAGE_BYTES) {
            flush();
        }
    }

    /** Fails for a row that has no parent. */
    void flush() throws SQLException {
        List<Integer> shards = lookUp.of(page, parents);
        for (int i = 0; i < page.size(); i++) {
            if (shards.get(i) == Rule.NO_SHARD) {
                throw lookUp.orphan(page.get(i));
            }
            next.accept(page.get(i), List.of(table.shard(shards.get(i))));
        }
        page.clear();
        bytes = 0;
    }
}
