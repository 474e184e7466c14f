package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.LatestRows;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.SqlFunction;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.rules.ShardSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Asks index tables for the shard keys of rows that a statement names by another unique key. An entry and its row are
 * read at different moments, and commit at different moments, so whoever asks must say how far to {@link Trust} it.
 */
public final class Lookups {
    /** What makes it right to go by an entry. */
    public enum Trust {
        /** Nothing: the caller believes only a row that it finds, and otherwise asks again in another way. */
        HINT,
        /** It is the latest, for a statement that would pass over a row that is being moved anyway. */
        LATEST,
        /** It is locked, which keeps its row where it is. */
        LOCKED,
        /** Each value asked for has its row there, in the one state that the caller reads. Else all shards are asked. */
        CONFIRMED,
        /** No entry is read, and all shards are asked. */
        NONE;

        /** For the rows that a statement reads without locking them, if no entry has led straight to them. */
        public static Trust ofPlainReads(StatementRun run) {
            // Nothing else may be started again, as a confirmation can require.
            return run.compiled.access == Access.READ ? CONFIRMED : NONE;
        }
    }

    private final StatementRun run;
    private final Trust trust;
    private @Nullable Map<Filter.Indexed, ShardSet> found;

    Lookups(StatementRun run, Trust trust) throws SQLException {
        this.run = run;
        // There a lock sees no further than the snapshot, and fails if its row has moved since.
        boolean withinSnapshot = (trust == Trust.LOCKED || trust == Trust.LATEST)
                && run.has(Feature.LOCKS_WITHIN_SNAPSHOT)
                && run.session.repeatsReads();
        this.trust = withinSnapshot ? Trust.CONFIRMED : trust;
    }

    public static String indexTable(StatementRun run, UniqueKey key) throws SQLException {
        return run.defaultNode().qualify(run.tokens.syntax().quote(Objects.requireNonNull(key.indexTable())));
    }

    /** The table's name, with whatever keeps a lock on some entries off the others. */
    public static String indexTableToLock(StatementRun run, UniqueKey key) throws SQLException {
        return indexTable(run, key)
                + run.cluster.dialect.throughEntryKey(
                        key.primary(), run.tokens.syntax().quote(key.name()));
    }

    private final Map<Filter.Indexed, List<@Nullable Object>> entries = new HashMap<>(0);

    List<@Nullable Object> keys(Filter.Indexed lookup) throws SQLException {
        return shards(lookup).isAll() ? List.of(new Object()) : Objects.requireNonNull(entries.get(lookup));
    }

    ShardSet shards(Filter.Indexed lookup) throws SQLException {
        if (trust == Trust.NONE) {
            return ShardSet.all();
        }
        if (found == null) {
            found = new HashMap<>();
        }
        return Each.computeIfAbsent(found, lookup, this::find);
    }

    private ShardSet find(Filter.Indexed lookup) throws SQLException {
        List<@Nullable Object> keys = new ArrayList<>();
        read(lookup, keys);
        if (trust == Trust.LOCKED && run.has(Feature.LOCKS_WITHIN_SNAPSHOT) && keys.size() < asked(lookup)) {
            // A row may have committed, and been seen, before its entry.
            run.session.awaitPrepared(List.of(run.defaultNode()));
            keys.clear();
            read(lookup, keys);
        }
        Table table = lookup.source().table();
        entries.put(lookup, keys);
        Pruner pruner = new Pruner(run, this, table);
        ShardSet shards = Pruner.union(keys.stream()
                .map(key -> pruner.equalTo(key == null ? KeyValues.NULL : key))
                .toList());
        if (trust == Trust.LOCKED && !shards.isEmpty()) {
            // The entry's last holder may have moved its row, which stays unseen while that branch is only prepared.
            List<Node> nodes = new ArrayList<>(
                    shards.only() < 0 ? table.nodes() : List.of(table.layout().nodeOf(shards.only())));
            nodes.remove(run.defaultNode());
            run.session.awaitPrepared(nodes);
        }
        return trust != Trust.CONFIRMED || isConfirmed(lookup, keys.size(), shards) ? shards : ShardSet.all();
    }

    private boolean isConfirmed(Filter.Indexed lookup, int entries, ShardSet shards) throws SQLException {
        if (entries == 0) {
            // The entries of a table are all on one node, but no other table need be as it was at that moment.
            return run.plan().direct().tables().size() == 1 && !run.session.repeatsReads();
        }
        Table table = lookup.source().table();
        int[] numbers = run.cluster.catalog().existing(table, shards, run.session);
        if (entries < asked(lookup) || numbers.length == table.rule().shardCount()) {
            return false;
        }
        List<Shard> hinted = IntStream.of(numbers).mapToObj(table::shard).toList();
        NodeChoice.expect(run, Each.map(hinted, Shard::node), NodeChoice.reading(run), false);
        long rows = 0;
        for (Shard shard : hinted) {
            Sql count = condition(lookup, new Sql("SELECT COUNT(*) FROM " + shard.qualifiedName()));
            try (Lease lease = NodeChoice.expected(run, shard.node(), NodeChoice.reading(run))) {
                rows += NodeSender.query(run, lease, count, false, row -> row.next() ? row.getLong(1) : 0);
            }
        }
        return rows == entries;
    }

    /** How many rows it can be for, at most. A framework may pad a list by repeating a value. */
    private double asked(Filter.Indexed lookup) {
        double rows = 1;
        for (Filter.OneOf column : lookup.columns()) {
            rows *= column.values().stream()
                    .map(value -> Objects.requireNonNullElse(KeyValues.of(value, run), value))
                    .distinct()
                    .count();
        }
        return rows;
    }

    private void read(Filter.Indexed lookup, List<@Nullable Object> keys) throws SQLException {
        Node defaultNode = run.defaultNode();
        SqlFunction<Lease, Object> reader = lease -> NodeSender.query(run, lease, query(lookup), false, rows -> {
            while (rows.next()) {
                keys.add(run.cluster.staging.read(
                        rows, 1, lookup.source().table().key().type()));
            }
            return keys;
        });
        LatestRows latest = new LatestRows(run);
        if ((trust == Trust.HINT || trust == Trust.LATEST) && locksRows() && latest.needHelper()) {
            latest.on(defaultNode, reader);
            if (trust == Trust.HINT || !latest.lackOwnWrites()) {
                return;
            }
        }
        try (Lease lease =
                run.session.lease(defaultNode, trust == Trust.LOCKED ? Access.LOCK : NodeChoice.reading(run))) {
            reader.apply(lease);
        }
    }

    private boolean locksRows() {
        return !(run.plan() instanceof Plan.Read read) || read.locking() != Plan.Locking.NONE;
    }

    /** It must stop whoever moves the row, and be no more patient than the statement's own. */
    private String lock() {
        if (!(run.plan() instanceof Plan.Read read)) {
            return run.cluster.dialect.updateLock();
        }
        Tokens tokens = run.tokens;
        String lock = read.locking() == Plan.Locking.SHARED
                ? run.cluster.dialect.lockAgainstChange()
                : run.cluster.dialect.updateLock();
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.is(at, "WAIT") && tokens.is(at + 1, TokenKind.NUMBER)) {
                return lock + " WAIT " + tokens.text(at + 1);
            }
        }
        return tokens.contains("NOWAIT") ? lock + " NOWAIT" : lock;
    }

    public Sql query(Filter.Indexed lookup) throws SQLException {
        Column key = lookup.source().table().key();
        Sql sql = new Sql("SELECT " + run.cluster.staging.fetch(run.quote(key), key.type()) + " FROM ");
        return trust == Trust.LOCKED
                ? condition(lookup, sql.add(indexTableToLock(run, lookup.key())))
                        .add(lock())
                : condition(lookup, sql.add(indexTable(run, lookup.key())));
    }

    /** The user's own operands meet columns of the same types, so they match as they would in the table. */
    private Sql condition(Filter.Indexed lookup, Sql sql) {
        sql.add(" WHERE ");
        for (int i = 0; i < lookup.columns().size(); i++) {
            List<Operand> values = lookup.columns().get(i).values();
            Column column = lookup.key().columns().get(i);
            sql.separate(i, " AND ").add(run.quote(column) + " IN (");
            for (int n = 0; n < values.size(); n++) {
                sql.separate(n, ",");
                if (values.size() > 1 && isOutOfRange(values.get(n), column.type())) {
                    sql.add("NULL");
                } else {
                    sql.add(values.get(n).span(), run);
                }
            }
            sql.add(")");
        }
        return sql;
    }

    /** Such a number matches nothing, and in a list it makes H2's index fail. */
    private boolean isOutOfRange(Operand operand, ColumnType type) {
        return type.kind() == ColumnType.Kind.INTEGER
                && KeyValues.of(operand, run) instanceof Long number
                && KeyValues.stored(type, number, run.dialect()) == null;
    }

    /** Whether a look-up has found no entry. */
    public boolean missed() {
        return found != null && found.values().stream().anyMatch(ShardSet::isEmpty);
    }

    /** Whether the rows that pass the filter are kept in their shards by locks on their entries. */
    boolean pins(Filter filter) {
        return trust == Trust.LOCKED && filter.lookUps().stream().anyMatch(made()::contains);
    }

    public List<Filter.Indexed> made() {
        return found == null ? List.of() : List.copyOf(found.keySet());
    }
}
