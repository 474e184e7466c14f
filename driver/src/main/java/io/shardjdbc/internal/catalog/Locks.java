package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.schema.SchemaError;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.node.SqlSupplier;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The locks of one schema change. They are the default node's named locks, so they end if their holder dies.
 *
 * <p>The change lock keeps two changes of a table apart. The fence also keeps every statement off the table: the holder
 * takes it, changes the version, and waits out the lease, after which each process has to read the table again and
 * waits for the fence first.
 */
public final class Locks implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** A transaction that waits may hold the very rows or tables that the change is waiting for. */
    private static final Duration PATIENCE_IN_TRANSACTION = Duration.ofSeconds(5);

    /** For a statement that was planned just before the lease ended to reach its shard. */
    static final Duration GRACE = Duration.ofMillis(100);

    private final Catalog catalog;
    private final Databases databases;
    private final boolean waiterHoldsRows;
    private final Cancellation cancellation;
    private final Set<String> borrowed = new LinkedHashSet<>();
    private final Set<String> held = new LinkedHashSet<>();

    /**
     * Holds nothing yet.
     *
     * @param databases must keep to one connection on the default node until the locks are closed or, if it is in a
     *     transaction, until that ends
     */
    public Locks(Catalog catalog, Databases databases, boolean waiterHoldsRows, Cancellation cancellation) {
        this.catalog = catalog;
        this.databases = databases;
        this.waiterHoldsRows = waiterHoldsRows;
        this.cancellation = cancellation;
    }

    /** Counts the locks that the same session holds for longer as taken. */
    public void borrow(Locks longer) {
        borrowed.addAll(longer.held);
    }

    public void change(Collection<String> tables) throws SQLException {
        for (String table : new TreeSet<>(tables)) {
            take(name(catalog, "change", table), table);
        }
    }

    /**
     * Keeps statements off the tables until the locks are closed.
     *
     * @param strictly a write that slipped past would go unnoticed for good, so this process's own statements are
     *     waited for too
     */
    public void fence(Collection<String> tables, boolean strictly) throws SQLException {
        List<String> fenced = Each.filter(new TreeSet<>(tables), table -> take(name(catalog, "fence", table), table));
        List<String> known = new ArrayList<>(fenced);
        Databases committed = Databases.committed(catalog.layout());
        for (String table : strictly ? fenced : List.<String>of()) {
            // Nobody asks about an unlisted table's fence until the records name the table.
            if (!catalog.isManagedForOthers(table)
                    && committed.exists(catalog.layout().of(table).model())) {
                committed.store().put(RecordKind.CHANGING, table, Fields.NONE);
                known.add(Readers.UNLISTED);
            }
        }
        if (catalog.readers().othersMayHold(known)) {
            catalog.announce();
            sleep(catalog.layout(), VersionLease.TERM.plus(GRACE));
        } else if (known.stream().anyMatch(catalog.readers()::hasEntered)) {
            boolean inUse = fenced.stream().anyMatch(catalog::isCached);
            catalog.invalidate();
            sleep(catalog.layout(), strictly && inUse ? GRACE : Duration.ZERO);
        }
    }

    /** After a change that was made without the fence: returns once every process knows of it. */
    public void publish(Collection<String> tables) throws SQLException {
        List<String> unfenced = tables.stream()
                .filter(table -> !held.contains(name(catalog, "fence", table)))
                .toList();
        catalog.announce();
        if (!unfenced.isEmpty() && catalog.readers().othersMayHold(unfenced)) {
            sleep(catalog.layout(), VersionLease.TERM);
        }
    }

    private boolean take(String name, String table) throws SQLException {
        if (held.contains(name) || borrowed.contains(name)) {
            return false;
        }
        NodeAccess access = databases.access();
        boolean forTransaction = access.inTransaction();
        Layout layout = databases.layout();
        await(layout, table, waiterHoldsRows, () -> {
            cancellation.check();
            return access.writing(layout.defaultNode(), c -> layout.ddl().tryLock(c, name, forTransaction));
        });
        return held.add(name);
    }

    /** Returns once nobody holds the table's fence: true if somebody did. */
    static boolean awaitFence(Catalog catalog, String table, boolean waiterHoldsRows) throws SQLException {
        boolean fenced = isFenced(catalog, table);
        if (fenced) {
            await(catalog.layout(), table, waiterHoldsRows, () -> !isFenced(catalog, table));
        }
        return fenced;
    }

    static boolean isFenced(Catalog catalog, String table) throws SQLException {
        String name = name(catalog, "fence", table);
        return catalog.layout()
                .defaultNode()
                .withControl(c -> catalog.layout().ddl().isLocked(c, name));
    }

    private static void await(Layout layout, String table, boolean waiterHoldsRows, SqlSupplier<Boolean> free)
            throws SQLException {
        Deadline deadline = layout.nodes().ticker().after(waiterHoldsRows ? PATIENCE_IN_TRANSACTION : PATIENCE);
        while (!free.get()) {
            if (deadline.hasPassed()) {
                throw waiterHoldsRows
                        ? Errors.deadlock("The table " + table + " is being changed, and the change may be waiting for"
                                + " this transaction. Run the transaction again.")
                        : SchemaError.LOCK_TIMEOUT.on(layout.dialect(), table);
            }
            sleep(layout, POLL);
        }
    }

    static void sleep(Layout layout, Duration time) throws SQLException {
        if (!layout.nodes().ticker().sleep(time)) {
            throw interrupted();
        }
    }

    static SQLException interrupted() {
        return new SQLException("Interrupted while waiting for the catalog.", "HY008");
    }

    private static String name(Catalog catalog, String purpose, String table) {
        return "shard:" + catalog.clusterId() + ":" + purpose + ":"
                + MadeUpNames.digest(catalog.layout().key(table));
    }

    @Override
    public void close() throws SQLException {
        if (databases.access().inTransaction()) {
            return;
        }
        Layout layout = databases.layout();
        for (String name : held) {
            databases.access().on(layout.defaultNode(), connection -> {
                layout.ddl().unlock(connection, name);
                return true;
            });
        }
    }
}
