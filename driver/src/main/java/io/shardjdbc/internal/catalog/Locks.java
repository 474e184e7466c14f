package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.NodeAccess;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The locks of one schema change. They are the default node's named locks, so they end if their holder dies.
 *
 * <p>The change lock keeps two changes of a table apart. The fence also keeps every statement off the table: the holder
 * takes it and makes a {@link RollCall}, after which each process has to read the table again and waits for the fence
 * first. Records are written over the connection that holds the locks, so a holder that has lost them records nothing.
 */
public final class Locks implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Locks.class);
    private static final Duration POLL = Duration.ofMillis(20);

    private final Catalog catalog;
    private final Databases databases;
    private final boolean waiterHoldsRows;
    private final Cancellation cancellation;
    private final Set<String> borrowed = new LinkedHashSet<>();
    private final Set<String> held = new LinkedHashSet<>();

    /** The tables that are fenced, and whether the statements that were on their way have been waited for. */
    private final Map<String, Boolean> fenced = new HashMap<>();

    /** The keys of the tables that the transaction has fenced, or was seen to know as they are; null outside one. */
    private @Nullable Set<String> current;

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
        fenced.putAll(longer.fenced);
    }

    /** For a statement in the session's transaction, whose snapshot may be older than another's change of a table. */
    public void joinTransaction(NodeAccess session) {
        current = new HashSet<>(catalog.fencesOf(session));
    }

    public void change(Collection<String> tables) throws SQLException {
        for (String table : new TreeSet<>(tables)) {
            take("change", table);
        }
    }

    /**
     * Keeps statements off the tables until the locks are closed. Transactions that have written to them may be open yet.
     *
     * @param strictly a statement that is on its way could do lasting harm, even if the nodes' own locks hold it up
     *     until a transaction's DDL has committed
     */
    public void fence(Collection<String> tables, boolean strictly) throws SQLException {
        boolean awaitsStatements = strictly || !databases.access().inTransaction();
        Layout layout = catalog.layout();
        Records records = catalog.committedRecords();
        List<String> called = new ArrayList<>();
        for (String table : new TreeSet<>(tables)) {
            take("fence", table);
            Boolean awaitedBefore = fenced.get(table);
            // To others, a table that this transaction is creating is simply absent.
            if ((awaitedBefore == null || (awaitsStatements && !awaitedBefore))
                    && (records.hasTable(table)
                            || Databases.committed(layout)
                                    .exists(layout.of(table).model())
                            || !Databases.committed(layout)
                                    .found(layout.of(table))
                                    .isEmpty())) {
                called.add(table);
            }
            fenced.merge(table, awaitsStatements, Boolean::logicalOr);
        }
        rollCall(called, awaitsStatements, false);
    }

    /** Only the first step of {@link #fence}: the caller makes the call. */
    void takeFences(Collection<String> tables) throws SQLException {
        for (String table : new TreeSet<>(tables)) {
            take("fence", table);
        }
    }

    /** As {@link #takeFences}, outside a transaction. False, with some of them taken, if the time is up first. */
    boolean takeFences(Collection<String> tables, Deadline deadline) throws SQLException {
        Layout layout = databases.layout();
        for (String table : tables) {
            String name = name(layout, catalog.clusterId(), "fence", table);
            while (!databases
                    .access()
                    .on(layout.defaultNode(), c -> layout.ddl().tryLock(c, name, false))) {
                if (!deadline.pause(POLL)) {
                    return false;
                }
            }
            held.add(name);
        }
        return true;
    }

    public Set<String> fenced() {
        return fenced.keySet();
    }

    /** After a change that was made without the fence, and stands: returns once every process knows of it, if that can be. */
    public void tell(Collection<String> tables) throws SQLException {
        catalog.announce();
        try {
            rollCall(Each.filter(tables, table -> !fenced.containsKey(table)), false, false);
        } catch (SQLException e) {
            LOG.warn("Some process may not yet know of the change to {}: {}", tables, e.getMessage());
        }
    }

    void rollCall(Collection<String> tables, boolean awaitsStatements, boolean onReplicas) throws SQLException {
        if (!tables.isEmpty()) {
            ChangeWait wait =
                    ChangeWait.begin(catalog.layout(), tables, waiterHoldsRows).forRollCall();
            new RollCall(catalog, ChangeNotice.about(tables, awaitsStatements))
                    .raiseEpochs(onReplicas)
                    .enforce(databases.access(), () -> {
                        cancellation.check();
                        wait.pause();
                    });
        }
    }

    private void take(String purpose, String table) throws SQLException {
        Layout layout = databases.layout();
        String name = name(layout, catalog.clusterId(), purpose, table);
        if (held.contains(name) || borrowed.contains(name)) {
            return;
        }
        NodeAccess access = databases.access();
        boolean forTransaction = access.inTransaction();
        ChangeWait wait = ChangeWait.begin(layout, List.of(table), waiterHoldsRows);
        while (!access.writing(layout.defaultNode(), c -> layout.ddl().tryLock(c, name, forTransaction))) {
            cancellation.check();
            wait.pause();
        }
        held.add(name);
        if (current != null && current.add(layout.key(table)) && isOutdated(table)) {
            throw Errors.deadlock("The table " + table
                    + " has been changed since this transaction began. Run the transaction again.");
        }
    }

    /** The committed records are read first, so that a transaction that sees each commit is never behind them. */
    private boolean isOutdated(String table) throws SQLException {
        Records committed = catalog.committedRecords();
        return committed.hasTable(table) && databases.records().predate(committed, table);
    }

    /** Whether any process holds the table's change lock. */
    public static boolean isChanging(Layout layout, String clusterId, String table) throws SQLException {
        List<String> lock = List.of(name(layout, clusterId, "change", table));
        return !layout.defaultNode()
                .withControl(c -> layout.ddl().locked(c, lock))
                .isEmpty();
    }

    static String name(Layout layout, String clusterId, String purpose, String subject) {
        return "shard:" + clusterId + ":" + purpose + ":" + MadeUpNames.digest(layout.key(subject));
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
        if (!held.isEmpty()) {
            catalog.changeEnded();
        }
    }
}
