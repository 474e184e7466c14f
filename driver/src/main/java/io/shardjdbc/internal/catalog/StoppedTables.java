package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The tables that no statement may use, because a node has lost commits to them or is being searched for such. Thread-safe.
 *
 * <p>A search begins before the first connection to the node's new server is used. It outdates every plan, so that a statement
 * which is under way, and may have drawn an id there, waits for the verdict before it is sent.
 */
public final class StoppedTables {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /**
     * Why a table is stopped.
     *
     * @param nodes those that have lost commits
     * @param lastId the highest id that is known to have been given out for it; 0 if none
     */
    public record Loss(String reason, Set<String> nodes, long lastId) {
        public Loss and(Loss other) {
            Set<String> both = new TreeSet<>(nodes);
            both.addAll(other.nodes);
            return new Loss(reason, both, Math.max(lastId, other.lastId));
        }

        public String describe(String table) {
            return "The table %s is stopped. %s Run shard repair.".formatted(table, reason);
        }

        private static Loss of(Fields fields) {
            return new Loss(fields.get("reason"), Set.copyOf(fields.all("node")), Long.parseLong(fields.get("id")));
        }

        private Fields fields() {
            return Fields.NONE
                    .with("reason", reason)
                    .withAll("node", List.copyOf(nodes))
                    .with("id", lastId);
        }
    }

    private final Catalog catalog;
    private final Layout layout;
    private final Epochs epochs;
    private final RecordCopies copies;
    private final Map<Node, Future<?>> searches = new ConcurrentHashMap<>();

    /** By the node whose search found them, the losses that this process has not been able to record. */
    private final Map<Node, Map<String, Loss>> unrecorded = new ConcurrentHashMap<>();

    StoppedTables(Catalog catalog, Epochs epochs, RecordCopies copies) {
        this.catalog = catalog;
        this.layout = catalog.layout();
        this.epochs = epochs;
        this.copies = copies;
    }

    /** Holds up the statements that may depend on the node until the search has ended. */
    public void awaitSearch(Node node, Future<?> search) {
        searches.put(node, search);
        copies.forget(node);
        epochs.outdateAll(Each.map(layout.tables(), TableLayout::name));
    }

    /** Waits for the searches that concern the table, and fails if it is stopped. */
    void requireInService(String name) throws SQLException {
        TableLayout table = layout.configured(name);
        if (table == null) {
            return;
        }
        for (Map.Entry<Node, Future<?>> search : searches.entrySet()) {
            Future<?> verdict = search.getValue();
            if (!verdict.isDone()
                    && mayDependOn(table, search.getKey(), layout)
                    && !layout.nodes().ticker().after(PATIENCE).awaitQuietly(verdict)) {
                throw Thread.currentThread().isInterrupted()
                        ? ChangeWait.interrupted()
                        : new SQLTransientConnectionException(
                                "Node " + search.getKey() + " is still being searched for lost commits.", "08006");
            }
        }
        // A loss is recorded before it leaves these.
        for (Map<String, Loss> losses : unrecorded.values()) {
            refuseFor(losses.get(table.name()), table);
        }
        Fields recorded = catalog.lastRecords().get(RecordKind.LOST, table.name());
        refuseFor(recorded == null ? null : Loss.of(recorded), table);
    }

    private static void refuseFor(@Nullable Loss loss, TableLayout table) throws SQLException {
        if (loss != null) {
            throw Errors.refused(loss.describe(table.name()));
        }
    }

    /** Whether the node may hold rows of the table, its counter or a part of its index tables. */
    public static boolean mayDependOn(TableLayout table, Node node, Layout layout) {
        return table.nodes().contains(node) || (node == layout.defaultNode() && table.hasCentralIds());
    }

    /** By table. */
    public static Map<String, Loss> in(Records records) {
        Map<String, Loss> losses = new TreeMap<>();
        records.all(RecordKind.LOST).forEach((table, fields) -> losses.put(table, Loss.of(fields)));
        return losses;
    }

    /** Stops the tables in this process, in place of those that the node's last search found. No I/O. */
    public void found(Node node, Map<String, Loss> losses) {
        Map<String, Loss> before = Objects.requireNonNullElse(unrecorded.put(node, Map.copyOf(losses)), Map.of());
        List<String> added = Each.filter(losses.keySet(), table -> !before.containsKey(table));
        if (!added.isEmpty()) {
            epochs.outdateAll(added);
        }
    }

    /** Writes the records that stop the tables in every process, and returns whether any is new. The caller has all read them. */
    public boolean record(Map<String, Loss> losses) throws SQLException {
        Map<String, Loss> recorded = in(catalog.committedRecords());
        for (Map.Entry<String, Loss> each : losses.entrySet()) {
            Loss before = recorded.get(each.getKey());
            Loss loss = before == null ? each.getValue() : before.and(each.getValue());
            if (!loss.equals(before)) {
                Databases.committed(layout).store().put(RecordKind.LOST, each.getKey(), loss.fields());
            }
        }
        catalog.committedRecords();
        return !recorded.keySet().containsAll(losses.keySet());
    }

    public void resume(Collection<String> tables) throws SQLException {
        for (String table : tables) {
            Databases.committed(layout).store().remove(RecordKind.LOST, table);
        }
        catalog.tell(tables);
    }

    /**
     * Spares other processes the search of this {@link HostReport#run}. An account that may only read leaves that to them.
     *
     * @param repaired what any process has seen of earlier runs counts no longer
     */
    public void noteSearched(Node node, String run, boolean repaired) throws SQLException {
        Fields audit = Fields.NONE.with("run", run).with("repaired", repaired);
        try {
            node.withControl(connection -> {
                Fields before = RecordStore.readOn(layout, node, connection).get(RecordKind.AUDIT, "");
                if (repaired || before == null || !before.get("run").equals(run)) {
                    RecordStore.put(layout, node, connection, RecordKind.AUDIT, "", audit, 0);
                }
                return true;
            });
        } catch (SQLException e) {
            if (!layout.ddl().isDenied(e)) {
                throw e;
            }
        }
    }

    /** Gives all nodes the latest epochs that any has, without which a process that missed a change could go on. */
    public void restoreEpochs() throws SQLException {
        List<RecordStore> stores =
                Each.map(layout.nodes().all(), node -> new RecordStore(Databases.committed(layout), node));
        Map<String, Long> latest = new HashMap<>();
        for (RecordStore store : stores) {
            store.read().epochs().forEach((table, epoch) -> latest.merge(table, epoch, Math::max));
        }
        for (Map.Entry<String, Long> epoch : latest.entrySet()) {
            Databases.committed(layout).store().raiseEpoch(epoch.getKey(), 0, epoch.getValue());
        }
        for (RecordStore store : stores) {
            for (Map.Entry<String, Long> epoch : latest.entrySet()) {
                if (layout.of(epoch.getKey()).nodes().contains(store.node())) {
                    store.raiseEpoch(epoch.getKey(), 0, epoch.getValue());
                }
            }
        }
    }
}
