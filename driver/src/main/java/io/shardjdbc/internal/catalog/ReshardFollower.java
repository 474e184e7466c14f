package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Nodes;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running process's part in a reshard: it learns of new nodes by reading its configuration again, says what keeps it from
 * following, and finishes a {@link Switchover} whose command is gone. Thread-safe.
 */
final class ReshardFollower {
    private static final Logger LOG = LoggerFactory.getLogger(ReshardFollower.class);
    private static final Duration AFTER_FAILURE = Duration.ofMillis(500);

    private final Catalog catalog;
    private final Layout layout;
    private final Membership membership;
    private final Set<String> reached = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean working = new AtomicBoolean();
    private volatile boolean started;
    private volatile @Nullable SqlSupplier<Configuration> reread;

    /** The id of the last reshard whose rules were found to load. */
    private volatile String rulesLoadedFor = "";

    private volatile ChangeNotice.Word obstacle = ChangeNotice.Word.CONNECTING;
    private volatile String lastComplaint = "";

    ReshardFollower(Catalog catalog, Layout layout, Membership membership) {
        this.catalog = catalog;
        this.layout = layout;
        this.membership = membership;
    }

    /**
     * Until this is called, the process does nothing for a reshard.
     *
     * @param reread null if the configuration cannot be read again
     */
    void start(@Nullable SqlSupplier<Configuration> reread) {
        this.reread = reread;
        started = true;
    }

    /** Why this process could not work under the layout that a reshard is moving to; null if it could. No I/O. */
    ChangeNotice.@Nullable Word objection(Records records) {
        ReshardNote note = ReshardNote.in(records);
        if (note == null) {
            return null;
        }
        try {
            if (!rulesLoadedFor.equals(note.id())) {
                Each.map(note.layouts().values(), LayoutRecord::placement);
                rulesLoadedFor = note.id();
            }
        } catch (SQLException e) {
            return ChangeNotice.Word.LACKS_RULE;
        }
        return reached.containsAll(note.nodes()) ? null : obstacle;
    }

    /** Begins whatever the records call for, on another thread. */
    void heed(Records records) {
        boolean due =
                !wantedNodes(records).isEmpty() || !Switchover.tablesIn(records).isEmpty();
        if (started && due && working.compareAndSet(false, true)) {
            layout.nodes().workers().execute(() -> work(records));
        }
    }

    /** A process that was frozen may have missed a whole reshard. */
    private Set<String> wantedNodes(Records records) {
        Set<String> wanted = new TreeSet<>();
        records.all(RecordKind.TABLE).forEach((table, recorded) -> {
            List<String> unknown =
                    Each.filter(recorded.all("node"), node -> !layout.nodes().has(node));
            if (!unknown.isEmpty() && LayoutRecord.leads(recorded, layout.asConfigured(table))) {
                wanted.addAll(unknown);
            }
        });
        ReshardNote note = ReshardNote.in(records);
        wanted.addAll(note == null ? List.of() : note.nodes());
        wanted.removeAll(reached);
        return wanted;
    }

    /** Connects to the nodes that the records call for. */
    synchronized void reachNodes(Records records) throws SQLException {
        for (String node : started ? wantedNodes(records) : Set.<String>of()) {
            reach(node, records);
            reached.add(node);
        }
        obstacle = ChangeNotice.Word.CONNECTING;
    }

    private void work(Records records) {
        try {
            reachNodes(records);
            if (!Switchover.tablesIn(records).isEmpty()) {
                Switchover.finishIfAbandoned(catalog);
            }
        } catch (SQLException e) {
            String complaint = String.valueOf(e.getMessage());
            if (!complaint.equals(lastComplaint)) {
                LOG.warn("Cannot yet follow a reshard: {}", complaint);
                lastComplaint = complaint;
            }
            layout.nodes().ticker().sleep(AFTER_FAILURE);
        } finally {
            working.set(false);
        }
    }

    private void reach(String name, Records records) throws SQLException {
        Nodes nodes = layout.nodes();
        Configuration config = nodes.has(name) ? null : configurationWith(name);
        try {
            if (config == null) {
                nodes.named(name).withControlRetrying(connection -> true);
                return;
            }
            nodes.add(config, name, node -> {
                membership.verifyOnFirstUse(node, records);
                node.admitWith(catalog.attendance());
                node.withControl(connection -> true);
                layout.addToConfig(config.node(name));
            });
        } catch (SQLException e) {
            obstacle = ChangeNotice.Word.CANNOT_CONNECT;
            throw e;
        }
        catalog.invalidate();
    }

    private Configuration configurationWith(String node) throws SQLException {
        SqlSupplier<Configuration> source = reread;
        if (source == null) {
            obstacle = ChangeNotice.Word.FIXED_CONFIGURATION;
            throw Errors.configuration("A configuration that was given as text or in code cannot gain the node " + node
                    + ". Restart with one that has it.");
        }
        Configuration config;
        try {
            config = source.get();
        } catch (SQLException e) {
            obstacle = ChangeNotice.Word.BAD_CONFIGURATION;
            throw e;
        }
        if (config.nodes().stream().noneMatch(each -> each.name().equals(node))) {
            obstacle = ChangeNotice.Word.LACKS_NODE;
            throw Errors.configuration("The configuration lacks the node " + node + ". Add it; no restart is needed.");
        }
        return config;
    }
}
