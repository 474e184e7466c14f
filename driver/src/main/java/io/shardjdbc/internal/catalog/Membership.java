package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Marks each database with the cluster's id and its node's name, so that a URL that points elsewhere is caught. */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    private final Layout layout;
    private final Databases databases;
    private final Map<String, String> databaseNames = new ConcurrentHashMap<>();
    private volatile Set<String> members = Set.of();
    private volatile String clusterId =
            UUID.randomUUID().toString().replace("-", "").substring(0, 16);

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
        Node defaultNode = layout.defaultNode();
        Records records = read(databases, defaultNode);
        layout.otherNodes().forEach(node -> node.verifyWith(connection -> {}));
        if (records.mark() == null) {
            for (Node node : layout.otherNodes()) {
                requireUnmarked(node);
            }
            records = join(databases, defaultNode);
        }
        Fields mark = records.mark();
        if (mark != null) {
            clusterId = mark.get("cluster");
            verify(defaultNode, mark);
        }
        boolean migrates = mark != null && Migration.isDue(mark);
        if (mark != null && migrates) {
            new Migration(databases.store()).run(mark);
            records = read(databases, defaultNode);
        }
        verifyOthersBy(records);
        for (Node node : migrates ? layout.otherNodes() : List.<Node>of()) {
            // The next account to reach the node may have fewer rights.
            SqlAction.attempt(() -> node.withControl(connection -> true), LOG, "Could not yet migrate node " + node);
        }
        return records;
    }

    /** In place of {@link #open}, while the default node is down. */
    Records openFrom(RecordCopy copy) throws SQLException {
        Node defaultNode = layout.defaultNode();
        Records records = copy.records();
        Fields mark = Objects.requireNonNull(records.mark());
        clusterId = mark.get("cluster");
        verify(defaultNode, mark);
        defaultNode.verifyWith(connection -> verify(read(Databases.on(layout, defaultNode, connection), defaultNode)));
        verifyOthersBy(records);
        return records;
    }

    private void verifyOthersBy(Records records) throws SQLException {
        for (Node node : layout.otherNodes()) {
            verifyOnFirstUse(node, records);
        }
    }

    void verifyOnFirstUse(Node node, Records records) throws SQLException {
        members = records.all(RecordKind.MEMBER).keySet();
        String logical = layout.defaultNode().database();
        node.verifyWith(connection -> {
            if (records.mark() != null) {
                verifyOther(node, connection);
            }
            databaseNames.put(node.database(), logical);
        });
    }

    /** If the databases were emptied meanwhile, the cluster is founded anew. */
    Records reread() throws SQLException {
        Records records = read(databases, layout.defaultNode());
        return records.mark() == null ? open() : records;
    }

    /** Fails if the default node's records have become another cluster's, or another format's. */
    void verify(Records records) throws SQLException {
        Fields mark = records.mark();
        if (mark != null) {
            verify(layout.defaultNode(), mark);
        }
    }

    /** Runs on a node's first connection, so that a node that is down, or never needed, costs nothing at the start. */
    private void verifyOther(Node node, Connection connection) throws SQLException {
        Databases there = Databases.on(layout, node, connection);
        boolean member = members.contains(node.name());
        Fields mark = read(there, node).mark();
        boolean wasMarked = mark != null;
        if (mark == null && member) {
            throw Errors.configuration(
                    ("The URL of node %s leads to the database %s, which is not the one that the cluster"
                                    + " has used under that name. Correct the URL, or restore the node's data.")
                            .formatted(node, node.database()));
        }
        mark = mark == null ? join(there, node).mark() : mark;
        if (mark != null) {
            verify(node, mark);
            if (Migration.isDue(mark)) {
                new Migration(new RecordStore(there, node)).run(mark);
            }
            if (!member && !(wasMarked && layout.defaultNode().isDown())) {
                insertOnce(databases.store(), RecordKind.MEMBER, node.name(), Fields.NONE);
            }
        }
    }

    private void requireUnmarked(Node node) throws SQLException {
        Fields mark;
        try {
            mark = read(databases, node).mark();
        } catch (SQLException e) {
            if (Connecting.isUnreachable(e)) {
                return;
            }
            throw e;
        }
        // Another process may be founding the cluster right now; it marks the default node first.
        if (mark != null && read(databases, layout.defaultNode()).mark() == null) {
            throw Errors.configuration(
                    ("The node %s belongs to a cluster whose default node is %s, but the database of the"
                                    + " default node %s holds no such cluster."
                                    + " Correct the URLs; or, to start afresh, drop the table"
                                    + " %s on %1$s.")
                            .formatted(node, mark.get("default"), layout.defaultNode(), layout.catalogTable()));
        }
    }

    private void verify(Node node, Fields mark) throws SQLException {
        if (!List.of(Migration.FORMAT, Migration.EARLIER).contains(mark.get("format"))) {
            throw Errors.configuration(
                    "The node %s holds records of format %s, and this driver reads format %s. Upgrade it."
                            .formatted(node, mark.get("format"), Migration.FORMAT));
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
        if (!mark.get("default").equals(layout.defaultNode().name())) {
            throw Errors.configuration("The cluster's default node is %s, where its unlisted tables are, and not %s."
                            .formatted(mark.get("default"), layout.defaultNode())
                    + " Set default-node: " + mark.get("default") + ".");
        }
    }

    private Records join(Databases there, Node node) throws SQLException {
        RecordStore store = new RecordStore(there, node);
        try {
            store.create();
            new Migration(store).createSums();

        } catch (SQLException e) {
            if (layout.ddl().isDenied(e)) {
                return Records.NONE;
            }
            throw e;
        }
        Fields mark = Fields.NONE
                .with("format", Migration.FORMAT)
                .with("cluster", clusterId)
                .with("name", node.name())
                .with("default", layout.defaultNode().name());
        insertOnce(store, RecordKind.NODE, "", mark);
        return store.read();
    }

    private void insertOnce(RecordStore store, RecordKind kind, String name, Fields fields) throws SQLException {
        try {
            store.insert(kind, name, fields);
        } catch (SQLException e) {
            if (!layout.ddl().isDenied(e) && store.read().get(kind, name) == null) {
                throw e;
            }
        }
    }

    private Records read(Databases there, Node node) throws SQLException {
        try {
            return new RecordStore(there, node).read();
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
}
