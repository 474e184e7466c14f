package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.LatestRows;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.rules.ShardSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that have some values of a unique key, and their entries in its index table. An entry is given as the
 * shards that its row can be in.
 *
 * @param condition on the key's columns, which have the same names in both tables
 */
public record KeyedRows(StatementRun run, Table table, UniqueKey key, Sql condition, Pruner pruner) {
    private static final int MOST_MOVES = 5;

    /** For the entries; {@code lock} may be empty. */
    public Sql query(String lock) throws SQLException {
        String hint = run.cluster.dialect.throughEntryKey(
                key.primary(), run.tokens.syntax().quote(key.name()));
        return from(Lookups.indexTable(run, key) + (lock.isEmpty() ? "" : hint)).add(lock);
    }

    private Sql from(String name) {
        return new Sql("SELECT "
                        + run.cluster.staging.fetch(
                                run.quote(table.key()), table.key().type()))
                .add(" FROM " + name + " WHERE ")
                .add(condition);
    }

    private List<ShardSet> read(Lease lease, Sql query) throws SQLException {
        return NodeSender.query(run, lease, query, false, rows -> {
            List<ShardSet> shards = new ArrayList<>();
            while (rows.next()) {
                shards.add(pruner.holding(
                        run.cluster.staging.read(rows, 1, table.key().type())));
            }
            return shards;
        });
    }

    /** As the session reads them. */
    List<ShardSet> entries() throws SQLException {
        try (Lease lease = run.session.lease(run.defaultNode(), NodeChoice.reading(run))) {
            return read(lease, query(""));
        }
    }

    List<ShardSet> latestEntries() throws SQLException {
        return new LatestRows(run).on(run.defaultNode(), lease -> read(lease, query("")));
    }

    /** A locked entry keeps its row in place. */
    public List<ShardSet> lockEntries(String lock) throws SQLException {
        List<ShardSet> entries;
        try (Lease lease = run.session.lease(run.defaultNode(), Access.LOCK)) {
            entries = read(lease, query(lock));
        }
        // The last holder may have written the row in a branch that is as yet only prepared.
        run.session.awaitPrepared(shards(entries).stream()
                .map(Shard::node)
                .distinct()
                .filter(node -> !node.equals(run.defaultNode()))
                .toList());
        return entries;
    }

    /**
     * Locks the rows of the latest entries, and returns those; null if some of the rows got away. Whoever holds a row
     * may yet need its entry, so to wait for the row with the entry in hand is to risk a deadlock.
     */
    public @Nullable List<ShardSet> lockRows(String lock) throws SQLException {
        List<Shard> tried = List.of();
        for (int moves = 0; moves < MOST_MOVES; moves++) {
            List<ShardSet> entries = latestEntries();
            List<Shard> shards = shards(entries);
            if (!shards.isEmpty() && shards.equals(tried)) {
                break;
            }
            int locked = 0;
            for (Shard shard : shards) {
                try (Lease lease = NodeChoice.lease(run, shard.node(), Access.LOCK)) {
                    locked += read(lease, from(shard.qualifiedName()).add(lock)).size();
                }
            }
            if (locked == entries.size()) {
                return entries;
            }
            tried = shards;
        }
        return null;
    }

    /** How many of the rows are where the entries say, in the state that the statement reads. */
    long count(List<ShardSet> entries) throws SQLException {
        List<Shard> shards = shards(entries);
        NodeChoice.expect(run, Each.map(shards, Shard::node), NodeChoice.reading(run), false);
        long rows = 0;
        for (Shard shard : shards) {
            Sql count = new Sql("SELECT COUNT(*) FROM " + shard.qualifiedName() + " WHERE ").add(condition);
            try (Lease lease = NodeChoice.expected(run, shard.node(), NodeChoice.reading(run))) {
                rows += NodeSender.query(run, lease, count, false, row -> row.next() ? row.getLong(1) : 0);
            }
        }
        return rows;
    }

    /** Those that exist, in the order for locking. */
    List<Shard> shards(List<ShardSet> entries) throws SQLException {
        return IntStream.of(run.cluster.catalog().existing(table, Pruner.union(entries), run.session))
                .mapToObj(table::shard)
                .sorted(Comparator.comparingInt(shard -> shard.node().index()))
                .toList();
    }
}
