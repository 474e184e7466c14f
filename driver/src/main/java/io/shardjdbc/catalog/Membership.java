package io.shardjdbc.catalog;

import java.util.Map;
import io.shardjdbc.catalog.Records.Kind;
import io.shardjdbc.dialect.transaction.Connecting;
import io.shardjdbc.error.Errors;
import io.shardjdbc.node.Node;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Marks each database with the cluster's id and its node's name, so that a URL that points elsewhere is caught. */
final class Membership {
    static final int FORMAT = 1;

    private final Layout layout;
    private final Databases databases;
    private final Set<Node> unverified = ConcurrentHashMap.newKeySet();
    private final Map<String, String> databaseNames = new ConcurrentHashMap<>();
    private final AtomicBoolean verifying = new AtomicBoolean();
    private volatile String clusterId = UUID.randomUUID().toString().replace("-", "").substring(0, 16);

    Membership(Layout layout) {
        this.layout = layout;
        this.databases = Databases.committed(layout);
    }

    String clusterId() {
        return clusterId;
    }

    /** The logical database's name, by that of each node that has been reached. */
    Map<String, String> databaseNames() {
        return databaseNames;
    }

    /** Returns the cluster's records, founding it if this is its first use. They are empty if the account may not. */
    Records open() throws SQLException {
        Node home = layout.home();
        Records records = read(home);
        if (mark(records) == null) {
            for (Node node : others()) {
                requireUnmarked(node);
            }
            records = join(home);
        }
        Fields mark = mark(records);
        if (mark != null) {
            clusterId = mark.get("cluster");
            verify(home, mark);
            unverified.addAll(others());
            verifyOthers(records);
        }
        return records;
    }

    /** Checks records that were read again. If the databases were emptied meanwhile, the cluster is founded anew. */
    Records reread() throws SQLException {
        Records records = read(layout.home());
        Fields mark = mark(records);
        if (mark == null) {
            return open();
        }
        verify(layout.home(), mark);
        return records;
    }

    boolean hasUnverified() {
        return !unverified.isEmpty();
    }

    /** False if another thread is at it. */
    boolean startVerifying() {
        return verifying.compareAndSet(false, true);
    }

    void stopVerifying() {
        verifying.set(false);
    }

    /** A node that is down is left for a later call. */
    void verifyOthers(Records home) throws SQLException {
        Parallel.each(layout.nodes().workers(), List.copyOf(unverified), node -> {
            try {
                verifyOther(node, home);
                databaseNames.put(node.database(), layout.home().database());
                unverified.remove(node);
            } catch (SQLException e) {
                if (!Connecting.isUnreachable(e)) {
                    throw e;
                }
            }
        });
    }

    private void verifyOther(Node node, Records home) throws SQLException {
        boolean member = home.get(Kind.MEMBER, node.name()) != null;
        Fields mark = mark(read(node));
        if (mark == null && member) {
            throw Errors.configuration(("The URL of node %s leads to the database %s, which is not the one that the cluster"
                            + " has used under that name. Correct the URL, or restore the node's data.")
                    .formatted(node, node.database()));
        }
        mark = mark == null ? mark(join(node)) : mark;
        if (mark != null) {
            verify(node, mark);
            if (!member) {
                insertOnce(databases.store(), Kind.MEMBER, node.name(), Fields.NONE);
            }
        }
    }

    private void requireUnmarked(Node node) throws SQLException {
        Fields mark;
        try {
            mark = mark(read(node));
        } catch (SQLException e) {
            if (Connecting.isUnreachable(e)) {
                return;
            }
            throw e;
        }
        // Another process may be founding the cluster right now; it marks the default node first.
        if (mark != null && mark(read(layout.home())) == null) {
            throw Errors.configuration(("The node %s belongs to a cluster whose default node is %s, but the database of the"
                            + " default node %s holds no such cluster. Correct the URLs; or, to start afresh, drop the table"
                            + " %s on %1$s.")
                    .formatted(node, mark.get("default"), layout.home(), layout.catalogTable()));
        }
    }

    private void verify(Node node, Fields mark) throws SQLException {
        if (!mark.get("format").equals(String.valueOf(FORMAT))) {
            throw Errors.configuration("The node %s holds records of format %s, and this driver reads format %d. Upgrade it."
                    .formatted(node, mark.get("format"), FORMAT));
        }
        if (!mark.get("cluster").equals(clusterId)) {
            throw Errors.configuration("The URL of node %s leads to the database %s, which belongs to another cluster."
                            .formatted(node, node.database())
                    + " Correct the URL; or, if the cluster was replaced, restart the application.");
        }
        if (!mark.get("name").equals(node.name())) {
            throw Errors.configuration("The URL of node %s leads to the database %s, which is recorded as node %s."
                            .formatted(node, node.database(), mark.get("name"))
                    + " Correct the URLs or the names, or rows would be looked for in the wrong place.");
        }
        if (!mark.get("default").equals(layout.home().name())) {
            throw Errors.configuration("The cluster's default node is %s, where its unlisted tables are, and not %s."
                            .formatted(mark.get("default"), layout.home())
                    + " Set default-node: " + mark.get("default") + ".");
        }
    }

    private Records join(Node node) throws SQLException {
        RecordStore store = new RecordStore(databases, node);
        try {
            store.create();
            if (node == layout.home()) {
                Readers.createTable(databases);
            }
        } catch (SQLException e) {
            if (layout.ddl().isDenied(e)) {
                return Records.NONE;
            }
            throw e;
        }
        Fields mark = Fields.NONE
                .with("format", FORMAT)
                .with("cluster", clusterId)
                .with("name", node.name())
                .with("default", layout.home().name());
        insertOnce(store, Kind.NODE, "", mark);
        return store.read();
    }

    private void insertOnce(RecordStore store, Kind kind, String name, Fields fields) throws SQLException {
        try {
            store.insert(kind, name, fields);
        } catch (SQLException e) {
            if (!layout.ddl().isDenied(e) && store.read().get(kind, name) == null) {
                throw e;
            }
        }
    }

    private Records read(Node node) throws SQLException {
        try {
            return new RecordStore(databases, node).read();
        } catch (SQLException e) {
            if (layout.ddl().isMissingObject(e)) {
                return Records.NONE;
            }
            if (layout.ddl().isDenied(e)) {
                throw Errors.configuration(
                        "The account on node %s may not read %s, which says where rows are. Grant it SELECT on that table."
                                .formatted(node, layout.catalogTable()),
                        e);
            }
            throw e;
        }
    }

    private static @Nullable Fields mark(Records records) {
        return records.get(Kind.NODE, "");
    }

    private List<Node> others() {
        return layout.nodes().all().stream().filter(node -> node != layout.home()).toList();
    }
}
