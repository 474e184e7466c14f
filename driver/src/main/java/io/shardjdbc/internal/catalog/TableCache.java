package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.NodeAccess;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds each table in the snapshot that a session must use, and loads it there if need be. Most sessions share the leased
 * snapshot. One that holds uncommitted DDL or a fence has a view of its own. Thread-safe.
 */
final class TableCache {
    private final Catalog catalog;
    private final Layout layout;
    private final VersionLease lease;
    private final Map<NodeAccess, Snapshot> ownViews = new ConcurrentHashMap<>();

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

    boolean giveOwnView(NodeAccess access) throws SQLException {
        Databases databases =
                layout.ddl().isTransactional() ? new Databases(layout, access) : Databases.committed(layout);
        return ownViews.put(access, new Snapshot(0, databases.records(), layout)) == null;
    }

    void endOwnView(NodeAccess access) {
        ownViews.remove(access);
    }

    Snapshot snapshot(NodeAccess access) throws SQLException {
        Snapshot own = ownViews.isEmpty() ? null : ownViews.get(access);
        if (own == null) {
            return lease.current();
        }
        // The token also tells when a rollback to a savepoint has undone some of the DDL.
        RecordStore store = catalog.databases(access).store();
        if (store.token() != own.records.token()) {
            own = new Snapshot(0, store.read(), layout);
            ownViews.put(access, own);
        }
        return own;
    }

    @Nullable
    Table table(String name, NodeAccess access) throws SQLException {
        Snapshot snapshot = snapshot(access);
        Table cached = snapshot.tables.get(layout.key(name));
        if (cached != null) {
            return cached;
        }
        TableLayout table = layout.of(snapshot.recorded.getOrDefault(layout.key(name), name));
        if (hasOwnView(access)) {
            return keep(snapshot, name, readOwn(name, table, snapshot.records, access));
        }
        try {
            return load(name, table, access.inTransaction());
        } catch (SQLException e) {
            Table found = Connecting.isUnreachable(e) ? readElsewhere(table, snapshot.records) : null;
            if (found == null) {
                throw e;
            }
            return found;
        }
    }

    private @Nullable Table load(String name, TableLayout table, boolean inTransaction) throws SQLException {
        Snapshot snapshot;
        if (catalog.isManaged(name)) {
            catalog.readers().enter(table.name());
            // A fence that goes up after this changes the version, and so ends the snapshot.
            do {
                snapshot = lease.refresh();
            } while (mayBeFenced(table, snapshot) && Locks.awaitFence(catalog, table.name(), inTransaction));
        } else {
            snapshot = lease.current();
        }
        return keep(snapshot, name, new TableLoader(catalog, inTransaction).load(table, snapshot.records));
    }

    /** A table that some transaction is still creating is simply absent. */
    private boolean mayBeFenced(TableLayout table, Snapshot snapshot) {
        return snapshot.recorded.containsKey(layout.key(table.name()));
    }

    private @Nullable Table readOwn(String name, TableLayout table, Records records, NodeAccess access)
            throws SQLException {
        Table found = TableLoader.read(catalog.databases(access), table, table.model(), records);
        boolean neverSeen = layout.configured(name) != null
                && !records.hasTable(table.name())
                && !lease.last().records.hasTable(table.name());
        // The session's own DDL leaves nothing missing, so such a table is as it was before the transaction.
        return neverSeen || (found != null && !IndexTables.missing(found).isEmpty()) ? load(name, table, true) : found;
    }

    /** Lets statements for other nodes go on while the default node is down. Not kept: only the model shard knows its sequence. */
    private @Nullable Table readElsewhere(TableLayout table, Records records) throws SQLException {
        for (Node node : table.nodes()) {
            if (node != layout.defaultNode() && records.hasTable(table.name())) {
                Table found = TableLoader.read(Databases.committed(layout), table, table.prototype(node), records);
                lease.expectChange();
                return found != null && IndexTables.missing(found).isEmpty() ? found : null;
            }
        }
        return null;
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
