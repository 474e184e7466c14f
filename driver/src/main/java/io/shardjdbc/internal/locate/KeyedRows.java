package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.catalog.EntryWriters;
import io.shardjdbc.internal.catalog.IndexTable;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.EntryUse;
import io.shardjdbc.internal.execute.LatestRows;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.rules.ShardSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that have some values of a unique key, and their entries in its index table. An entry is given as the
 * shards that its row can be in. Where a part is down, the rows themselves are asked for on the other nodes, and that
 * will do if all are found.
 *
 * @param condition on the key's columns, which have the same names in both tables
 * @param parts those that can have the entries, in the order for locking
 * @param asked how many rows there can be, at most
 */
public record KeyedRows(
        StatementRun run, Table table, UniqueKey key, Sql condition, List<Shard> parts, double asked, Pruner pruner) {
    private static final int MOST_MOVES = 5;
    private static final Duration POLL = Duration.ofMillis(1);

    /** How long a row is waited for whose entry is there, and may be spare. */
    private static final Duration ARRIVAL = Duration.ofSeconds(1);

    /** @param expected whether its row may be on its way */
    private record Entry(ShardSet shards, boolean expected) {}

    /** A way to run a query on a node. */
    private interface Reader {
        List<Entry> read(Node node, Sql query) throws SQLException;
    }

    /** For values that the key's columns would store as they are. */
    public static KeyedRows of(
            StatementRun run, Table table, UniqueKey key, List<List<Binding>> values, Pruner pruner) {
        List<Shard> parts = List.copyOf(key.index()
                .byPart(values, value -> value.stream().map(Binding::value).toList())
                .keySet());
        Sql condition = ColumnSql.anyOf(run, new Sql(), key.columns(), values);
        return new KeyedRows(run, table, key, condition, parts, values.size(), pruner);
    }

    /** What follows the name of a part, so that the key's index is used. */
    public static String hint(StatementRun run, UniqueKey key) {
        return run.cluster.dialect.throughEntryKey(
                key.primary(), run.tokens.syntax().quote(key.name()));
    }

    public Sql query(Shard part) throws SQLException {
        return from(part.qualifiedName(), false);
    }

    private Sql from(String name, boolean withWriter) {
        return new Sql("SELECT "
                        + run.cluster.staging.fetch(
                                run.quote(table.key()), table.key().type()))
                .add(withWriter ? ", " + IndexTable.WRITER : "")
                .add(" FROM " + name + " WHERE ")
                .add(condition);
    }

    private List<Entry> read(Lease lease, Sql query) throws SQLException {
        return NodeSender.query(run, lease, query, false, rows -> {
            List<Entry> entries = new ArrayList<>();
            while (rows.next()) {
                Object shardKey = run.cluster.staging.read(rows, 1, table.key().type());
                boolean expected =
                        rows.getMetaData().getColumnCount() > 1 && EntryWriters.isAheadAndGiven(rows.getLong(2));
                entries.add(new Entry(pruner.holding(shardKey), expected));
            }
            return entries;
        });
    }

    private Reader through(Access access) {
        return (node, query) -> {
            try (Lease lease = run.session.lease(node, access)) {
                return read(lease, query);
            }
        };
    }

    private List<Entry> readLatest(Node node, Sql query) throws SQLException {
        return new LatestRows(run).on(node, lease -> read(lease, query));
    }

    private List<Entry> readParts(Reader reader, boolean withWriters) throws SQLException {
        List<Entry> entries = new ArrayList<>();
        for (Shard part : parts) {
            boolean answered = run.session.orElseIfDown(
                    part.node(),
                    () -> {
                        entries.addAll(reader.read(part.node(), from(part.qualifiedName(), withWriters)));
                        return true;
                    },
                    down -> {
                        entries.clear();
                        entries.addAll(readShards(reader, part.node(), down));
                        return false;
                    });
            if (!answered) {
                break;
            }
        }
        return entries;
    }

    /** A row that is not found may be on the node that is down. */
    private List<Entry> readShards(Reader reader, Node lost, SQLException down) throws SQLException {
        List<Entry> found = new ArrayList<>();
        for (Node node : Each.filter(table.nodes(), each -> each != lost)) {
            found.addAll(run.session.orElseIfDown(node, () -> readShardsOn(node, reader), also -> List.of()));
            if (found.size() >= asked) {
                return found;
            }
        }
        throw down;
    }

    private List<Entry> readShardsOn(Node node, Reader reader) throws SQLException {
        List<Entry> found = new ArrayList<>();
        List<Shard> shards = Each.filter(shards(List.of(ShardSet.all())), shard -> shard.node() == node);
        for (List<Shard> page : ColumnSql.pages(shards)) {
            Sql union = new Sql();
            for (Shard shard : page) {
                union.separate(union.length(), " UNION ALL ").add(from(shard.qualifiedName(), false));
            }
            found.addAll(reader.read(node, union));
        }
        return found;
    }

    /** As the session reads them. */
    List<ShardSet> entries() throws SQLException {
        return Each.map(readParts(through(NodeChoice.reading(run)), false), Entry::shards);
    }

    List<ShardSet> latestEntries() throws SQLException {
        return Each.map(readParts(this::readLatest, false), Entry::shards);
    }

    /**
     * Call it when no entry was found. Whether there is none that is only prepared, and so no row that has committed
     * before its entry. Several parts are read at different moments, between which a row could change its key.
     */
    boolean areAbsent() throws SQLException {
        if (parts.size() > 1 && asked > 1) {
            return false;
        } else if (!run.cluster.config().atomicSnapshot()) {
            return true;
        }
        for (Shard part : parts) {
            SqlSupplier<Boolean> mayHave = () -> new LatestRows(run).mayLackCommitsOn(part.node())
                    || run.session.withHelper(part.node(), helper -> NodeSender.finds(run, helper, query(part)));
            // A replica may have answered for a primary that is down.
            if (run.session.orElseIfDown(part.node(), mayHave, down -> true)) {
                return false;
            }
        }
        return true;
    }

    /** As {@link #latestEntries}, for a caller that will lock their rows. */
    List<ShardSet> entriesToLock() throws SQLException {
        return awaitRows(readParts(this::readLatest, locksGaps()));
    }

    private boolean locksGaps() throws SQLException {
        return key.index().hasWriters() && new LatestRows(run).needHelper();
    }

    /** To lock the gap where a row is about to be would hold up its insert, and an insert of ours would wait for that. */
    private List<ShardSet> awaitRows(List<Entry> first) throws SQLException {
        Deadline deadline = run.cluster.nodes().ticker().after(ARRIVAL);
        List<Entry> entries = first;
        while (Each.any(entries, Entry::expected) && !haveRows(entries) && deadline.pause(POLL)) {
            entries = readParts(this::readLatest, true);
        }
        return Each.map(entries, Entry::shards);
    }

    private boolean haveRows(List<Entry> entries) throws SQLException {
        List<Entry> expected = Each.filter(entries, Entry::expected);
        int rows = 0;
        for (Shard shard : shards(Each.map(expected, Entry::shards))) {
            rows += readLatest(shard.node(), from(shard.qualifiedName(), false)).size();
        }
        return rows >= expected.size();
    }

    /** A locked entry keeps its row in place. */
    public List<ShardSet> lockEntries(String lock) throws SQLException {
        List<Entry> entries = new ArrayList<>();
        for (Shard part : parts) {
            List<ShardSet> instead = run.session.orElseIfDown(
                    part.node(),
                    () -> {
                        Sql query = from(part.qualifiedName() + hint(run, key), locksGaps())
                                .add(lock);
                        entries.addAll(EntryUse.locking(
                                run, table, () -> through(Access.LOCK).read(part.node(), query)));
                        return List.of();
                    },
                    down -> lockRowsInstead(lock, down));
            if (!instead.isEmpty()) {
                return instead;
            }
        }
        List<ShardSet> locked = Each.map(entries, Entry::shards);
        // The last holder may have written the row in a branch that is as yet only prepared.
        run.session.awaitPrepared(shards(locked).stream()
                .map(Shard::node)
                .distinct()
                .filter(node -> !nodes().equals(List.of(node)))
                .toList());
        awaitRows(entries);
        return locked;
    }

    private List<ShardSet> lockRowsInstead(String lock, SQLException down) throws SQLException {
        List<ShardSet> rows = lockRows(lock);
        if (rows == null || rows.size() < asked) {
            throw down;
        }
        return rows;
    }

    /**
     * Locks the rows of the latest entries, and returns those; null if some of the rows got away. Whoever holds a row
     * may yet need its entry, so to wait for the row with the entry in hand is to risk a deadlock.
     */
    public @Nullable List<ShardSet> lockRows(String lock) throws SQLException {
        List<Shard> tried = List.of();
        for (int moves = 0; moves < MOST_MOVES; moves++) {
            List<ShardSet> entries = entriesToLock();
            List<Shard> shards = shards(entries);
            if (!shards.isEmpty() && shards.equals(tried)) {
                break;
            }
            int locked = 0;
            for (Shard shard : shards) {
                try (Lease lease = NodeChoice.lease(run, shard.node(), Access.LOCK)) {
                    locked += read(lease, from(shard.qualifiedName(), false).add(lock))
                            .size();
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

    /** Those of the parts. */
    List<Node> nodes() {
        return Each.map(parts, Shard::node);
    }

    /** Those that exist, in the order for locking. */
    List<Shard> shards(List<ShardSet> entries) throws SQLException {
        return IntStream.of(run.cluster.catalog().existing(table, Pruner.union(entries), run.session))
                .mapToObj(table::shard)
                .sorted(Comparator.comparingInt(shard -> shard.node().index()))
                .toList();
    }
}
