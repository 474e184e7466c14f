package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.ParentShards;
import io.shardjdbc.internal.transfer.bulk.RowFilter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Places the rows of a table under a {@code parent} rule, by where the copies of their parents are. */
final class ParentPlaces {
    private final BulkConnections bulk;
    private final TableMove child;
    private final RowCopier parent;
    private final ParentShards lookUp;

    ParentPlaces(BulkConnections bulk, TableMove child, RowCopier parent) throws SQLException {
        this.bulk = bulk;
        this.child = child;
        this.parent = parent;
        this.lookUp = new ParentShards(bulk, child.to, child.read, parent.move.to);
    }

    /** See {@link ParentShards#of}. */
    List<Integer> of(List<@Nullable Object[]> rows) throws SQLException {
        return lookUp.of(rows, parent.shards.withRows());
    }

    /** The identities of the children that are not in the shard to which their parent has just been written. */
    List<@Nullable Object[]> strays(Map<Shard, List<@Nullable Object[]>> parents, NewShards children)
            throws SQLException {
        List<@Nullable Object[]> strays = new ArrayList<>();
        for (Map.Entry<Shard, Shard> shard : children.withRows().entrySet()) {
            List<@Nullable Object[]> elsewhere = new ArrayList<>();
            parents.forEach((place, rows) ->
                    elsewhere.addAll(place.index() == shard.getKey().index() ? List.of() : rows));
            for (List<@Nullable Object[]> keys :
                    RowFilter.inPortions(parent.move.read.project(elsewhere, lookUp.parentKey))) {
                strays.addAll(RowFilter.matching(lookUp.childKey, keys)
                        .list(bulk.connection(shard.getKey().node()), child.identity, shard.getValue(), ""));
            }
        }
        return strays;
    }

    SQLException orphan(@Nullable Object[] row) {
        return lookUp.orphan(row);
    }
}
