package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Parallel;
import io.shardjdbc.internal.node.Periodic;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link RecordCopy} on each node but the default one. Whoever ends a change writes them, and every process makes up
 * for one that could not. A late copy only keeps a table out of use while the default node is down. Thread-safe.
 */
final class RecordCopies {
    private static final Logger LOG = LoggerFactory.getLogger(RecordCopies.class);
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final Duration SILENCE = Duration.ofSeconds(10);

    private final Layout layout;
    private final VersionLease lease;
    private final Periodic upkeep;

    /** What each node was last seen to have, or was offered. */
    private final Map<Node, RecordCopy> stored = new ConcurrentHashMap<>();

    private final Map<Node, Object> turns = new ConcurrentHashMap<>();
    private @Nullable RecordCopy latest;
    private long latestVersion;

    RecordCopies(Layout layout, VersionLease lease) {
        this.layout = layout;
        this.lease = lease;
        this.upkeep =
                layout.nodes().every(PAUSE, () -> SqlAction.attempt(this::write, LOG, "Could not copy the records"));
    }

    void start() {
        upkeep.start();
    }

    void stop() {
        upkeep.stop();
    }

    /** Call when a change is over and its fences are free. A node that is silent does not get to hold this up for long. */
    void update() {
        Nodes nodes = layout.nodes();
        if (nodes.all().size() > 1) {
            nodes.ticker().after(PATIENCE).awaitQuietly(nodes.inBackground(() -> {
                lease.refresh();
                write();
            }));
        }
    }

    /** For a node that may have lost what it had. */
    void forget(Node node) {
        stored.remove(node);
    }

    private void write() throws SQLException {
        List<Node> nodes = Each.filter(layout.otherNodes(), node -> !node.isDown());
        if (nodes.isEmpty() || lease.isUnreachable() || lease.last().records.mark() == null) {
            return;
        }
        Parallel parallel = new Parallel(layout.nodes().workers());
        var unused = parallel.each(
                Each.filter(nodes, node -> !stored.containsKey(node)),
                node -> stored.put(node, Objects.requireNonNullElse(read(layout, node), new RecordCopy(Fields.NONE))));
        RecordCopy copy = latest();
        parallel.all(
                Each.filter(nodes, node -> stored.containsKey(node) && !copy.equals(stored.get(node))), this::write);
    }

    private synchronized RecordCopy latest() throws SQLException {
        Snapshot snapshot = lease.last();
        RecordCopy copy = latest;
        if (copy == null || latestVersion != snapshot.version) {
            copy = RecordCopy.of(snapshot, layout, copy != null ? copy : newest(stored.values()));
            latest = copy;
            latestVersion = snapshot.version;
        }
        return copy;
    }

    /** Two threads take turns on a node, and the second writes what is latest by then. */
    private void write(Node node) throws SQLException {
        synchronized (turns.computeIfAbsent(node, first -> new Object())) {
            RecordCopy copy = latest();
            try {
                node.withControl(SILENCE, connection -> {
                    RecordStore.put(layout, node, connection, RecordKind.COPY, "", copy.fields(), copy.rank());
                    return true;
                });
            } catch (SQLException e) {
                if (!layout.ddl().isDenied(e)) {
                    throw e;
                }
            }
            stored.put(node, copy);
        }
    }

    /** The latest copy on the nodes that answer, if there is any. */
    static @Nullable RecordCopy find(Layout layout) {
        List<RecordCopy> found = new CopyOnWriteArrayList<>();
        var unused = new Parallel(layout.nodes().workers())
                .each(Each.filter(layout.otherNodes(), node -> !node.isDown()), node -> {
                    RecordCopy copy = read(layout, node);
                    if (copy != null) {
                        found.add(copy);
                    }
                });
        return newest(found);
    }

    /** A new table raises no epoch, so of two copies of one rank the longer is taken. */
    private static @Nullable RecordCopy newest(Collection<RecordCopy> copies) {
        return copies.stream()
                .max(Comparator.comparingLong(RecordCopy::rank)
                        .thenComparingInt(copy -> copy.fields().pairs().size()))
                .orElse(null);
    }

    private static @Nullable RecordCopy read(Layout layout, Node node) throws SQLException {
        Fields fields = node.withControl(
                        SILENCE,
                        connection -> new RecordStore(Databases.on(layout, node, connection), node).readIfThere())
                .get(RecordKind.COPY, "");
        return fields == null ? null : new RecordCopy(fields);
    }
}
