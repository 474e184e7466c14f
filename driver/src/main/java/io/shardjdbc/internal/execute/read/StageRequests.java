package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.redis.OffloadedRows;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.internal.session.Snapshots;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The queries by which a {@link Fetcher} got its rows, kept for nodes that no snapshot covers. There, two queries may have
 * seen different states, so they only serve to find the join keys, and the rows that count come from one that joins them.
 */
final class StageRequests {
    /** How often {@link #fetchAgainAtOnce} may meet new join keys before it does without any. */
    private static final int TRIES_WITH_KEYS = 20;

    private static final int MOST_PARAMETERS = 65_535;

    /** {@code feeds} are those whose keys narrowed the queries. */
    private record StageRequest(List<Fanout.PhysicalQuery> queries, List<Stage.Feed> feeds, long most) {}

    private final StatementRun run;
    private final Map<Stage, FetchedRows> fetched;
    private final Map<Stage, StageRequest> requests = new LinkedHashMap<>();
    private int triesWithKeys = TRIES_WITH_KEYS;

    StageRequests(StatementRun run, Map<Stage, FetchedRows> fetched) {
        this.run = run;
        this.fetched = fetched;
    }

    void note(Stage stage, List<Fanout.PhysicalQuery> queries, List<Stage.Feed> feeds, long most) {
        requests.put(stage, new StageRequest(queries, feeds, most));
    }

    void clear() {
        requests.clear();
    }

    boolean mayUseKeys() {
        return triesWithKeys > 0;
    }

    /** The nodes on which these queries, and one more on {@code next}, may have seen different states. */
    Set<Node> straddled(@Nullable Node next) {
        Set<Node> asked = new HashSet<>(next == null ? List.of() : List.of(next));
        Set<Node> straddled = new HashSet<>();
        requests.forEach((stage, request) -> {
            for (Fanout.PhysicalQuery query : request.queries) {
                if (stage.lock().isEmpty() && !asked.add(query.node()) && run.session.snapshots.isLive(query.node())) {
                    straddled.add(query.node());
                }
            }
        });
        return straddled;
    }

    /**
     * Replaces the rows that came from such nodes by those of one {@link JointQuery} on each. They may differ at will,
     * except that a join key for which nothing was fetched has the statement start again.
     */
    void fetchAgainAtOnce() throws SQLException {
        Set<Node> straddled = straddled(null);
        Map<Stage, FetchedRows> fresh = new LinkedHashMap<>();
        try {
            Map<Node, JointQuery> joints = new HashMap<>();
            for (Map.Entry<Stage, StageRequest> each : requests.entrySet()) {
                Map<Node, List<Fanout.PhysicalQuery>> byNode =
                        each.getValue().queries.stream().collect(Collectors.groupingBy(Fanout.PhysicalQuery::node));
                if (each.getKey().lock().isEmpty() && !Collections.disjoint(byNode.keySet(), straddled)) {
                    FetchedRows rows = new FetchedRows(Objects.requireNonNull(fetched.get(each.getKey())).types);
                    fresh.put(each.getKey(), rows);
                    byNode.forEach((node, queries) -> joints.computeIfAbsent(node, first -> new JointQuery())
                            .add(queries, rows));
                }
            }
            send(joints);
            for (Stage stage : List.copyOf(fresh.keySet())) {
                FetchedRows rows = OffloadedRows.loaded(run, stage, Objects.requireNonNull(fresh.remove(stage)));
                try (FetchedRows earlier = Objects.requireNonNull(fetched.put(stage, rows))) {
                    if (!mayReplace(stage, rows, earlier)) {
                        triesWithKeys--;
                        throw Snapshots.startAgain();
                    }
                }
            }
        } finally {
            for (FetchedRows unused : fresh.values()) {
                unused.close();
            }
        }
    }

    private void send(Map<Node, JointQuery> joints) throws SQLException {
        List<Fanout.PhysicalQuery> queries =
                joints.values().stream().map(JointQuery::query).toList();
        if (queries.stream().anyMatch(query -> query.sql().parameterCount() > MOST_PARAMETERS)) {
            if (triesWithKeys <= 0) {
                throw Errors.limit("This statement has too many parameters to be read in one state beside the"
                        + " transaction's own writes. Give it fewer, or use REPEATABLE READ.");
            }
            triesWithKeys = 0;
            throw Snapshots.startAgain();
        }
        boolean streams = fetched.values().stream().anyMatch(rows -> rows.rows.size() > NodeSender.FETCH_SIZE);
        Fanout.read(
                run,
                queries,
                false,
                streams,
                () -> true,
                (query, result) ->
                        Objects.requireNonNull(joints.get(query.node())).read(run, result));
    }

    private boolean mayReplace(Stage stage, FetchedRows rows, FetchedRows earlier) throws SQLException {
        for (int field : new StageQuery(run, stage).unionMayCut(rows.types)) {
            if (!earlier.hasOnlyValuesOf(rows, field)) {
                return false;
            }
        }
        for (StageRequest request : requests.values()) {
            for (Stage.Feed feed : request.feeds) {
                if (feed.from().equals(stage) && !rows.hasOnlyValuesOf(earlier, feed.field())) {
                    return false;
                }
            }
        }
        return rows.rows.size() <= Objects.requireNonNull(requests.get(stage)).most;
    }
}
