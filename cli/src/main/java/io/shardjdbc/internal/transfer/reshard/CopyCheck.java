package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.Checksum;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Compares a table's copies with its old shards while applications write. Each old node is read in one snapshot, with its part
 * of the log. The rows that any part names are left out on both sides; all others must be the same.
 */
final class CopyCheck {
    private final BulkConnections bulk;
    private final RowCopier table;
    private final TableMove move;
    private final Progress progress;
    private final Checksum hashes = new Checksum();
    private final Set<Long> changed = new HashSet<>();

    private CopyCheck(BulkConnections bulk, RowCopier table, Progress progress) {
        this.bulk = bulk;
        this.table = table;
        this.move = table.move;
        this.progress = progress;
    }

    /** Returns the name of a table whose copy differs, or null. Nothing may write to the copies meanwhile. */
    static @Nullable String firstMismatch(
            BulkConnections bulk, List<RowCopier> tables, FirstCopy copy, Progress progress) throws SQLException {
        RowCopier differing =
                Each.find(tables, table -> !new CopyCheck(bulk, table, progress).matches(copy.sources(table)));
        return differing == null ? null : differing.move.name();
    }

    private boolean matches(List<Shard> sources) throws SQLException {
        Checksum expected = ofOldShards(sources);
        Checksum all = new Checksum();
        for (Shard copy : table.shards.withRows().values()) {
            Checksum sum = move.to.isBroadcast() ? new Checksum() : all;
            add(bulk.scanner(copy.node()), copy, sum);
            if (move.to.isBroadcast() && !sum.matches(expected)) {
                return false;
            }
        }
        return move.to.isBroadcast() || all.matches(expected);
    }

    private Checksum ofOldShards(List<Shard> sources) throws SQLException {
        Map<Node, Link> snapshots = new HashMap<>();
        try {
            for (Shard part : table.log.parts()) {
                Connection connection = Each.computeIfAbsent(snapshots, part.node(), BulkConnections::borrow)
                        .connection();
                bulk.sql().beginSnapshot(connection);
                // With no columns to name it by, a change may concern any row.
                RowFormat identity = move.identity;
                if (identity.columns().isEmpty()) {
                    changed.addAll(Queries.list(
                            connection,
                            "SELECT 1 FROM " + part.qualifiedName() + " LIMIT 1",
                            row -> hashes.hash(new Object[0])));
                } else {
                    identity.scan(connection, part.qualifiedName()).forEach(row -> changed.add(hashes.hash(row)));
                }
            }
            Checksum sum = new Checksum();
            for (Shard source : sources) {
                add(Objects.requireNonNull(snapshots.get(source.node())).connection(), source, sum);
            }
            return sum;
        } finally {
            snapshots.values().forEach(Link::discard);
        }
    }

    private void add(Connection connection, Shard shard, Checksum sum) throws SQLException {
        UnaryOperator<@Nullable Object[]> identity = move.read.projection(move.identity);
        move.read.scan(connection, shard.qualifiedName()).countedBy(progress).forEach(row -> {
            if (changed.isEmpty() || !changed.contains(hashes.hash(identity.apply(row)))) {
                sum.add(row);
            }
        });
    }
}
