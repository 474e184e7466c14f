package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Slot;
import io.shardjdbc.internal.plan.bind.Source;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node, and the physical table there of each of a statement's sharded tables. */
public final class Placement implements Sql.Filler {
    /** In place of a shard: any table of the right shape will do, since none of its rows can matter. */
    public static final int PROTOTYPE = -1;

    public final Node node;

    /** The shard of every sharded table, unless {@code each} is set. */
    public final int shard;

    private final int @Nullable [] each;

    public Placement(Node node, int shard, int @Nullable [] each) {
        this.node = node;
        this.shard = shard;
        this.each = each;
    }

    public static Placement prototypes(Node node) {
        return new Placement(node, PROTOTYPE, null);
    }

    /** Each copy of a table that is not sharded. */
    public static List<Placement> ofCopies(Table table) {
        return table.nodes().stream().map(Placement::prototypes).toList();
    }

    /** The one number that says all about this placement, or -1. */
    public int onlyShard() {
        return each == null ? shard : PROTOTYPE;
    }

    int shardOf(Source source) {
        return each == null ? shard : each[source.index()];
    }

    public Shard physical(Source source) {
        Table table = source.table();
        return table.isSharded() && shardOf(source) != PROTOTYPE ? table.shard(shardOf(source)) : table.prototype(node);
    }

    @Override
    public void fill(Slot slot, Sql sql) throws SQLException {
        Slot.TableName name = (Slot.TableName) slot;
        Shard physical = physical(name.source());
        sql.add(name.qualified() ? physical.qualifiedName() : physical.quotedName());
    }
}
