package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.LatestRows;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.rules.ShardSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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
        /** It or its row is locked, which keeps the row where it is. */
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

    /** So many values are likely to be in every part. */
    private static final int MOST_PLACED = 64;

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

    ShardSet shards(Filter.Indexed lookup) throws SQLException {
        // A statement that lists its shard keys too gains little that would be worth further locks.
        if (trust == Trust.NONE
                || (trust == Trust.LOCKED
                        && run.plan()
                                        .direct()
                                        .filters()
                                        .get(lookup.source().index())
                                        .listed()
                                != null)) {
            return ShardSet.all();
        }
        if (found == null) {
            found = new HashMap<>();
        }
        return Each.computeIfAbsent(found, lookup, unknown -> run.dispatcher.traffic.as("look up", () -> find(lookup)));
    }

    private ShardSet find(Filter.Indexed lookup) throws SQLException {
        KeyedRows rows = rows(lookup);
        if (run.cluster.catalog().layout().isForeseen()) {
            // There are no entries yet. Each value is taken to have a row, in a shard of its own.
            return rows.asked() > 1 ? ShardSet.all() : ShardSet.of(0);
        }
        if (trust == Trust.LOCKED) {
            return Pruner.union(lock(lookup, rows));
        }
        if (trust == Trust.CONFIRMED) {
            List<ShardSet> entries = rows.entries();
            return isConfirmed(rows, entries) ? Pruner.union(entries) : ShardSet.all();
        }
        if (run.plan() instanceof Plan.Read read && read.locking() == Plan.Locking.NONE) {
            return run.session.snapshots.forHints(() -> hint(rows));
        }
        ShardSet latest = Pruner.union(run.session.snapshots.forHints(rows::entriesToLock));
        return trust == Trust.LATEST && new LatestRows(run).lackOwnWrites()
                ? latest.union(Pruner.union(rows.entries()))
                : latest;
    }

    private ShardSet hint(KeyedRows rows) throws SQLException {
        // That spares the transaction a branch, and finds the entries that it has committed ahead since its snapshot.
        boolean latestFirst = new LatestRows(run).needHelper() && !run.session.isReadOnly();
        List<ShardSet> entries = latestFirst ? rows.latestEntries() : List.of();
        if (entries.isEmpty()) {
            entries = rows.entries();
        }
        boolean doubtful = entries.isEmpty() && !run.session.repeatsReads() && !rows.areAbsent();
        return doubtful ? ShardSet.all() : Pruner.union(entries);
    }

    private List<ShardSet> lock(Filter.Indexed lookup, KeyedRows rows) throws SQLException {
        List<ShardSet> entries = mayLockRows(lookup) ? rows.lockRows(lockClause()) : null;
        if (entries != null && entries.size() >= rows.asked()) {
            return entries;
        }
        if (entries == null) {
            entries = rows.lockEntries(lockClause());
            if (entries.size() >= rows.asked() || !run.has(Feature.LOCKS_WITHIN_SNAPSHOT)) {
                return entries;
            }
        }
        // A row may have committed, and been seen, before its entry.
        run.session.awaitPrepared(rows.nodes());
        return rows.lockEntries(lockClause());
    }

    /** Whether the statement is likely to take the same locks itself: not if it has just found the row not to match. */
    private boolean mayLockRows(Filter.Indexed lookup) {
        // Lists for two columns also name each mixture of their values.
        if (lookup.columns().stream()
                        .filter(column -> column.values().size() > 1)
                        .count()
                > 1) {
            return false;
        }
        Source source = lookup.source();
        boolean hinted = run.plan().direct().provesLookUps() && run.has(Feature.LOCKS_WITHIN_SNAPSHOT);
        if (run.plan() instanceof Modification change) {
            return change.targets().contains(source) && !(hinted && change.needsOnlyItsText() && !change.returning());
        }
        return !hinted
                && ((Plan.Read) run.plan()).locking() == Plan.Locking.EXCLUSIVE
                && !source.block().select().tail().lock().isEmpty();
    }

    private boolean isConfirmed(KeyedRows rows, List<ShardSet> entries) throws SQLException {
        if (entries.isEmpty()) {
            // No other table need be as it was at that moment.
            return run.plan().direct().tables().size() == 1 && !run.session.repeatsReads() && rows.areAbsent();
        }
        // Without a snapshot, a row may leave its shard between the count and the read.
        return rows.table().nodes().stream().noneMatch(run.session.snapshots::isLive)
                && entries.size() >= rows.asked()
                && rows.shards(entries).size() != rows.table().rule().shardCount()
                && rows.count(entries) == entries.size();
    }

    /** How many rows it can be for, at most. A framework may pad a list by repeating a value. */
    private double asked(Filter.Indexed lookup) {
        double rows = 1;
        for (Filter.OneOf column : lookup.columns()) {
            rows *= new HashSet<>(Each.map(
                            column.values(), value -> Objects.requireNonNullElse(KeyValues.of(value, run), value)))
                    .size();
        }
        return rows;
    }

    /** It must stop whoever moves the row, and be no more patient than the statement's own. */
    private String lockClause() {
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
        return tokens.hasOutsideBrackets("NOWAIT") ? lock + " NOWAIT" : lock;
    }

    /** The user's own operands meet columns of the same types, so they match as they would in the table. */
    public KeyedRows rows(Filter.Indexed lookup) {
        Table table = lookup.source().table();
        Sql sql = new Sql();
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
        double asked = asked(lookup);
        return new KeyedRows(run, table, lookup.key(), sql, parts(lookup, asked), asked, new Pruner(run, this, table));
    }

    private List<Shard> parts(Filter.Indexed lookup, double asked) {
        List<List<@Nullable Object>> keys = List.of(List.of());
        for (int i = 0; i < lookup.columns().size(); i++) {
            ColumnType type = lookup.key().columns().get(i).type();
            Set<@Nullable Object> values = new HashSet<>();
            for (Operand operand : lookup.columns().get(i).values()) {
                Object value = asked > MOST_PLACED ? null : KeyValues.of(operand, run);
                values.add(value == null ? null : KeyValues.compared(type, value, run.dialect()));
            }
            List<List<@Nullable Object>> longer = new ArrayList<>();
            for (List<@Nullable Object> start : keys) {
                for (Object value : values) {
                    List<@Nullable Object> key = new ArrayList<>(start);
                    key.add(value);
                    longer.add(key);
                }
            }
            keys = longer;
        }
        return List.copyOf(lookup.key().index().byPart(keys, key -> key).keySet());
    }

    /** Such a number matches nothing, and in a list it makes H2's index fail. */
    private boolean isOutOfRange(Operand operand, ColumnType type) {
        return type.kind() == ColumnType.Kind.INTEGER
                && KeyValues.of(operand, run) instanceof Long number
                && KeyValues.stored(type, number, run.dialect()) == null;
    }

    /** Whether a look-up has found no entry. */
    public boolean missed() {
        return found != null && Each.any(found.values(), ShardSet::isEmpty);
    }

    /** Whether the rows that pass the filter are kept in their shards by locks. */
    boolean pins(Filter filter) {
        return trust == Trust.LOCKED && filter.lookUps().stream().anyMatch(made()::contains);
    }

    public List<Filter.Indexed> made() {
        return found == null ? List.of() : List.copyOf(found.keySet());
    }
}
