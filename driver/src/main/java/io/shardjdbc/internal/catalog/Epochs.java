package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Presence;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What this process knows of the tables' epochs, and the snapshot that follows from that. Thread-safe, and never waits
 * for a node.
 *
 * <p>An epoch is <em>settled</em> once its table's fence has been seen free and the records have been read after that.
 * Until then the table is not used, whether or not the default node can be asked.
 */
final class Epochs {
    private final Layout layout;

    /** The epoch at which each table was last seen settled. */
    private final Map<String, Long> settled = new HashMap<>();

    /** Epochs that some node has shown, and that are later than those of the default node's records. */
    private final Map<String, Long> ahead = new HashMap<>();

    /** For each table, the version at which this process learnt of its latest epoch. */
    private final Map<String, Long> changedAt = new ConcurrentHashMap<>();

    private long versions;
    private Set<String> unsettled = Set.of();
    private volatile long lastChange;
    private volatile Snapshot snapshot;

    Epochs(Layout layout, Records records) {
        this.layout = layout;
        this.unsettled = Set.copyOf(records.epochs().keySet());
        this.snapshot = new Snapshot(++versions, records, unsettled, layout);
    }

    Snapshot snapshot() {
        return snapshot;
    }

    /** Later than the version of every snapshot so far. */
    synchronized long nextVersion() {
        return ++versions;
    }

    /** Whether a table that the statement uses has changed since it was last known to fit. Allocates nothing if none has. */
    boolean outdate(Presence.TableUser statement) {
        return lastChange > statement.fitsVersion() && outdate(statement, changedAt.keySet());
    }

    boolean outdate(Presence.TableUser statement, Collection<String> tables) {
        return tables.stream()
                .anyMatch(
                        table -> changedAt.getOrDefault(table, 0L) > statement.fitsVersion() && statement.uses(table));
    }

    /** The tables whose epochs in these records have not been seen settled. */
    synchronized List<String> unsettledIn(Records records) {
        return differing(records.epochs(), settled);
    }

    synchronized Map<String, Long> ahead() {
        return Map.copyOf(ahead);
    }

    /** Takes in the epochs that a new connection has found on its server. */
    synchronized void sight(Map<String, Long> epochs) {
        Snapshot before = snapshot;
        List<String> later = Each.filter(
                epochs.keySet(),
                table -> epochs.getOrDefault(table, 0L)
                        > Math.max(
                                ahead.getOrDefault(table, 0L),
                                before.records.epochs().getOrDefault(table, 0L)));
        if (!later.isEmpty()) {
            later.forEach(table -> ahead.put(table, epochs.getOrDefault(table, 0L)));
            Snapshot after = next(before.records);
            // The default node may be out of reach, and the other tables must go on.
            after.tables.putAll(before.tables);
            after.tables.keySet().removeAll(after.unsettled);
            publish(after, later);
        }
    }

    /**
     * Takes in the default node's records.
     *
     * @param free the epochs whose fences were seen free before the records were read
     * @param sighted what {@link #ahead} gave before the records were read
     * @param anew makes a new snapshot even if nothing seems to have changed
     */
    synchronized void read(Records records, Map<String, Long> free, Map<String, Long> sighted, boolean anew) {
        settled.putAll(free);
        ahead.entrySet().removeAll(sighted.entrySet());
        ahead.entrySet().removeIf(epoch -> epoch.getValue() <= records.epochs().getOrDefault(epoch.getKey(), 0L));
        Records before = snapshot.records;
        if (anew || records.differInMoreThanCalls(before) || !unsettled.equals(unsettledNow(records))) {
            publish(next(records), differing(records.epochs(), before.epochs()));
        }
    }

    /** Takes in a copy of the records, unless it lacks a change that this process knows of. */
    synchronized void read(RecordCopy copy) {
        Records records = copy.records();
        Records before = snapshot.records;
        if (before.epochs().keySet().stream().noneMatch(table -> records.predate(before, table))) {
            settled.putAll(copy.settled());
            publish(next(records), differing(records.epochs(), before.epochs()));
        }
    }

    /** Has every statement that is planned by now look at these tables again before it is sent. */
    synchronized void outdateAll(Collection<String> tables) {
        Snapshot after = next(snapshot.records);
        after.tables.putAll(snapshot.tables);
        publish(after, List.copyOf(tables));
    }

    /** Forgets all that was read from the nodes. */
    synchronized void forgetTables() {
        snapshot = next(snapshot.records);
    }

    private Snapshot next(Records records) {
        unsettled = unsettledNow(records);
        return new Snapshot(++versions, records, unsettled, layout);
    }

    private Set<String> unsettledNow(Records records) {
        Set<String> tables = new HashSet<>(unsettledIn(records));
        tables.addAll(Each.filter(ahead.keySet(), table -> ahead.getOrDefault(table, 0L) > records.epoch(table)));
        return tables;
    }

    /** The snapshot goes first, so that a statement that finds itself outdated is planned on the new one. */
    private void publish(Snapshot after, List<String> changed) {
        snapshot = after;
        for (String table : changed) {
            changedAt.put(table, after.version);
            lastChange = after.version;
        }
    }

    private static List<String> differing(Map<String, Long> epochs, Map<String, Long> others) {
        return Each.filter(epochs.keySet(), table -> !Objects.equals(epochs.get(table), others.get(table)));
    }
}
