package io.shardjdbc.internal.deadlock;

import io.shardjdbc.internal.deadlock.WaitGraph.Edge;
import io.shardjdbc.internal.deadlock.WatchedSession.HeldConnection;
import io.shardjdbc.internal.dialect.transaction.LockWaitDialect.LockWait;
import io.shardjdbc.internal.dialect.transaction.LockWaitDialect.Party;
import io.shardjdbc.internal.node.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** One look at the nodes' waits, and which of the transactions in them are known to belong together. */
final class WaitSurvey {
    private record Vertex(Node node, Party party) {}

    private record Address(Node node, String connection) {
        static Address of(HeldConnection held) {
            return new Address(
                    held.node(), Objects.requireNonNullElse(held.preparedAs(), Long.toString(held.serverId())));
        }
    }

    private final List<Edge<Vertex>> edges = new ArrayList<>();
    private final Map<Vertex, Long> tags = new HashMap<>();
    private final Map<Node, Map<Party, Long>> own = new HashMap<>();
    private final Map<Node, Set<Party>> strangers = new HashMap<>();
    private final Set<Address> waiting = new HashSet<>();
    private final Map<Address, Long> ownTags = new HashMap<>();

    /** @param suspects unchanged from before the look until after it */
    WaitSurvey(Map<Node, List<LockWait>> waits, List<Suspect> suspects) {
        suspects.forEach(
                suspect -> suspect.connections().forEach(held -> ownTags.put(Address.of(held), suspect.tag())));
        waits.forEach((node, listed) -> {
            for (LockWait wait : listed) {
                waiting.add(new Address(node, wait.waiter().connection()));
                edges.add(new Edge<>(
                        vertex(node, wait.waiter()),
                        wait.blockers().stream()
                                .map(party -> vertex(node, party))
                                .toList()));
            }
        });
    }

    private Vertex vertex(Node node, Party party) {
        Vertex vertex = new Vertex(node, party);
        Long tag = ownTags.get(new Address(node, party.connection()));
        if (tag == null) {
            strangers.computeIfAbsent(node, any -> new HashSet<>()).add(party);
        } else {
            tags.put(vertex, tag);
            own.computeIfAbsent(node, any -> new HashMap<>()).put(party, tag);
        }
        return vertex;
    }

    boolean isWaiting(HeldConnection held) {
        return waiting.contains(Address.of(held));
    }

    boolean anySuspectWaits() {
        return waiting.stream().anyMatch(ownTags::containsKey);
    }

    /** Whether a cycle may pass through both this process and another. */
    boolean needsNotices() {
        return anySuspectWaits() && !ownTags.keySet().containsAll(waiting);
    }

    void postNotices(Map<Node, Lookout> lookouts) {
        lookouts.forEach((node, lookout) -> lookout.post(own.getOrDefault(node, Map.of())));
    }

    void readNotices(Map<Node, Lookout> lookouts) {
        strangers.forEach((node, parties) -> Objects.requireNonNull(lookouts.get(node))
                .notices(parties)
                .forEach((party, tag) -> tags.put(new Vertex(node, party), tag)));
    }

    /** The tags of the victims in all processes. */
    Set<Long> victims(boolean guess) {
        return new WaitGraph<>(edges, tags, guess).victims();
    }
}
