package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Presence;
import io.shardjdbc.rules.ShardSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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

    /** The last id that this process has drawn for a table, and the table's epoch then. */
    public record Draw(long epoch, long id) {}

    /** Work on a table that nobody else is changing, on helper connections. */
    public interface LockedWork<T extends @Nullable Object> {
        T apply(Databases databases, Locks locks) throws SQLException;
    }

    private final Layout layout;
    private final Membership membership;
    private final Epochs epochs;
    private final Attendance attendance;
    private final ReshardFollower follower;
    private final VersionLease lease;
    private final TableCache tables;
    private final RecordCopies copies;
    private final StoppedTables stopped;
    private final Map<String, Draw> draws = new ConcurrentHashMap<>();

    /** @param foreseen set if there are no records to read */
    Catalog(Layout layout, @Nullable Epochs foreseen) throws SQLException {
        this.layout = layout;

        this.membership = new Membership(layout);
        RecordCopy copy = layout.startedFrom();
        this.epochs = foreseen != null
                ? foreseen
                : new Epochs(layout, copy == null ? membership.open() : membership.openFrom(copy));
        this.lease = new VersionLease(layout, membership, epochs);
        this.follower = new ReshardFollower(this, layout, membership);
        this.attendance = new Attendance(layout, lease, epochs, follower);
        this.tables = new TableCache(this, layout, lease);
        this.copies = new RecordCopies(layout, lease);
        this.stopped = new StoppedTables(this, epochs, copies);
        if (copy != null) {
            lease.adopt(copy);
        }
    }

    /** Checks the configuration against what the nodes have recorded. */
    public static Catalog open(Configuration config, Nodes nodes) throws SQLException {
        Catalog catalog = openUnchecked(config, nodes);
        try {
            Relayout.requireFit(catalog, catalog.lease.last().records);
        } catch (SQLException e) {
            // Each table is checked again when it is first used.
            if (!Connecting.isUnreachable(e)) {
                throw e;
            }
        }

        return catalog;
    }

    /** For moving rows between layouts: only the nodes' identities are checked. */
    public static Catalog openUnchecked(Configuration config, Nodes nodes) throws SQLException {
        return new Catalog(new Layout(config, nodes), null);
    }

    public String clusterId() {
        return membership.clusterId();
    }

    public Layout layout() {
        return layout;
    }

    /** Makes this the catalog that answers for the nodes' connections. Call it before any statement is planned. */
    public void attend() {
        attendance.start();
        copies.start();
    }

    /** See {@link ReshardFollower#start}. */
    public void followReshards(@Nullable SqlSupplier<Configuration> reread) {
        follower.start(reread);
    }

    ReshardFollower follower() {
        return follower;
    }

    /** However old it is. No I/O. */
    public long lastVersion() {
        return lease.last().version;
    }

    Attendance attendance() {
        return attendance;
    }

    /**
     * Changes whenever any table may have. Ask for it before the tables that a plan is made from. While a session holds
     * uncommitted DDL it changes with every call, so that no plan passes between that session and others.
     */
    public long version() throws SQLException {
        long version = lease.current().version;
        return tables.ownViews().isEmpty() ? version : epochs.nextVersion();
    }

    /** Whether a table that the statement uses has changed since. Ask after it is marked as on its way. No I/O. */
    public boolean outdates(Presence.TableUser statement) {
        return epochs.outdate(statement);
    }

    /** A configured table, or an unlisted one that a driver-enforced foreign key ties to one. No I/O. */
    public boolean isManaged(String name) {
        return isManagedForOthers(name)
                || (!tables.ownViews().isEmpty()
                        && tables.ownViews().stream().anyMatch(own -> own.recorded.containsKey(layout.key(name))));
    }

    private boolean isManagedForOthers(String name) {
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

    /** Whether a session has changed a variable that decides where names lead, or all search another listed schema. Allocates nothing. */
    public boolean mayDivertNames(Function<String, @Nullable String> settings) {
        List<String> variables = layout.ddl().searchPathVariables();
        for (int i = 0; i < variables.size(); i++) {
            if (settings.apply(variables.get(i)) != null) {
                return true;
            }
        }
        return layout.searchesOtherSchemas();
    }

    /** A configured table, or an unlisted table or view on the default node; null if it does not exist. */
    public @Nullable Table table(String name, NodeAccess access) throws SQLException {
        stopped.requireInService(name);
        Table table = tables.table(name, access);
        // Reading it may have brought later records, or a first connection to a new server.
        stopped.requireInService(name);
        return table;
    }

    public StoppedTables stoppedTables() {
        return stopped;
    }

    /** The wanted shards that exist, in ascending order. */
    public int[] existing(Table table, ShardSet wanted, NodeAccess access) throws SQLException {
        if (!table.layout().isOpenEnded()) {
            return wanted.intersect(ShardSet.range(0, table.layout().shardCount() - 1))
                    .toArray();
        }
        NavigableSet<Integer> known = tables.snapshot(access).knownShards(table);
        return layout.isForeseen()
                ? known.stream()
                        .mapToInt(Integer::intValue)
                        .filter(wanted::contains)
                        .toArray()
                : DateShards.existing(table, wanted, known, databases(access));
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
            Databases databases = Databases.on(layout, layout.defaultNode(), connection);
            try (Locks locks = new Locks(this, databases, inTransaction, Cancellation.NEVER)) {
                locks.change(List.of(table.name()));
                return work.apply(databases, locks);
            }
        });
    }

    /** Runs work under a lock of this name, which tells other processes that it is still going on. */
    public <T extends @Nullable Object> T showingLife(String name, SqlSupplier<T> work) throws SQLException {
        String lock = Locks.name(layout, clusterId(), "alive", name);
        Link link = layout.defaultNode().helpers().borrowExtra(Cancellation.NEVER);
        try {
            link.configurePlain();
            layout.ddl().tryLock(link.connection(), lock, false);
            return work.get();
        } finally {
            try {
                layout.ddl().unlock(link.connection(), lock);
                link.release();
            } catch (SQLException e) {
                link.discard();
            }
        }
    }

    /** Whether the table is being changed, or work under one of these names is {@link #showingLife}. */
    public boolean isChanging(String table, List<String> names) throws SQLException {
        List<String> locks = new ArrayList<>(Each.map(names, name -> Locks.name(layout, clusterId(), "alive", name)));
        locks.add(Locks.name(layout, clusterId(), "change", table));
        return !layout.defaultNode()
                .withControl(c -> layout.ddl().locked(c, locks))
                .isEmpty();
    }

    /** Returns, with the records read anew, once no process is altering the table shard by shard. */
    public void awaitAlteration(String table, NodeAccess waiter) throws SQLException {
        ChangeWait wait = ChangeWait.begin(layout, List.of(table), waiter.inTransaction());
        while (isChanging(table, List.of()) && committedRecords().get(RecordKind.UNFINISHED, table) != null) {
            wait.pause();
        }
        lease.refresh();
    }

    /** Fails, with the database's own error, if the account may not keep the cluster's records. */
    public void requireRecords(Databases databases) throws SQLException {
        if (lease.refresh().records.mark() == null) {
            databases.store().create();
        }
        databases.store().remove(RecordKind.CHANGE, "");
    }

    public Records committedRecords() throws SQLException {
        return lease.refresh().records;
    }

    Snapshot refreshed() throws SQLException {
        return lease.refresh();
    }

    /** However old they are. No I/O. */
    public Records lastRecords() {
        return lease.last().records;
    }

    /** The records as they are now, for this session. */
    public Records records(NodeAccess access) throws SQLException {
        return (hasUncommittedChanges(access) ? tables.snapshot(access) : lease.refresh()).records;
    }

    /** Values that other parts of the driver keep with the catalog. No I/O while the lease holds. */
    public Map<String, String> notes() throws SQLException {
        return lease.current().notes;
    }

    /** Returns once no statement uses the tables as they were before this call, on a primary or a replica. */
    public void publish(Collection<String> tables) throws SQLException {
        noLocks().rollCall(tables, true, true);
        copies.update();
    }

    /** After a change that no process can do harm by missing: returns once all know of it, if that can be. */
    public void tell(Collection<String> tables) throws SQLException {
        noLocks().tell(tables);
        copies.update();
    }

    void changeEnded() {
        copies.update();
    }

    /** Notes an id that a table's counter has given, by which a counter that goes back is noticed. No I/O. */
    public void drew(String table, long id) {
        draws.put(table, new Draw(lastRecords().epoch(table), id));
    }

    public Map<String, Draw> draws() {
        return draws;
    }

    Locks noLocks() {
        return new Locks(this, Databases.committed(layout), false, Cancellation.NEVER);
    }

    public boolean hasUncommittedChanges(NodeAccess access) {
        return layout.ddl().isTransactional() && tables.hasOwnView(access);
    }

    /**
     * Lets a session see tables that others must not: past the fences that it holds, and as its uncommitted DDL has left
     * them. Call again after each such statement. Returns true for the first call.
     */
    public boolean giveOwnView(NodeAccess access, Collection<String> fenced) throws SQLException {
        return tables.giveOwnView(access, fenced);
    }

    /** The keys of the tables that the session's transaction has fenced so far. */
    Set<String> fencesOf(NodeAccess session) {
        return tables.fencesOf(session);
    }

    public void endOwnView(NodeAccess access) {
        SqlAction.attempt(this::announce, LOG, "Could not tidy the catalog");
        tables.endOwnView(access);
        copies.update();
    }

    /** Changes the version for every process. Others learn of it within the lease's term. */
    public void announce() throws SQLException {
        try {
            Databases.committed(layout).store().touchAndTidy();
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
        return layout.otherSchemas()
                        .bare(physicalTable)
                        .toLowerCase(Locale.ROOT)
                        .startsWith(MadeUpNames.OWN_PREFIX)
                && layout.configured(physicalTable) == null;
    }

    @Override
    public void close() {
        attendance.stop();
        copies.stop();
    }
}
