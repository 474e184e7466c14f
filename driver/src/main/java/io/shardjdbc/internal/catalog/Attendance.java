package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.transaction.PresenceDialect.Seat;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Periodic;
import io.shardjdbc.internal.node.Pool;
import io.shardjdbc.internal.node.Presence;
import io.shardjdbc.internal.node.Presences;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A process's side of each {@link RollCall}: it gives every connection a presence, polls the default node, and answers
 * the calls that it finds there. Thread-safe.
 */
final class Attendance implements Presences.Admission {
    private static final Logger LOG = LoggerFactory.getLogger(Attendance.class);
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration HURRIED_POLL = Duration.ofMillis(20);
    /** Longer than a caller waits. One that died leaves its call, and each new connection would add a lock for it. */
    private static final Duration HEEDED = Duration.ofMinutes(5);

    private static final int SILENCE_MILLIS = 15_000;

    private final Layout layout;
    private final VersionLease lease;
    private final Epochs epochs;
    private final ReshardFollower follower;
    private final Periodic polling;
    private final Map<String, Boolean> mayWrite = new ConcurrentHashMap<>();

    /** The connection that holds the answers, while there are calls. */
    private final AtomicReference<@Nullable Link> answering = new AtomicReference<>();

    // Only the poll uses these three.
    private final Map<String, Deadline> heededUntil = new HashMap<>();

    private final Set<ChangeNotice> answered = new HashSet<>();
    private final Set<String> held = new HashSet<>();

    Attendance(Layout layout, VersionLease lease, Epochs epochs, ReshardFollower follower) {
        this.follower = follower;
        this.layout = layout;
        this.lease = lease;
        this.epochs = epochs;
        this.polling = layout.nodes().every(POLL, this::poll);
    }

    void start() {
        layout.nodes().known().forEach(node -> node.admitWith(this));
        polling.start();
    }

    void stop() {
        polling.stop();
        hangUp(Link::abort);
    }

    /** Holds no id of the cluster, since a connection may be older than its founding. */
    @Override
    public String place(Pool.Server server) {
        String logical = server.schema() + " " + layout.catalogTable();
        return "shard:" + MadeUpNames.digest(server.database()) + MadeUpNames.digest(server.database() + logical) + ":";
    }

    @Override
    public void catchUp(Pool.Server server, Connection connection) throws SQLException {
        epochs.sight(RecordStore.epochs(layout, server, connection));
    }

    /** What this process says of its connections to the node. It must have read the records since the call was made. */
    Map<Seat, ChangeNotice.Word> answer(ChangeNotice call, Node node) throws SQLException {
        Map<Seat, ChangeNotice.Word> words = new HashMap<>();
        ChangeNotice.Word objection = call.isOfReshard() ? follower.objection(lease.last().records) : null;
        for (Presence presence : objectsTo(call) ? List.<Presence>of() : node.presences()) {
            Presence.TableUser sending = presence.sending();
            boolean busy = call.awaitsStatements() && sending != null && epochs.outdate(sending, call.tables());
            words.put(
                    presence.seat(),
                    objection != null ? objection : busy ? ChangeNotice.Word.BUSY : ChangeNotice.Word.CLEAR);
        }
        return words;
    }

    private boolean objectsTo(ChangeNotice call) throws SQLException {
        CacheOptions asked = CacheOptions.of(call.fields());
        return Each.any(call.tables(), name -> {
            TableLayout table = layout.of(name);
            return !CacheOptions.of(table.config()).cover(asked)
                    && LayoutRecord.differing(table, lease.last().records) == null
                    && Each.computeIfAbsent(mayWrite, name, unknown -> TableLoader.mayWrite(layout, table.model()));
        });
    }

    private void poll() {
        while (look() && layout.nodes().ticker().sleep(HURRIED_POLL)) {
            LOG.trace("A reshard waits for a statement of this process");
        }
    }

    /** Returns whether a reshard's fence waits for this process, and with it every statement on those tables. */
    private boolean look() {
        lease.renewQuietly(false);
        follower.heed(lease.last().records);
        List<ChangeNotice> calls = lease.isUnreachable() ? List.of() : heeded(lease.calls());
        try {
            if (!calls.containsAll(answered)) {
                withdraw();
            }
            return !calls.isEmpty() && answer(calls);
        } catch (SQLException e) {
            LOG.debug("Could not answer a change of the catalog; trying again", e);
            forget(Link::discard);
            return false;
        }
    }

    private List<ChangeNotice> heeded(List<ChangeNotice> calls) {
        heededUntil.keySet().retainAll(calls.stream().map(ChangeNotice::id).toList());
        return calls.stream()
                .filter(call -> !heededUntil
                        .computeIfAbsent(
                                call.id(), id -> layout.nodes().ticker().after(HEEDED))
                        .hasPassed())
                .toList();
    }

    private boolean answer(List<ChangeNotice> calls) throws SQLException {
        Link link = answering.get();
        if (link == null) {
            link = layout.defaultNode().helpers().borrowExtra(Cancellation.NEVER);
            answering.set(link);
            link.configurePlain();
            link.setNetworkTimeout(SILENCE_MILLIS);
        } else if (!link.connection().isValid(SILENCE_MILLIS / 1000)) {
            throw new SQLException("The connection was lost, and the answers with it.", "08006");
        }
        answered.addAll(calls);
        List<String> locks = new ArrayList<>();
        boolean awaited = false;
        for (ChangeNotice call : calls) {
            for (Node node : layout.nodes().known()) {
                Map<Seat, ChangeNotice.Word> words = answer(call, node);
                words.forEach((seat, word) -> locks.add(call.lock(word, node, seat)));
                awaited |= call.isOfReshard() && words.containsValue(ChangeNotice.Word.BUSY);
            }
        }
        locks.removeAll(held);
        held.addAll(layout.ddl().tryLockEach(link.connection(), locks));
        return awaited;
    }

    /** Keeps the connection alive, since it may be an application's. */
    private void withdraw() throws SQLException {
        Link link = answering.get();
        if (link != null) {
            for (String lock : held) {
                layout.ddl().unlock(link.connection(), lock);
            }
        }
        forget(Link::release);
    }

    private void forget(Consumer<Link> how) {
        answered.clear();
        held.clear();
        hangUp(how);
    }

    private void hangUp(Consumer<Link> how) {
        Link link = answering.getAndSet(null);
        if (link != null) {
            how.accept(link);
        }
    }
}
