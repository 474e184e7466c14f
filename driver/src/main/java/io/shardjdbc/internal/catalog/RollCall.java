package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.dialect.transaction.PresenceDialect;
import io.shardjdbc.internal.dialect.transaction.PresenceDialect.Seat;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.node.Pool;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes sure that no process goes on using some tables as it knew them. For one thread and one use.
 *
 * <p>It raises the tables' epochs on each of their nodes, and then lists the presences there. A connection that opens
 * later reads the new epoch before its first statement. One that is listed must be vouched for by its process, or be
 * gone. Since every statement looks at the epochs that its process knows just before it is sent, none that was planned
 * earlier can then reach a node. The timers here decide only when to end a connection, or to give up.
 */
final class RollCall {
    private static final Logger LOG = LoggerFactory.getLogger(RollCall.class);
    private static final Duration POLL = Duration.ofMillis(25);

    /** How long a connection may go without a word from its process, or without work on the server. */
    private static final Duration ANSWER = Duration.ofSeconds(3);

    /** How much longer one that cannot be ended is given. */
    private static final Duration LAST_CHANCE = Duration.ofSeconds(2);

    /** How long a call that ends nobody's connection waits. */
    private static final Duration CONSENT = Duration.ofMillis(1500);

    /** How long one that has been ended under a reshard's fence is given to go. */
    private static final Duration ENDING = Duration.ofMillis(150);

    private static final Duration REPLICATION = Duration.ofSeconds(30);

    /** A node's primary, or else one of its replicas. */
    private record Site(Node node, @Nullable Pool replica) {
        Pool pool() {
            return replica == null ? node.helpers() : replica;
        }

        <T> T ask(SqlFunction<Connection, T> question) throws SQLException {
            return replica == null
                    ? node.withControlRetrying(question)
                    : replica.borrowExtra(Cancellation.NEVER).useOnce(question);
        }
    }

    private record Awaited(Site site, Seat seat) {}

    private final Catalog catalog;
    private final Layout layout;
    private final ChangeNotice call;
    private final PresenceDialect dialect;
    private final List<Site> sites = new ArrayList<>();

    /** Each connection that has not been vouched for, and when it is to be ended. */
    private final Map<Awaited, Deadline> awaited = new HashMap<>();

    /** Every connection that it has found, and whether it has had to end one. */
    private final Set<Awaited> listed = new HashSet<>();

    private boolean endedAny;

    private final List<BriefFence.Objection> objections = new ArrayList<>();

    RollCall(Catalog catalog, ChangeNotice call) throws SQLException {
        this.catalog = catalog;
        this.layout = catalog.layout();
        this.call = call;
        this.dialect = PresenceDialect.of(layout.dialect());
        // The rows may be where they are recorded, or where this configuration is about to put them.
        Records records = catalog.committedRecords();
        Set<String> nodes = new HashSet<>(Set.of(layout.defaultNode().name()));
        for (String table : call.tables()) {
            layout.of(table).nodes().forEach(node -> nodes.add(node.name()));
            nodes.addAll(records.content(RecordKind.TABLE, table).all("node"));
        }
        ReshardNote note = call.isOfReshard() ? ReshardNote.in(records) : null;
        nodes.addAll(note == null ? List.of() : note.nodes());
        layout.nodes().known().stream()
                .filter(node -> nodes.contains(node.name()))
                .forEach(node -> sites.add(new Site(node, null)));
    }

    /** @param onReplicas whether the change would make a read under the old epoch wrong */
    RollCall raiseEpochs(boolean onReplicas) throws SQLException {
        return raiseEpochs(onReplicas, layout.nodes().ticker().after(REPLICATION));
    }

    /** @param replicated when to give up on a replica */
    RollCall raiseEpochs(boolean onReplicas, Deadline replicated) throws SQLException {
        Databases committed = Databases.committed(layout);
        for (String table : call.tables()) {
            committed.store().raiseEpoch(table, 1, 1);
        }
        Map<String, Long> epochs = new TreeMap<>(catalog.committedRecords().epochs());
        epochs.keySet().retainAll(call.tables());
        for (Site site : List.copyOf(sites)) {
            if (site.node() != layout.defaultNode()) {
                site.ask(connection -> copy(epochs, site.node(), connection));
            }
            for (Pool replica : onReplicas ? site.node().replicaPools() : List.<Pool>of()) {
                sites.add(awaitEpochs(new Site(site.node(), replica), epochs, replicated));
            }
        }
        return this;
    }

    private boolean copy(Map<String, Long> epochs, Node node, Connection connection) throws SQLException {
        RecordStore store = new RecordStore(Databases.on(layout, node, connection), node);
        for (Map.Entry<String, Long> epoch : epochs.entrySet()) {
            store.raiseEpoch(epoch.getKey(), 0, epoch.getValue());
        }
        return true;
    }

    private Site awaitEpochs(Site replica, Map<String, Long> epochs, Deadline deadline) throws SQLException {
        while (true) {
            Map<String, Long> there = epochsOn(replica);
            if (epochs.entrySet().stream()
                    .allMatch(epoch -> there.getOrDefault(epoch.getKey(), 0L) >= epoch.getValue())) {
                return replica;
            }
            if (!deadline.pause(POLL)) {
                throw unfit(replica, "does not follow its primary");
            }
        }
    }

    /** One that is down for us may still be serving another process. */
    private Map<String, Long> epochsOn(Site replica) throws SQLException {
        try {
            return replica.ask(c -> RecordStore.epochs(layout, replica.pool().server(), c));
        } catch (SQLException e) {
            throw Connecting.isUnreachable(e) ? unfit(replica, "cannot be reached") : e;
        }
    }

    private SQLException unfit(Site replica, String fault) {
        return Errors.refused("Cannot change %s while %s %s. Repair it, or take it out of every configuration."
                .formatted(String.join(", ", call.tables()), replica.pool(), fault));
    }

    /**
     * Returns once every connection is vouched for or gone, and ends those that are in the way.
     *
     * @param changer a statement that waits for the changer's own transaction is cancelled
     * @param pause waits between two looks, or throws to give up
     */
    void enforce(NodeAccess changer, SqlAction pause) throws SQLException {
        await(() -> {
            for (Awaited connection : List.copyOf(awaited.keySet())) {
                press(connection, changer);
            }
            pause.run();
            return true;
        });
    }

    /** As {@link #enforce}, but leaves the connections that are at work on an earlier statement, and returns them. */
    Set<?> findBusy(NodeAccess changer, SqlAction pause) throws SQLException {
        await(() -> {
            List<Awaited> silent = new ArrayList<>(awaited.keySet());
            silent.removeAll(said(ChangeNotice.Word.BUSY, silent));
            for (Awaited connection : silent) {
                press(connection, changer);
            }
            if (!silent.isEmpty()) {
                pause.run();
            }
            return !silent.isEmpty();
        });
        return Set.copyOf(awaited.keySet());
    }

    /** Whether every connection is soon vouched for. Ends none. */
    boolean hasConsent() throws SQLException {
        Deadline deadline = layout.nodes().ticker().after(CONSENT);
        return await(() -> deadline.pause(POLL));
    }

    /**
     * For a reshard's call, where a connection whose process objects counts as vouched for. A process that is cut off from
     * the default node replaces the connections that the earlier call has ended, so in that case the silent newcomers are
     * ended at the deadline.
     */
    boolean hasConsent(Deadline deadline, RollCall earlier) throws SQLException {
        Deadline last = earlier.endedAny ? deadline.plus(ENDING) : deadline;
        return await(() -> {
            for (Awaited each : earlier.endedAny && deadline.hasPassed() ? awaited.keySet() : Set.<Awaited>of()) {
                if (!earlier.listed.contains(each)
                        && said(ChangeNotice.Word.BUSY, List.of(each)).isEmpty()) {
                    end(each);
                }
            }
            return last.pause(POLL);
        });
    }

    /** False if this account may not. */
    private boolean end(Awaited connection) throws SQLException {
        Site site = connection.site();
        endedAny = true;
        return site.ask(c -> !taken(site, c).contains(connection.seat()) || dialect.end(c, connection.seat()));
    }

    List<BriefFence.Objection> objections() {
        return objections;
    }

    private boolean await(SqlSupplier<Boolean> goesOn) throws SQLException {
        Deadline answerBy = layout.nodes().ticker().after(ANSWER);
        for (Site site : sites) {
            Set<Seat> seats = site.ask(connection -> taken(site, connection));
            Map<Seat, ChangeNotice.Word> own = catalog.attendance().answer(call, site.node());
            seats.stream()
                    .filter(seat -> own.get(seat) != ChangeNotice.Word.CLEAR)
                    .forEach(seat -> awaited.put(new Awaited(site, seat), answerBy));
        }
        listed.addAll(awaited.keySet());
        if (awaited.isEmpty()) {
            return true;
        }
        RecordStore store = Databases.committed(layout).store();
        store.insert(RecordKind.CALL, call.id(), call.fields());
        try {
            awaited.replaceAll((connection, early) -> layout.nodes().ticker().after(ANSWER));
            while (!strikeOff()) {
                if (!goesOn.get()) {
                    return false;
                }
            }
            return true;
        } finally {
            SqlAction.attempt(() -> store.remove(RecordKind.CALL, call.id()), LOG, "Could not remove a call");
        }
    }

    /** Forgets the connections that are vouched for or gone. True if none is left. */
    private boolean strikeOff() throws SQLException {
        awaited.keySet().removeAll(said(ChangeNotice.Word.CLEAR, awaited.keySet()));
        for (ChangeNotice.Word word : ChangeNotice.Word.values()) {
            if (call.isOfReshard() && !word.objection.isEmpty() && !awaited.isEmpty()) {
                for (Awaited each : said(word, awaited.keySet())) {
                    objections.add(new BriefFence.Objection(
                            each.site().node(), each.seat().connection(), word.objection));
                    awaited.remove(each);
                }
            }
        }
        for (Site site : awaited.keySet().stream().map(Awaited::site).distinct().toList()) {
            Set<Seat> seats = site.ask(connection -> taken(site, connection));
            awaited.keySet().removeIf(each -> each.site().equals(site) && !seats.contains(each.seat()));
        }
        return awaited.isEmpty();
    }

    private Set<Awaited> said(ChangeNotice.Word word, Collection<Awaited> connections) throws SQLException {
        Map<String, List<Awaited>> byLock = connections.stream()
                .collect(Collectors.groupingBy(
                        each -> call.lock(word, each.site().node(), each.seat())));
        byLock.keySet()
                .retainAll(Set.copyOf(layout.defaultNode()
                        .withControlRetrying(c -> layout.ddl().locked(c, List.copyOf(byLock.keySet())))));
        return byLock.values().stream().flatMap(List::stream).collect(Collectors.toSet());
    }

    /** A statement that is at work is waited for, as one database would. Anything else is ended when its time is up. */
    private void press(Awaited connection, NodeAccess changer) throws SQLException {
        Site site = connection.site();
        Seat seat = connection.seat();
        Deadline deadline = Objects.requireNonNull(awaited.get(connection));
        if (!deadline.plus(ANSWER.dividedBy(-2)).hasPassed()) {
            return;
        }
        if (!said(ChangeNotice.Word.BUSY, List.of(connection)).isEmpty() && !site.ask(c -> dialect.isIdle(c, seat))) {
            awaited.put(connection, layout.nodes().ticker().after(ANSWER));
            if (changer.inTransaction() && site.replica() == null) {
                changer.on(site.node(), c -> {
                    dialect.cancelIfBlocked(c, seat);
                    return true;
                });
            }
        } else if (deadline.hasPassed()
                && said(ChangeNotice.Word.CLEAR, List.of(connection)).isEmpty()) {
            if (end(connection)) {
                LOG.warn(
                        "Ending connection {} to {}, which held up a change to {}",
                        seat.connection(),
                        site.pool(),
                        call.tables());
                awaited.put(connection, layout.nodes().ticker().after(ANSWER));
            } else if (deadline.plus(LAST_CHANCE).hasPassed()) {
                throw Errors.refused(
                        ("Cannot change %s: the process behind connection %s to %s does not answer, and this"
                                        + " account may not end that connection. Stop the process, or have an administrator end it.")
                                .formatted(String.join(", ", call.tables()), seat.connection(), site.pool()));
            }
        }
    }

    private Set<Seat> taken(Site site, Connection connection) throws SQLException {
        return dialect.taken(connection, catalog.attendance().place(site.pool().server()));
    }
}
