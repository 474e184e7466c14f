package io.shardjdbc.internal.cache;

import static java.util.function.Predicate.not;

import io.shardjdbc.internal.cache.offload.Offload;
import io.shardjdbc.internal.cache.offload.StoreFailure;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Periodic;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.spi.Counter;
import io.shardjdbc.spi.Stores;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One cluster's cached results, counters and offloaded columns, as the engine sees them. Where no table has these
 * options, it needs no plug-in and starts nothing. Thread-safe.
 */
public final class Caching implements AutoCloseable {
    /** The parts that need the plug-in. */
    private record Plugged(
            Stores stores,
            Versions versions,
            CachedResults results,
            Counts counts,
            CacheSwitch cacheSwitch,
            CacheUpkeep maintenance,
            Periodic upkeep) {}

    private final Catalog catalog;
    private final Offload offload;
    private final @Nullable Plugged plugged;
    private final Map<String, CountedTable> lastCounted = new ConcurrentHashMap<>();

    private Caching(Catalog catalog, Offload offload, @Nullable Plugged plugged) {
        this.catalog = catalog;
        this.offload = offload;
        this.plugged = plugged;
    }

    /**
     * Fails if the plug-in is missing or Redis is unfit for offloading, but not if Redis is down.
     *
     * @param user as given to {@code getConnection}; only sessions of one account share results
     */
    public static Caching open(Catalog catalog, Transactions transactions, @Nullable String user) throws SQLException {
        Configuration config = catalog.layout().config();
        Nodes nodes = catalog.layout().nodes();
        TableConfig first = Each.find(config.tables().values(), Caching::watches);
        if (first == null || catalog.layout().isForeseen()) {
            return new Caching(catalog, Offload.without(catalog, transactions), null);
        }
        Stores stores = Plugins.open(config, catalog.clusterId(), first.name());
        try {
            Offload offload = Offload.open(stores.values(), catalog, transactions);
            Versions versions = new Versions(stores.ledger(), catalog, transactions);
            Entries entries = new Entries(stores.results(), nodes.ticker());
            ResultKeys keys = new ResultKeys(catalog.layout(), account(catalog.layout(), user));
            CacheUpkeep maintenance = new CacheUpkeep(stores, catalog, versions, offload);
            Periodic upkeep = nodes.every(CacheUpkeep.PAUSE, maintenance::runInBackground);
            upkeep.start();
            CachedResults results = new CachedResults(versions, entries, keys, nodes.ticker());
            Counts counts = new Counts(versions, entries, keys);
            CacheSwitch cacheSwitch = new CacheSwitch(catalog, versions, transactions);
            return new Caching(
                    catalog, offload, new Plugged(stores, versions, results, counts, cacheSwitch, maintenance, upkeep));
        } catch (SQLException | RuntimeException e) {
            stores.close();
            throw e;
        }
    }

    /** The configuration does not tell whose account an application's own data source uses. */
    private static @Nullable String account(Layout layout, @Nullable String user) throws SQLException {
        Node defaultNode = layout.defaultNode();
        return layout.config().node(defaultNode.name()).dataSource() == null
                ? user
                : layout.nodes()
                        .onAny(node -> node.withHelper(
                                connection -> connection.getMetaData().getUserName()));
    }

    /** Whether writes to the table must run in a transaction, and be reported here. */
    public static boolean watches(TableConfig table) {
        return hasVersions(table) || !table.offload().isEmpty();
    }

    static boolean hasVersions(TableConfig table) {
        return table.cacheTtl() != null || table.counters() != null;
    }

    /** For a process that runs statements: has the configured options recorded, now or as soon as they can be. */
    public void start() {
        if (plugged != null) {
            plugged.cacheSwitch().start();
        }
    }

    public CacheSwitch cacheSwitch() throws SQLException {
        if (plugged == null) {
            throw Errors.configuration("This configuration gives no table cache or counters. Use one that does.");
        }
        return plugged.cacheSwitch();
    }

    public Offload offload() {
        return offload;
    }

    /** The table's counters, or null if it has none. */
    public @Nullable CountedTable counted(Table table) throws SQLException {
        if (table.config().counters() == null) {
            return null;
        }
        CountedTable counted = lastCounted.get(table.name());
        if (counted == null || !counted.table().equals(table)) {
            counted = new CountedTable(table, catalog.layout().dialect());
            lastCounted.put(table.name(), counted);
        }
        return counted;
    }

    /** Answers from the cache if the session and the tables' versions allow it, and otherwise by the execution. */
    public Cursor read(CachedRead read, Session session, UncachedRead execution) throws SQLException {
        for (TableKeys rows : read.tables()) {
            if (!rows.table().inRedis().results()) {
                return execution.run(false);
            }
        }
        return plugged().results().read(read, session, execution);
    }

    /**
     * Answers {@code COUNT(*)} of a table's live rows, all of them or those with {@code column = value}, provided
     * that {@link CountedTable#counts} says so.
     *
     * @param selectItem the count as written, with its alias
     */
    public Cursor count(
            CountedTable counted,
            String selectItem,
            @Nullable Column column,
            @Nullable Object value,
            Session session,
            UncachedRead execution)
            throws SQLException {
        if (!counted.table().inRedis().counts(column)) {
            return execution.run(false);
        }
        Counter counter = Objects.requireNonNull(counted.asked(column, value));
        return plugged().counts().count(counted, selectItem, counter, session, execution);
    }

    /** Reports a write, inside its transaction. Where rows move, give both their old and their new keys. */
    public void wrote(Session session, TableKeys rows) throws SQLException {
        if (rows.table().config().cacheTtl() != null) {
            changes(session).touch(rows.table().name(), Topics.written(rows));
        }
    }

    /**
     * Reports a row that was changed, inside its transaction. One that moves to another shard is two: gone, and new.
     *
     * @param before its values of {@link CountedTable#tracked}; null if it is new
     * @param after null if it is gone
     */
    public void rowChanged(
            Session session,
            CountedTable counted,
            @Nullable Object @Nullable [] before,
            @Nullable Object @Nullable [] after)
            throws SQLException {
        List<Counter> left = before == null ? List.of() : counted.countersOf(before);
        List<Counter> joined = after == null ? List.of() : counted.countersOf(after);
        PendingChanges changes = changes(session);
        String table = counted.table().name();
        if (left == null || joined == null) {
            changes.loseTrack(table);
        } else {
            left.stream().filter(not(joined::contains)).forEach(counter -> changes.count(table, counter, -1));
            joined.stream().filter(not(left::contains)).forEach(counter -> changes.count(table, counter, 1));
        }
    }

    /** Reports a write whose rows are not known, inside its transaction. The table will be counted anew. */
    public void lostTrack(Session session, Table table) throws SQLException {
        if (hasVersions(table.config())) {
            changes(session).loseTrack(table.name());
        }
    }

    /** Runs DDL, which may or may not become part of the session's transaction. */
    public <T extends @Nullable Object> T changing(Collection<String> tables, Session session, SqlSupplier<T> work)
            throws SQLException {
        T result = changing(tables, () -> offload.changing(tables, session, work));
        if (catalog.layout().ddl().isTransactional() && session.inTransaction()) {
            for (String table : withVersions(tables)) {
                changes(session).loseTrack(table);
            }
        }
        return result;
    }

    /** Runs work that changes rows or shards behind the engine's back. Fails first if Redis is needed and down. */
    public <T extends @Nullable Object> T changing(Collection<String> tables, SqlSupplier<T> work) throws SQLException {
        List<String> affected = withVersions(tables);
        return affected.isEmpty() ? work.get() : plugged().versions().changing(affected, work);
    }

    /** One pass of counter reconciliation and garbage collection. Returns the lines of a report. */
    public List<String> maintain(boolean dryRun) throws SQLException {
        return plugged == null ? List.of() : plugged.maintenance().run(dryRun);
    }

    /** Tries every kind of command that the tables' options need of the stores. Returns false if they need none. */
    public boolean tryStores() throws SQLException {
        if (plugged == null) {
            return false;
        }
        Configuration config = catalog.layout().config();
        StoreTrial trial = new StoreTrial(plugged.stores(), MadeUpNames.OWN_PREFIX + UUID.randomUUID());
        try {
            if (config.tables().values().stream().anyMatch(Caching::hasVersions)) {
                trial.resultsAndCounts();
            }
            if (config.tables().values().stream()
                    .anyMatch(table -> !table.offload().isEmpty())) {
                trial.values(!Objects.requireNonNull(config.redis()).relaxedDurability());
            }
        } catch (IOException e) {
            throw StoreFailure.of("Tables with cache, counters or offload cannot be written", e);
        }
        return true;
    }

    @Override
    public void close() {
        if (plugged != null) {
            plugged.upkeep().stop();
            plugged.cacheSwitch().stop();
            offload.close();
            plugged.stores().close();
        }
    }

    private List<String> withVersions(Collection<String> tables) {
        return tables.stream()
                .map(catalog.layout()::configured)
                .filter(table -> table != null && hasVersions(table.config()))
                .map(TableLayout::name)
                .distinct()
                .toList();
    }

    private PendingChanges changes(Session session) {
        return session.observer(
                PendingChanges.class, () -> new PendingChanges(plugged().versions()));
    }

    private Plugged plugged() {
        return Objects.requireNonNull(plugged, "no table has an option that needs the plug-in");
    }
}
