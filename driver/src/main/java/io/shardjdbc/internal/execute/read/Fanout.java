package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.TransactionClock;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Parallel;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Turns a query per shard into as few as it can per node, and runs the nodes at once. */
public final class Fanout {
    private static final int MOST_BRANCHES = 128;
    private static final int MOST_PARAMETERS = 30_000;
    private static final int MOST_CHARACTERS = 1 << 20;

    /** A longer statement goes to one node at a time, since each node's driver makes its own copies of it. */
    private static final int LONGEST_SENT_AT_ONCE = 500_000;

    /** One physical query, with the first of the placements that it reads. */
    public record PhysicalQuery(Placement first, Sql sql) {
        public Node node() {
            return first.node;
        }
    }

    private Fanout() {}

    /**
     * Joins the shards of each node by UNION ALL. The placements are in the order of their nodes.
     *
     * @param apart keeps each in its own query, since a union loses locks and padding, and can cut values
     * @param unionTail what follows a union of several
     */
    static List<PhysicalQuery> queries(
            List<Placement> placements, SqlFunction<Placement, Sql> branch, boolean apart, Sql unionTail)
            throws SQLException {
        List<PhysicalQuery> queries = new ArrayList<>();
        List<Sql> branches = new ArrayList<>();
        int parameters = 0;
        int characters = 0;
        for (int i = 0; i < placements.size(); i++) {
            Sql sql = branch.apply(placements.get(i));
            branches.add(sql);
            parameters += sql.parameterCount();
            characters += sql.length();
            boolean last =
                    i + 1 == placements.size() || !placements.get(i + 1).node.equals(placements.get(i).node);
            if (last
                    || apart
                    || branches.size() == MOST_BRANCHES
                    || parameters + sql.parameterCount() > MOST_PARAMETERS
                    || characters > MOST_CHARACTERS) {
                queries.add(new PhysicalQuery(
                        placements.get(i + 1 - branches.size()),
                        branches.size() == 1 ? sql : union(branches).add(unionTail)));
                branches.clear();
                parameters = 0;
                characters = 0;
            }
        }
        return queries;
    }

    private static Sql union(List<Sql> branches) {
        Sql union = new Sql(branches.size() * (branches.get(0).length() + 32));
        for (int i = 0; i < branches.size(); i++) {
            union.separate(i, " UNION ALL ").add("(").add(branches.get(i)).add(")");
        }
        return union;
    }

    /** Whether a node that the statement's snapshot does not cover would get a second query. Adds to {@code asked}. */
    static boolean straddle(StatementRun run, List<PhysicalQuery> queries, Set<Node> asked) {
        return queries.stream()
                .anyMatch(query -> !asked.add(query.node()) && run.session.snapshots.isLive(query.node()));
    }

    /** Takes the rows of one query. Those of different nodes are read at once. */
    interface ResultReader {
        void read(PhysicalQuery query, ResultSet rows) throws SQLException;
    }

    /** Runs queries of the driver's own that take no locks and give few rows. */
    static void read(StatementRun run, List<PhysicalQuery> queries, ResultReader reader) throws SQLException {
        read(run, queries, false, false, () -> true, reader);
    }

    /** Runs queries of the driver's own, each only if more rows are still {@code wanted} when its turn comes. */
    static void read(
            StatementRun run,
            List<PhysicalQuery> queries,
            boolean locks,
            boolean streams,
            BooleanSupplier wanted,
            ResultReader reader)
            throws SQLException {
        read(run, queries, locks, streams, false, wanted, reader);
    }

    /** {@code alone} says that the statement reads no other rows. */
    static void read(
            StatementRun run,
            List<PhysicalQuery> queries,
            boolean locks,
            boolean streams,
            boolean alone,
            BooleanSupplier wanted,
            ResultReader reader)
            throws SQLException {
        Access access = locks ? Access.LOCK : NodeChoice.reading(run);
        NodeChoice.expect(run, Each.map(queries, PhysicalQuery::node), access, alone);
        Map<Node, Lease> leases = new HashMap<>();
        try {
            for (PhysicalQuery query : queries) {
                if (!leases.containsKey(query.node())) {
                    leases.put(query.node(), NodeChoice.expected(run, query.node(), access));
                }
            }
            List<PhysicalQuery> ordered = new ArrayList<>(queries);
            if (!locks) {
                // The first runs on this thread, and so starts soonest.
                ordered.sort(Comparator.comparingInt(query -> -query.sql().length()));
            }
            run(run, ordered, PhysicalQuery::node, locks, query -> {
                if (wanted.getAsBoolean()) {
                    NodeSender.query(
                            run, Objects.requireNonNull(leases.get(query.node())), query.sql(), streams, rows -> {
                                reader.read(query, rows);
                                return true;
                            });
                }
            });
        } finally {
            leases.values().forEach(Lease::close);
        }
    }

    /** Each node's items go in turn. With {@code inTurn} so do the nodes, so that locks are taken in one order. */
    static <T> void run(StatementRun run, List<T> items, Function<T, Node> node, boolean inTurn, SqlConsumer<T> step)
            throws SQLException {
        boolean oneLane = inTurn || run.tokens.sql().length() > LONGEST_SENT_AT_ONCE;
        Map<Object, List<T>> lanes = new LinkedHashMap<>();
        items.forEach(item -> lanes.computeIfAbsent(oneLane ? "" : node.apply(item), key -> new ArrayList<>())
                .add(item));
        if (lanes.size() > 1) {
            TransactionClock.beforeThreads(run);
        }
        new Parallel(run.cluster.nodes().workers()).all(List.copyOf(lanes.values()), lane -> {
            for (T item : lane) {
                step.accept(item);
            }
        });
    }
}
