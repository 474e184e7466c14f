package io.shardjdbc.internal.deadlock;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Who waits for whom on all nodes, and whom to roll back. The vertices are the servers' own transactions. Those with the
 * same tag are parts of one, and a higher tag is a younger transaction.
 *
 * <p>A cycle counts only if it enters some transaction by one part and leaves it by another, since a server finds the
 * others itself. The victim is the youngest such transaction, so every process that sees the cycle picks the same one.
 * One that merely stands in a queue on the way is never picked: the cycle would close again without it.
 */
final class WaitGraph<V> {
    /** At least one of the blockers is in the waiter's way. */
    record Edge<V>(V waiter, List<V> blockers) {}

    private final Map<V, Long> tags;
    private final Map<Long, List<V>> parts = new TreeMap<>();
    private final Map<V, List<V>> blockers = new HashMap<>();

    /** @param guess whether to follow a wait to all that may be blocking it, though some of those are free to go on */
    WaitGraph(List<Edge<V>> edges, Map<V, Long> tags, boolean guess) {
        this.tags = tags;
        tags.forEach((part, tag) ->
                parts.computeIfAbsent(tag, any -> new ArrayList<>()).add(part));
        for (Edge<V> edge : guess ? edges : hopeless(edges)) {
            blockers.computeIfAbsent(edge.waiter(), any -> new ArrayList<>()).addAll(edge.blockers());
        }
    }

    /** The waits that cannot end, whichever of their blockers is the true one. */
    private List<Edge<V>> hopeless(List<Edge<V>> edges) {
        List<Edge<V>> left = new ArrayList<>(edges);
        Set<Object> waiting = new HashSet<>();
        do {
            waiting.clear();
            left.forEach(edge -> waiting.add(whole(edge.waiter())));
        } while (left.removeIf(
                edge -> !edge.blockers().stream().map(this::whole).allMatch(waiting::contains)));
        return left;
    }

    private Object whole(V part) {
        Long tag = tags.get(part);
        return tag != null ? tag : part;
    }

    /** The victims' tags. From the oldest on, each transaction is spared unless it closes a cycle with those spared. */
    Set<Long> victims() {
        Set<Long> spared = new HashSet<>();
        Set<Long> victims = new HashSet<>();
        parts.forEach((tag, own) -> {
            boolean closes =
                    own.size() > 1 && own.stream().anyMatch(part -> reachesSibling(part, own, spared, victims));
            (closes ? victims : spared).add(tag);
        });
        return victims;
    }

    private boolean reachesSibling(V start, List<V> own, Set<Long> spared, Set<Long> victims) {
        Set<V> seen = new HashSet<>(Set.of(start));
        Deque<V> next = new ArrayDeque<>(blockers.getOrDefault(start, List.of()));
        for (V part = next.poll(); part != null; part = next.poll()) {
            Long tag = tags.get(part);
            if (!seen.add(part) || victims.contains(tag)) {
                continue;
            }
            if (own.contains(part)) {
                return true;
            }
            next.addAll(blockers.getOrDefault(part, List.of()));
            if (spared.contains(tag)) {
                next.addAll(parts.getOrDefault(tag, List.of()));
            }
        }
        return false;
    }
}
