package io.shardjdbc.internal.deadlock;

import io.shardjdbc.internal.deadlock.WatchedSession.HeldConnection;
import io.shardjdbc.internal.dialect.transaction.LockWaitDialect;
import io.shardjdbc.internal.dialect.transaction.LockWaitDialect.LockWait;
import io.shardjdbc.internal.dialect.transaction.SessionError;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Ticker;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;

/**
 * Looks for cycles, and stops this process's victims. For the detector's thread.
 *
 * <p>The nodes are not seen at one instant. But a transaction keeps its locks until it ends, and cannot end while it
 * waits, so waits that form a cycle have all lasted. Where a list is read live, and so has passing waits in it too, the
 * cycle must be seen twice.
 */
final class DeadlockSearch {
    private static final Duration LOOK_PATIENCE = Duration.ofMillis(500);

    /** Other processes post just after the same look, and the next one is long in coming. */
    private static final Duration BETWEEN_READINGS = Duration.ofMillis(20);

    private static final int MORE_READINGS = 2;

    private final Nodes nodes;
    private final LockWaitDialect dialect;
    private final Map<Node, Lookout> lookouts = new ConcurrentHashMap<>();
    private Set<Suspect> accused = Set.of();
    private boolean anyWaited;
    private long lookedAt = System.nanoTime();
    private long lookNanos;

    DeadlockSearch(Nodes nodes, LockWaitDialect dialect) {
        this.nodes = nodes;
        this.dialect = dialect;
    }

    /** For any thread, as is {@link #isBlind}. */
    Lookout lookout(Node node) {
        return lookouts.computeIfAbsent(node, first -> new Lookout(first, dialect));
    }

    boolean isBlind() {
        return Each.any(lookouts.values(), Lookout::isBlind);
    }

    Duration sinceLook() {
        return Duration.ofNanos(System.nanoTime() - lookedAt);
    }

    Duration lastLookTook() {
        return Duration.ofNanos(lookNanos);
    }

    /** Returns whether any of the suspects is a victim, or will be if the next run agrees. */
    boolean run(List<Suspect> candidates) throws SQLException {
        Map<Node, List<LockWait>> waits = look(candidates);
        List<Suspect> suspects =
                candidates.stream().filter(Suspect::isUnchanged).toList();
        WaitSurvey survey = new WaitSurvey(waits, suspects);
        anyWaited = survey.anySuspectWaits();
        Set<Long> victims = victims(survey);
        Set<Suspect> accusedBefore = accused;
        accused = new HashSet<>();
        for (Suspect suspect : suspects) {
            boolean overdue = suspect.hasRunFor(DeadlockDetector.BOUND);
            if ((overdue ? survey.victims(true) : victims).contains(suspect.tag())) {
                accused.add(suspect);
                if (dialect.listsSeldom() || accusedBefore.contains(suspect)) {
                    stopVictim(suspect, survey);
                }
            } else if (overdue) {
                boundIfUnseen(suspect);
            }
        }
        return !accused.isEmpty();
    }

    /** A statement that is only slow troubles none but its own nodes. One that waits may be in a cycle through any. */
    private Map<Node, List<LockWait>> look(List<Suspect> suspects) throws SQLException {
        long began = System.nanoTime();
        Set<Node> wanted = new HashSet<>(anyWaited ? nodes.all() : List.of());
        suspects.forEach(suspect -> suspect.connections().forEach(held -> wanted.add(held.node())));
        Map<Node, CompletableFuture<List<LockWait>>> looks = new HashMap<>();
        wanted.forEach(node -> looks.computeIfAbsent(node, any -> lookout(node).look(nodes.workers())));
        Deadline patience = Ticker.SYSTEM.after(LOOK_PATIENCE);
        Map<Node, List<LockWait>> waits = new HashMap<>();
        try {
            for (Map.Entry<Node, CompletableFuture<List<LockWait>>> look : looks.entrySet()) {
                if (patience.await(look.getValue())) {
                    waits.put(look.getKey(), look.getValue().join());
                }
            }
        } catch (ExecutionException e) {
            throw new SQLException(e.getCause());
        } finally {
            lookedAt = System.nanoTime();
            lookNanos = lookedAt - began;
        }
        return waits;
    }

    private Set<Long> victims(WaitSurvey survey) {
        if (!survey.needsNotices()) {
            return survey.victims(false);
        }
        survey.postNotices(lookouts);
        for (int more = dialect.listsSeldom() ? MORE_READINGS : 0; ; more--) {
            survey.readNotices(lookouts);
            Set<Long> victims = survey.victims(false);
            if (!victims.isEmpty() || more == 0 || !Ticker.SYSTEM.sleep(BETWEEN_READINGS)) {
                return victims;
            }
        }
    }

    private void stopVictim(Suspect victim, WaitSurvey survey) throws SQLException {
        for (HeldConnection held : victim.connections()) {
            if (survey.isWaiting(held)) {
                SQLException why = deadlock("the transaction waited for a lock on node " + held.node()
                        + " while another waited for one of its own.");
                held.activity().stop(held.running(), why, () -> endWait(victim, held));
            }
        }
    }

    /** A wait that nothing can end, as on an H2 server, ends when the rival does. So the rival is let through. */
    private void endWait(Suspect victim, HeldConnection waiting) {
        if (dialect.stopsWaits()) {
            lookout(waiting.node()).stop(waiting.serverId());
        } else if (!waiting.activity().wake()) {
            victim.connections().stream()
                    .filter(held -> held.running() == null && held.preparedAs() == null)
                    .forEach(held -> lookout(held.node()).stop(held.serverId()));
        }
    }

    /** For when no connection is to be had, or someone else reads MySQL's list so often that it is never renewed. */
    private void boundIfUnseen(Suspect suspect) throws SQLException {
        boolean unseen = suspect.connections().stream()
                .anyMatch(held -> lookout(held.node()).hasSeenNothingFor(DeadlockDetector.BOUND));
        for (HeldConnection held : suspect.connections()) {
            if (unseen && held.needsBound() && Suspect.hasRunFor(held, DeadlockDetector.BOUND)) {
                SQLException why = deadlock("the transaction waited too long on node " + held.node()
                        + " while it held locks on another, and the nodes' lock waits could not be read.");
                held.activity()
                        .stop(held.running(), why, () -> suspect.session().abandon(why));
            }
        }
    }

    private SQLException deadlock(String cause) {
        return SessionError.DEADLOCK.on(
                nodes.dialect(), "Deadlock across nodes: " + cause + " It was rolled back; try it again.");
    }

    /** Gives back the connections. Returns false if one is still in use. */
    boolean rest() {
        anyWaited = false;
        accused = Set.of();
        return lookouts.values().stream().filter(lookout -> !lookout.rest()).count() == 0;
    }
}
