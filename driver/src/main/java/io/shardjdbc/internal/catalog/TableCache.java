package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.node.Nodes;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds each table in the snapshot that a session must use, and loads it there if need be. Most sessions share the leased
 * snapshot. One that holds uncommitted DDL or a fence has a view of its own. Thread-safe.
 */
final class TableCache {
    private static final int MOST_LOADS = 3;

    private final Catalog catalog;
    private final Layout layout;
    private final VersionLease lease;
    private final Map<NodeAccess, Snapshot> ownViews = new ConcurrentHashMap<>();

    /** For each session with a view of its own, the keys of the tables whose fences it holds. */
    private final Map<NodeAccess, Set<String>> ownFences = new ConcurrentHashMap<>();

    /** The names of the indexes and keys that have been seen, by their {@link MadeUpNames#stem}. */
    final Map<String, String> longNames = new ConcurrentHashMap<>();

    TableCache(Catalog catalog, Layout layout, VersionLease lease) {
        this.catalog = catalog;
        this.layout = layout;
        this.lease = lease;
    }

    Collection<Snapshot> ownViews() {
        return ownViews.values();
    }

    boolean hasOwnView(NodeAccess access) {
        return !ownViews.isEmpty() && ownViews.containsKey(access);
    }

    Set<String> fencesOf(NodeAccess access) {
        return ownFences.getOrDefault(access, Set.of());
    }

    boolean giveOwnView(NodeAccess access, Collection<String> fenced) throws SQLException {
        ownFences
                .computeIfAbsent(access, session -> ConcurrentHashMap.newKeySet())
                .addAll(fenced.stream().map(layout::key).toList());
        Databases databases =
                layout.ddl().isTransactional() ? new Databases(layout, access) : Databases.committed(layout);
        return ownViews.put(access, new Snapshot(0, databases.records(), Set.of(), layout)) == null;
    }

    void endOwnView(NodeAccess access) {
        ownViews.remove(access);
        ownFences.remove(access);
    }

    Snapshot snapshot(NodeAccess access) throws SQLException {
        Snapshot own = ownViews.isEmpty() ? null : ownViews.get(access);
        if (own == null) {
            return lease.current();
        }
        // The token also tells when a rollback to a savepoint has undone some of the DDL.
        RecordStore store = catalog.databases(access).store();
        if (store.token() != own.records.token()) {
            own = new Snapshot(0, store.read(), Set.of(), layout);
            ownViews.put(access, own);
        }
        return own;
    }

    @Nullable
    Table table(String name, NodeAccess access) throws SQLException {
        boolean othersMayChange = hasOwnView(access) && !fencesOf(access).contains(layout.key(name));
        if (othersMayChange && isUnsettled(name)) {
            awaitSettled(name, access);
        }
        Snapshot snapshot = snapshot(access);
        Table changed = othersMayChange ? changedSince(snapshot, name, access) : null;
        if (changed != null) {
            return changed;
        }
        Table cached = snapshot.tables.get(layout.key(name));
        if (cached != null) {
            return cached;
        }
        TableLayout table = layout.of(snapshot.recorded.getOrDefault(layout.key(name), name));
        if (hasOwnView(access)) {
            return keep(snapshot, name, readOwn(name, table, snapshot.records, access));
        }
        Table found = lease.isUnreachable() && layout.defaultNode().isDown() ? readElsewhere(name, table) : null;
        try {
            return found != null ? found : load(name, access);
        } catch (SQLException e) {
            found = Connecting.isUnreachable(e) ? readElsewhere(name, table) : null;
            if (found == null) {
                throw e;
            }
            return found;
        }
    }

    /** Under REPEATABLE READ, a session's own view lacks what others have done to a table since its transaction began. */
    private @Nullable Table changedSince(Snapshot own, String name, NodeAccess access) throws SQLException {
        Snapshot shared = lease.last();
        TableLayout table = layout.of(shared.recorded.getOrDefault(layout.key(name), name));
        if (!own.records.predate(shared.records, table.name())) {
            return null;
        }
        Table cached = shared.tables.get(layout.key(name));
        return cached != null ? cached : load(name, access);
    }

    private @Nullable Table load(String name, NodeAccess access) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            Snapshot snapshot = lease.current();
            if (catalog.isManaged(name)) {
                snapshot = awaitSettled(name, access);
            }
            TableLayout table = layout.of(snapshot.recorded.getOrDefault(layout.key(name), name));
            if (attempt == 1 && LayoutRecord.differing(table, snapshot.records) != null) {
                // This process may have slept through a whole reshard.
                catalog.follower().reachNodes(snapshot.records);
                continue;
            }
            try {
                Table found = new TableLoader(catalog, access.inTransaction()).load(table, snapshot.records);
                if (found != null || !mayHaveSwitched(snapshot, table)) {
                    return keep(snapshot, name, found);
                }
            } catch (SQLException e) {
                if (attempt >= MOST_LOADS || !mayHaveSwitched(snapshot, table)) {
                    throw e;
                }
            }
        }
    }

    /** A reshard's fence waits for statements, but not for those who are reading a table's definition. */
    private boolean mayHaveSwitched(Snapshot snapshot, TableLayout table) {
        return ReshardNote.concerns(snapshot.records, layout, table.name())
                && (isUnsettled(table.name()) || snapshot.records.predate(lease.last().records, table.name()));
    }

    /** A fence that goes up after this raises the table's epoch, and so ends the snapshot. */
    private Snapshot awaitSettled(String name, NodeAccess access) throws SQLException {
        ChangeWait wait = ChangeWait.begin(layout, List.of(name), access.inTransaction());
        while (true) {
            if (lease.isSilent()) {
                throw new SQLTransientConnectionException(
                        "Cannot read the definition of %s, which may have changed, while the default node %s does not answer."
                                .formatted(name, layout.defaultNode()),
                        "08006");
            }
            Snapshot snapshot = lease.refresh();
            if (!snapshot.unsettled.contains(layout.key(name))) {
                return snapshot;
            }
            if (ReshardNote.concerns(snapshot.records, layout, name)) {
                access.giveWay("A reshard is about to switch " + name
                        + ", and cannot wait for this transaction. Run it again.");
            }
            wait.pause();
        }
    }

    private boolean isUnsettled(String name) {
        return lease.last().unsettled.contains(layout.key(name));
    }

    private @Nullable Table readOwn(String name, TableLayout table, Records records, NodeAccess access)
            throws SQLException {
        Table found = TableLoader.read(catalog.databases(access), table, table.model(), records);
        boolean neverSeen = layout.configured(name) != null
                && !records.hasTable(table.name())
                && !lease.last().records.hasTable(table.name());
        // The session's own DDL leaves nothing missing, so such a table is as it was before the transaction.
        return neverSeen || (found != null && !IndexTables.missing(found).isEmpty()) ? load(name, access) : found;
    }

    /** Lets statements for other nodes go on while the default node is down. Null if the other nodes cannot tell. */
    private @Nullable Table readElsewhere(String name, TableLayout known) throws SQLException {
        if (known.nodes().equals(List.of(layout.defaultNode()))) {
            return null;
        }
        // This also connects to the nodes, which may show later epochs.
        RecordCopy copy = RecordCopies.find(layout);
        if (copy != null && !isUsable(known, lease.last())) {
            lease.adopt(copy);
        }
        Snapshot snapshot = lease.last();
        // The copy may tell of a reshard.
        TableLayout table = layout.of(known.name());
        List<Node> nodes = Each.filter(table.nodes(), node -> node != layout.defaultNode());
        if (nodes.isEmpty() || !isUsable(table, snapshot)) {
            return null;
        }
        Table found = Nodes.firstAnswer(
                        nodes, nodes.get(0), node -> Optional.ofNullable(readOn(node, table, snapshot.records, copy)))
                .orElse(null);
        lease.expectChange();
        return found != null && IndexTables.missing(found).isEmpty() ? keep(snapshot, name, found) : null;
    }

    private boolean isUsable(TableLayout table, Snapshot snapshot) {
        return !snapshot.unsettled.contains(layout.key(table.name())) && snapshot.records.hasTable(table.name());
    }

    private @Nullable Table readOn(Node node, TableLayout table, Records records, @Nullable RecordCopy copy)
            throws SQLException {
        Databases committed = Databases.committed(layout);
        Shard source = table.prototype(node);
        Table found = TableLoader.read(committed, table, source, records);
        if (found == null || !RecordCopy.countsOnModelAlone(layout)) {
            return found;
        }
        TableShape shape = copy == null ? null : copy.withCounter(found.shape(), table.name(), records);
        return shape == null ? null : new TableAssembler(committed).of(table, source, shape, records);
    }

    private @Nullable Table keep(Snapshot snapshot, String name, @Nullable Table table) {
        if (table != null) {
            snapshot.tables.put(layout.key(name), table);
            table.shape().indexes().forEach(index -> longNames.put(MadeUpNames.stem(index.name()), index.name()));
            table.foreignKeys().forEach(key -> longNames.put(MadeUpNames.stem(key.name()), key.name()));
        }
        return table;
    }
}
