package io.shardjdbc.internal.node;

import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.SqlFunction;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One real database and its replicas. There is one instance for each, so it compares by identity. Thread-safe. */
public final class Node {
    private static final Duration CONTROL_PATIENCE = Duration.ofMillis(20);

    private final String name;
    private final int index;
    private final Pool primary;
    private final Hosts hosts;
    private final Threads threads;
    private final Pool helpers;
    private final Replicas replicas;
    private final List<Pool> replicaPools = new ArrayList<>();
    private volatile Pool.@Nullable Server assumed;
    private volatile Runnable onWrite = () -> {};

    Node(NodeConfig config, int index, PoolFactory pools, Hosts hosts, Threads threads) throws SQLException {
        this.name = config.name();
        this.index = index;
        this.hosts = hosts;
        this.threads = threads;
        this.primary = pools.primary(hosts);
        this.helpers = pools.helpers(hosts);
        Pool.pair(primary, helpers);
        for (int i = 0; i < config.replicas().size(); i++) {
            replicaPools.add(pools.replica(i));
        }
        this.replicas = new Replicas(helpers, replicaPools, config.maxReplicaLag(), threads);
        primary.guard(hosts::beforeLoan, hosts::admit);
        helpers.guard(hosts::beforeLoan, hosts::admit);
        replicaPools.forEach(pool -> pool.guard(hosts::beforeLoan, hosts::requireFollower));
        hosts.onChange(this::leaveOldPrimary);
    }

    /** Ends the connections that are in use too. */
    private void leaveOldPrimary() {
        replicas.primaryChanged();
        for (Pool pool : List.of(primary, helpers)) {
            for (Link link : pool.retire()) {
                HostReport report = link.report;
                if (report != null && !hosts.accepts(report)) {
                    threads.sever(link);
                }
            }
        }
    }

    public Hosts hosts() {
        return hosts;
    }

    /** Asks the primary who it is now. Null if it cannot tell, has not been marked, or takes no writes. */
    public @Nullable HostReport inspect() throws SQLException {
        Link link = borrowForControl();
        HostReport report = link.useOnce(connection ->
                        link.within((int) Host.SILENCE.toMillis(), () -> Optional.ofNullable(hosts.inspect(link))))
                .orElse(null);
        noteDown(false);
        return report;
    }

    /** The listener runs at each {@link #wrote}, and must be cheap. */
    public void onWrite(Runnable listener) {
        onWrite = listener;
    }

    public String name() {
        return name;
    }

    /** The position in the configuration, which is also the order in which nodes should be taken. */
    public int index() {
        return index;
    }

    /** Connects if nothing has yet, and nothing is {@linkplain #assume assumed}. */
    public Pool.Server server() throws SQLException {
        Pool pool = primary.hasConnected() ? primary : helpers;
        Pool.Server standIn = assumed;
        return standIn == null || pool.hasConnected() ? pool.server() : standIn;
    }

    /** Gives {@link #server} its answer until the node itself does. */
    public void assume(Pool.Server server) {
        assumed = server;
    }

    /** Whether the last contact failed. Only a hint for choosing among nodes. No I/O. */
    public boolean isDown() {
        return helpers.isDown();
    }

    /** For one who has waited in vain for the node's answer, or has got it after all. */
    public void noteDown(boolean down) {
        helpers.setDown(down);
    }

    public String database() throws SQLException {
        return server().database();
    }

    /** Null on MySQL and MariaDB. */
    public @Nullable String schema() throws SQLException {
        return server().schema();
    }

    /** The full name of one of the driver's tables, which no setting of a session can redirect. */
    public String qualify(String table) throws SQLException {
        return server().qualify(table);
    }

    public Pool primary() {
        return primary;
    }

    /** A small pool for the driver's own work, whose connections do not wait long for a lock. */
    public Pool helpers() {
        return helpers;
    }

    public Replicas replicas() {
        return replicas;
    }

    public List<Pool> replicaPools() {
        return replicaPools;
    }

    /** From now on, no connection to the node or its replicas is lent without a presence. */
    public void admitWith(Presences.Admission admission) {
        pools().forEach(pool -> pool.presences = new Presences(pool, admission));
    }

    /** Those of this process's open connections. */
    public List<Presence> presences() {
        return pools().flatMap(pool -> Stream.ofNullable(pool.presences))
                .flatMap(presences -> presences.open().stream())
                .toList();
    }

    private Stream<Pool> pools() {
        return Stream.concat(Stream.of(primary, helpers), replicaPools.stream());
    }

    /** Call after committing what readers must see, so that they avoid replicas that lack it. */
    public void wrote() {
        replicas.primaryWrote();
        onWrite.run();
    }

    /**
     * Runs work on a helper connection in autocommit. The work may turn autocommit off; what it leaves uncommitted is
     * rolled back. It must leave no other state behind.
     */
    public <T extends @Nullable Object> T withHelper(SqlFunction<Connection, T> work) throws SQLException {
        return helpers.borrowOrOverflow(Cancellation.NEVER).useOnce(work);
    }

    /**
     * As {@link #withHelper}, for a short statement that must not wait behind long work: when the helpers are all in
     * use, it takes one more.
     */
    public <T extends @Nullable Object> T withControl(SqlFunction<Connection, T> work) throws SQLException {
        return borrowForControl().useOnce(work);
    }

    /**
     * As {@link #withControl}, for work that does no harm if it runs twice. An idle connection may date from before the
     * node came back, so if the first one turns out lost, another is tried.
     */
    public <T extends @Nullable Object> T withControlRetrying(SqlFunction<Connection, T> work) throws SQLException {
        Link first = borrowForControl();
        try {
            return first.useOnce(work);
        } catch (SQLException e) {
            if (!Connecting.isUnreachable(e)) {
                throw e;
            }
            return withControl(work);
        }
    }

    /** As {@link #withControl}, but a server that says nothing for that long counts as lost. */
    public <T extends @Nullable Object> T withControl(Duration silence, SqlFunction<Connection, T> work)
            throws SQLException {
        Link link = borrowForControl();
        return link.useOnce(connection -> link.within((int) silence.toMillis(), () -> work.apply(connection)));
    }

    private Link borrowForControl() throws SQLException {
        Link link = helpers.tryBorrow(CONTROL_PATIENCE, Cancellation.NEVER);
        return link != null ? link : helpers.borrowExtra(Cancellation.NEVER);
    }

    /**
     * Has the first connection of each of the primary's pools checked, in autocommit, before anyone gets one. If the
     * check throws, so does the borrower, and the next connection is checked again. The check must use no connection
     * to this node but the one that it is given.
     */
    public void verifyWith(SqlConsumer<Connection> check) {
        primary.verifyWith(check);
        helpers.verifyWith(check);
    }

    void close() {
        replicas.close();
        hosts.close();
        primary.close();
        helpers.close();
    }

    @Override
    public String toString() {
        return name;
    }
}
