package io.shardjdbc.internal.node;

import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a node's connections on its primary. Thread-safe.
 *
 * <p>The recorded primary stays so while it takes writes. Once it does not, or cannot be reached, the one other host that has
 * been made writable succeeds it. A node with one address has the same record, so that a server which takes over that address
 * is known as new, and the old one is known if it comes back.
 */
public final class Hosts {
    private static final Logger LOG = LoggerFactory.getLogger(Hosts.class);
    private static final String UNAVAILABLE = "08001";

    public enum Role {
        PRIMARY,
        READ_ONLY,
        WRITABLE,
        OLD_PRIMARY,
        FOREIGN,
        DOWN;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    public record HostState(String address, Role role) {}

    final String node;

    /** Empty where the application supplied a data source. */
    final List<Host> all;

    private final Primaries primaries;
    private final HostWatch watch;
    private final Threads threads;
    private final Object choosing = new Object();
    private volatile @Nullable Host chosen;
    private volatile Deadline usableAt;
    private volatile @Nullable HostReport serving;
    private volatile Runnable onChange = () -> {};
    private volatile Consumer<HostReport> onServing = report -> {};

    Hosts(String node, List<Host> all, Primaries primaries, HostWatch watch, Threads threads) {
        this.node = node;
        this.all = all;
        this.primaries = primaries;
        this.watch = watch;
        this.threads = threads;
        this.usableAt = threads.ticker.after(Duration.ZERO);
    }

    public boolean areSeveral() {
        return all.size() > 1;
    }

    /** Has the listener told of each report from the node's primary, before the connection that gave it is used. */
    public void listen(Consumer<HostReport> listener) {
        onServing = listener;
        HostReport last = serving;
        if (last != null) {
            listener.accept(last);
        }
    }

    void onChange(Runnable action) {
        onChange = action;
    }

    void primaryChanged() {
        if (serving != null && areSeveral()) {
            usableAt = threads.ticker.after(HostWatch.TERM);
        }
        onChange.run();
    }

    void beforeLoan() {
        if (areSeveral()) {
            watch.confirm();
        }
    }

    /** A new connection to the primary. */
    Connection connect() throws SQLException {
        if (!areSeveral()) {
            return all.get(0).endpoint.connect();
        }
        Host host = primary(false);
        try {
            return host.endpoint.connect();
        } catch (SQLException e) {
            Host successor = Connecting.isDown(e) ? primary(true) : host;
            if (successor.equals(host)) {
                throw e;
            }
            return successor.endpoint.connect();
        }
    }

    private Host primary(boolean doubted) throws SQLException {
        watch.confirm();
        if (doubted || !isSettled(chosen)) {
            watch.lookNow();
        }
        Host host = chosen;
        if (host == null) {
            throw whyNone();
        }
        while (usableAt.pause(Duration.ofMillis(20))) {
            LOG.trace("Waiting for other processes to leave the old primary of node {}", node);
        }
        return host;
    }

    private boolean isSettled(@Nullable Host host) {
        HostReport report = host == null ? null : host.last().report();
        return report != null && accepts(report);
    }

    /** Asks a connection from the node's pools who its server is, and fails unless that is the primary. */
    @Nullable
    HostReport admit(Link link) throws SQLException {
        Connection connection = link.connection();
        HostReport report = HostReport.ask(connection, link.pool().server(), primaries.catalogTable);
        if (report == null || !primaries.isMember(report, node)) {
            return null;
        }
        primaries.hear(report, node);
        if ((!areSeveral() || primaries.of(node) == null) && maySucceed(report, false)) {
            link.within((int) Host.SILENCE.toMillis(), () -> {
                primaries.succeed(connection, report, node);
                return true;
            });
        }
        // Either this sees a change of primary, or the change sees the link.
        link.report = report;
        if (!accepts(report)) {
            throw new SQLException(
                    ("Its server %s is not the primary that the cluster has recorded, and may lack what was written since."
                                    + " Lead the address to the primary, or run shard primary %s to go on with this one.")
                            .formatted(report.server, node),
                    UNAVAILABLE);
        }
        if (!isPrimary(report)) {
            return null;
        }
        if (serving == null && report.audited().isEmpty()) {
            primaries.noteFirstRun(connection, report);
        }
        serving = report;
        onServing.accept(report);
        return report;
    }

    /** As {@link #admit}, and writes there what the node should know of the others. */
    @Nullable
    HostReport inspect(Link link) throws SQLException {
        HostReport report = admit(link);
        if (report != null) {
            primaries.share(link.connection(), report);
        }
        return report;
    }

    /** Fails for a replica that has not had the last change of primary, and so does not follow the present one. */
    void requireFollower(Link link) throws SQLException {
        PrimaryRecord record = primaries.of(node);
        if (record != null && record.term() > 1) {
            HostReport report = HostReport.ask(link.connection(), link.pool().server(), primaries.catalogTable);
            if (report != null && record.supersedes(report.primaries.get(node))) {
                throw new SQLException("It does not follow the node's present primary.", UNAVAILABLE);
            }
        }
    }

    /** Whether a connection to this server may be used. A node's one address may lead to a replica, for a process that only reads. */
    boolean accepts(HostReport report) {
        PrimaryRecord record = primaries.of(node);
        return record == null
                || (!isDeposed(report)
                        && (record.server().equals(report.server) || !(areSeveral() || report.writable)));
    }

    private boolean isPrimary(HostReport report) {
        PrimaryRecord record = primaries.of(node);
        return report.writable && record != null && record.server().equals(report.server) && !isDeposed(report);
    }

    private boolean isDeposed(HostReport report) {
        PrimaryRecord record = primaries.of(node);
        PrimaryRecord own = report.primaries.get(node);
        return record != null && own != null && own.server().equals(report.server) && record.supersedes(own);
    }

    /** @param demoted whether the recorded primary has been seen to refuse writes */
    private boolean maySucceed(HostReport report, boolean demoted) {
        PrimaryRecord record = primaries.of(node);
        if (!report.writable || record == null) {
            return report.writable;
        }
        // Behind one address, a former primary that has followed its successor may take over again.
        boolean rival =
                areSeveral() && !demoted && report.dialect.replicasMayBeWritable() && record.isRival(report.server);
        // Two standbys that are promoted one after the other may give themselves the same name.
        boolean another = !record.server().equals(report.server)
                || (areSeveral() && record.supersedes(report.primaries.get(node)));
        return another && primaries.isMember(report, node) && !isDeposed(report) && !rival;
    }

    /** Takes in a report that the watch has got. */
    void take(Connection connection, HostReport report) throws SQLException {
        primaries.hear(report, node);
        if (primaries.isMember(report, node) && isPrimary(report)) {
            primaries.share(connection, report);
        }
    }

    /** Chooses among the hosts by their last reports. */
    void choose() {
        if (!areSeveral()) {
            return;
        }
        synchronized (choosing) {
            Host before = chosen;
            try {
                chosen = choice();
            } catch (SQLException e) {
                LOG.debug("Could not record the primary of node {}", node, e);
                chosen = null;
            }
            if (chosen != null && !Objects.equals(chosen, before) && serving != null) {
                LOG.warn("The primary of node {} is {}", node, chosen);
            }
        }
    }

    private @Nullable Host choice() throws SQLException {
        PrimaryRecord record = primaries.of(node);
        if (record == null) {
            return first();
        }
        List<Host> named = having(report ->
                record.server().equals(report.server) && primaries.isMember(report, node) && !isDeposed(report));
        Host current = named.contains(chosen)
                ? chosen
                : Each.find(having(report -> !record.supersedes(report.primaries.get(node))), named::contains);
        if (current != null && having(report -> report.writable).contains(current)) {
            noteOthers(record);
            return current;
        }
        List<Host> candidates = having(report -> maySucceed(report, current != null));
        if (candidates.size() != 1 || (current == null && !hasHeardAll())) {
            return current;
        }
        Host successor = candidates.get(0);
        successor.ask((connection, report) -> {
            primaries.hear(report, node);
            if (maySucceed(report, current != null)
                    && !Objects.requireNonNull(primaries.of(node)).supersedes(record)) {
                primaries.succeed(connection, report, node);
                usableAt = threads.ticker.after(HostWatch.TERM);
            }
        });
        return isSettled(successor) ? successor : null;
    }

    /** Before there is a record, the first host that takes writes, and of those one that the driver has marked. */
    private @Nullable Host first() {
        List<Host> writable = having(report -> report.writable && primaries.isMember(report, node));
        writable.addAll(having(report -> report.writable));
        return writable.isEmpty() || !hasHeardAll() ? null : writable.get(0);
    }

    /** A host that turns the driver away for its login, or for being full, may well be the primary. */
    private boolean hasHeardAll() {
        return all.stream()
                .map(Host::last)
                .allMatch(
                        look -> look.report() != null || (look.failure() != null && Connecting.isDown(look.failure())));
    }

    private void noteOthers(PrimaryRecord record) {
        for (Host host : all) {
            HostReport report = host.last().report();
            if (report != null && report.dialect.replicasMayBeWritable() && !report.server.equals(record.server())) {
                primaries.hear(node, record.withSeen(report.server, report.writable));
            }
        }
    }

    private List<Host> having(Predicate<HostReport> test) {
        return Each.filter(all, host -> {
            HostReport report = host.last().report();
            return report != null && test.test(report);
        });
    }

    private SQLException whyNone() {
        for (Host host : all) {
            SQLException failure = host.last().failure();
            if (failure != null && !Connecting.isDown(failure)) {
                return failure;
            }
        }
        return new SQLException(
                "None of its hosts is the primary: %s. Promote one, or name one that takes writes with shard primary."
                        .formatted(Each.join(all, ", ", host -> host + " is " + roleOf(host))),
                UNAVAILABLE);
    }

    private Role roleOf(Host host) {
        HostReport report = host.last().report();
        if (report == null) {
            return Role.DOWN;
        } else if (host.equals(chosen) && report.writable) {
            return Role.PRIMARY;
        } else if (!report.cluster().isEmpty() && !primaries.isMember(report, node)) {
            return Role.FOREIGN;
        }
        return isDeposed(report) ? Role.OLD_PRIMARY : report.writable ? Role.WRITABLE : Role.READ_ONLY;
    }

    /** Asks every host now. Empty for a node with one address. */
    public List<HostState> states() {
        if (!areSeveral()) {
            return List.of();
        }
        watch.lookNow();
        return Each.map(all, host -> new HostState(host.toString(), roleOf(host)));
    }

    /**
     * Records a host that takes writes as the primary, and returns its address once every process has had time to follow.
     *
     * @param name its URL, address or number from 1; null for the only one
     */
    String appoint(@Nullable String name) throws SQLException {
        List<Host> named = Each.filter(
                all,
                host -> name == null
                        || List.of(
                                        host.endpoint.url,
                                        host.toString(),
                                        host.toString().replaceFirst(":\\d+$", ""),
                                        Integer.toString(all.indexOf(host) + 1))
                                .contains(name));
        if (named.size() != 1) {
            throw Errors.configuration("Name one of the hosts of node %s, by its address or its number from 1: %s."
                    .formatted(node, Each.join(all, ", ", Host::toString)));
        }
        Host host = named.get(0);
        watch.lookNow();
        host.ask((connection, report) -> {
            if (!primaries.isMember(report, node) || !report.writable) {
                throw Errors.refused(
                        report.writable
                                ? "The database on %s is not node %s of this cluster.".formatted(host, node)
                                : "The host %s takes no writes, and the driver never promotes. Promote it first."
                                        .formatted(host));
            }
            primaries.hear(report, node);
            primaries.succeed(connection, report, node);
            if (primaries.isDenied(report)) {
                throw Errors.refused("This account may not write " + primaries.catalogTable + " on " + host + ".");
            }
        });
        watch.lookNow();
        threads.ticker.sleep(HostWatch.TERM);
        return host.toString();
    }

    void close() {
        watch.remove(this);
        all.forEach(Host::close);
    }
}
