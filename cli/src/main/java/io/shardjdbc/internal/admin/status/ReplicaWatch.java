package io.shardjdbc.internal.admin.status;

import io.shardjdbc.internal.admin.status.Status.ReplicaState;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Replicas;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Measures the replicas' lag, which is how long they take to reach a position that their primary had. One look cannot
 * tell that, so they are watched until it stops growing.
 */
final class ReplicaWatch {
    private static final Duration PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST = Duration.ofSeconds(2);

    private final Map<Node, List<ReplicaState>> seen = new HashMap<>();

    ReplicaWatch(Nodes nodes) {
        List<Node> watched = new ArrayList<>(nodes.all());
        watched.removeIf(this::hasSettled);
        Deadline end = nodes.ticker().after(LONGEST);
        while (!watched.isEmpty() && end.pause(PAUSE)) {

            watched.removeIf(this::hasSettled);
        }
    }

    List<ReplicaState> of(Node node) {
        return seen.getOrDefault(node, List.of());
    }

    /** Takes another look. */
    private boolean hasSettled(Node node) {
        List<ReplicaState> before = of(node);
        List<ReplicaState> now = new ArrayList<>();
        for (Replicas.Health replica : node.replicas().status()) {
            Duration lag = replica.lag();
            Long millis = lag == null || !replica.answers() ? null : lag.toMillis();
            Long earlier = before.isEmpty() ? null : before.get(now.size()).lagMillis();
            boolean growing = millis != null && (earlier == null || millis > earlier);
            now.add(new ReplicaState(replica.name(), replica.answers(), millis, growing));
        }
        seen.put(node, now);
        return now.stream().noneMatch(ReplicaState::stillBehind);
    }
}
