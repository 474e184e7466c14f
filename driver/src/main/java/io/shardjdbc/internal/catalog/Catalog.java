package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.SqlAction;
import io.shardjdbc.rules.ShardSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What this process knows of the logical tables. A table is read on first use and kept until the catalog's version
 * changes, which any DDL in any process makes it do. A session whose transaction holds DDL sees its own version of the
 * catalog, through its own connections. Thread-safe.
 */
public final class Catalog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Catalog.class);

    /** Work on a table that nobody else is changing, on helper connections. */
    public interface LockedWork<T extends @Nullable Object> {
        T apply(Databases databases, Locks locks) throws SQLException;
    }

    private final Layout layout;
    private final Membership membership;
    private final Readers readers;
    private final VersionLease lease;
    private final TableCache tables;

    private Catalog(Layout layout) throws SQLException {
        this.layout = layout;

        this.membership = new Membership(layout);
        this.readers = new Readers(layout);
        this.lease = new VersionLease(layout, membership, readers, membership.open());
        this.tables = new TableCache(this, layout, lease);
    }

    /** Checks the configuration against what the nodes have recorded. */
    public static Catalog open(Configuration config, Nodes nodes) throws SQLException {
        Catalog catalog = openUnchecked(config, nodes);
        Relayout.requireFit(catalog, catalog.lease.last().records);
        catalog.readers.enter(Readers.UNLISTED);
        return catalog;
    }

    /** For moving rows between layouts: only the nodes' identities are checked. */
    public static Catalog openUnchecked(Configuration config, Nodes nodes) throws SQLException {
        return new Catalog(new Layout(config, nodes));
    }

    public String clusterId() {
        return membership.clusterId();
    }

    public Layout layout() {
        return layout;
    }

    Readers readers() {
        return readers;
    }

    /**
     * Changes whenever any table may have. Ask for it before the tables that a plan is made from. While a session holds
     * uncommitted DDL it changes with every call, so that no plan passes between that session and others.
     */
    public long version() throws SQLException {
        long version = lease.current().version;
        return tables.ownViews().isEmpty() ? version : lease.nextVersion();
    }

    /** The term of the version that was last given. No I/O. */
    public LeaseTerm term() {
        return new LeaseTerm(lease);
    }

    /** A configured table, or an unlisted one that a driver-enforced foreign key ties to one. No I/O. */
    public boolean isManaged(String name) {
        return isManagedForOthers(name)
                || (!tables.ownViews().isEmpty()
                        && tables.ownViews().stream().anyMatch(own -> own.recorded.containsKey(layout.key(name))));
    }

    boolean isManagedForOthers(String name) {
        return layout.configured(name) != null || lease.last().recorded.containsKey(layout.key(name));
    }

    /**
     * Where the session's names lead. No I/O unless it has changed its search path or its role.
     *
     * @param settings gives the value of each variable that the session has changed
     * @param afresh the answer is neither shared nor kept, as for a session that may have temporary tables
     */
    public Namespace namespace(NodeAccess access, Function<String, @Nullable String> settings, boolean afresh)
            throws SQLException {
        if (!mayDivertNames(settings)) {
            return new Namespace(layout, null);
        }
        List<String> key = layout.ddl().searchPathVariables().stream()
                .map(variable -> String.valueOf(settings.apply(variable)))
                .toList();
        Snapshot snapshot = tables.snapshot(access);
        Namespace known = afresh ? null : snapshot.namespaces.getIfPresent(key);
        if (known == null) {
            known = new Namespace(
                    layout, new Databases(layout, access).inspect(layout.defaultNode(), Inspector::searchPath));
            if (!afresh) {
                snapshot.namespaces.put(key, known);
            }
        }
        return known;
    }

    /** Whether a session has changed a variable that decides where names lead. Allocates nothing. */
    public boolean mayDivertNames(Function<String, @Nullable String> settings) {
        List<String> variables = layout.ddl().searchPathVariables();
        for (int i = 0; i < variables.size(); i++) {
            if (settings.apply(variables.get(i)) != null) {
                return true;
            }
        }
        return false;
    }

    /** A configured table, or an unlisted table or view on the default node; null if it does not exist. */
    public @Nullable Table table(String name, NodeAccess access) throws SQLException {
        return tables.table(name, access);
    }

    boolean isCached(String table) {
        return lease.last().tables.containsKey(layout.key(table));
    }

    /** The wanted shards that exist, in ascending order. */
    public int[] existing(Table table, ShardSet wanted, NodeAccess access) throws SQLException {
        if (!table.layout().isOpenEnded()) {
            return wanted.intersect(ShardSet.range(0, table.layout().shardCount() - 1))
                    .toArray();
        }
        return DateShards.existing(table, wanted, tables.snapshot(access).knownShards(table), databases(access));
    }

    /** Call before writing a row to a shard. Makes a date table that is missing, and commits nobody's work. */
    public void create(Table table, int shard, NodeAccess access) throws SQLException {
        if (table.layout().isOpenEnded()) {
            DateShards.requireRetained(table, shard);
            if (existing(table, ShardSet.of(shard), access).length == 0) {
                DateShards.createFor(access, table.layout(), shard, this);
            }
        }
    }

    /** The nodes as this session must see them: through its own connections if they hold DDL. */
    public Databases databases(NodeAccess access) {
        return hasUncommittedChanges(access) ? new Databases(layout, access) : Databases.committed(layout);
    }

    /** Runs work under the table's change lock. */
    public <T extends @Nullable Object> T changing(TableLayout table, boolean inTransaction, LockedWork<T> work)
            throws SQLException {
        return layout.defaultNode().withHelper(connection -> {
            Databases databases = new Databases(layout, new HelperWork(Map.of(layout.defaultNode(), connection)));
            try (Locks locks = new Locks(this, databases, inTransaction, Cancellation.NEVER)) {
                locks.change(List.of(table.name()));
                return work.apply(databases, locks);
            }
        });
    }

    /** Fails, with the database's own error, if the account may not keep the cluster's records. */
    public void requireRecords(Databases databases) throws SQLException {
        if (lease.refresh().records.get(RecordKind.NODE, "") == null) {
            databases.store().create();
        }
        databases.store().remove(RecordKind.CHANGE, "");
    }

    public Records committedRecords() throws SQLException {
        return lease.refresh().records;
    }

    /** The records as they are now, for this session. */
    public Records records(NodeAccess access) throws SQLException {
        return (hasUncommittedChanges(access) ? tables.snapshot(access) : lease.refresh()).records;
    }

    /** Values that other parts of the driver keep with the catalog. No I/O while the lease holds. */
    public Map<String, String> notes() throws SQLException {
        return lease.current().notes;
    }

    /** Sets or removes a note, and returns once every process must have seen it. */
    public void setNote(String key, @Nullable String value) throws SQLException {
        RecordStore store = Databases.committed(layout).store();
        if (value == null) {
            store.remove(RecordKind.NOTE, key);
        } else {
            store.put(RecordKind.NOTE, key, Fields.NONE.with("value", value));
        }
        publish();
    }

    /** Changes the version, and returns once every process must have seen that. */
    public void publish() throws SQLException {
        announce();

        if (readers.othersMayHold(List.of(Readers.UNLISTED))) {
            Locks.sleep(layout, VersionLease.TERM.plus(Locks.GRACE));
        }
    }

    public boolean hasUncommittedChanges(NodeAccess access) {
        return layout.ddl().isTransactional() && tables.hasOwnView(access);
    }

    /**
     * Lets a session see tables that others must not: past the fences that it holds, and as its uncommitted DDL has left
     * them. Call again after each such statement. Returns true for the first call.
     */
    public boolean giveOwnView(NodeAccess access) throws SQLException {
        return tables.giveOwnView(access);
    }

    public void endOwnView(NodeAccess access) {
        SqlAction.attempt(this::announce, LOG, "Could not tidy the catalog");
        tables.endOwnView(access);
    }

    /** Changes the version for every process. Others learn of it within the lease's term. */
    public void announce() throws SQLException {
        try {
            Databases.committed(layout).store().touchAndTidy(table -> Locks.isFenced(this, table));
        } catch (SQLException e) {
            if (!layout.ddl().isMissingObject(e)) {
                throw e;
            }
        } finally {
            invalidate();
        }
    }

    /** Makes this process read every table again. */
    public void invalidate() {
        lease.invalidate();
    }

    /** The error with the user's names for physical tables, indexes and constraints; the same state, code and class. */
    public SQLException logical(SQLException error) {
        SQLException named = errorNames(lease.last()).logical(error);
        for (Snapshot own : tables.ownViews()) {
            named = errorNames(own).logical(named);
        }
        return named;
    }

    private ErrorNames errorNames(Snapshot snapshot) {
        return new ErrorNames(layout, snapshot.records, tables.longNames, membership.databaseNames());
    }

    /** Text from a node, with logical names for physical ones. */
    public String logical(String text) {
        return errorNames(lease.last()).logical(text);
    }

    /** The table that a shard, copy or template belongs to. */
    public @Nullable String logicalName(String physicalTable) {
        TableLayout owner = layout.ownerOf(physicalTable);
        return owner == null ? null : owner.name();
    }

    /** Whether the table or sequence is the driver's own. */
    public boolean isInternal(String physicalTable) {
        return physicalTable.toLowerCase(Locale.ROOT).startsWith(MadeUpNames.OWN_PREFIX)
                && layout.configured(physicalTable) == null;
    }

    @Override
    public void close() {
        try {
            if (!lease.isUnreachable()) {
                readers.leave();
                readers.tidy();
            }
        } catch (SQLException e) {
            LOG.debug("Could not leave the list of the catalog's readers; the entry will expire", e);
        }
    }
}
