package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.RequestedKeys;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes that are sent as one JDBC batch per node and text. Those of one text keep their order. */
public final class SqlBatches {
    /** The position of a write whose count and keys nobody sees: the driver's own, or one to a further copy. */
    static final int UNSEEN = -1;

    public record NodeText(Node node, String sql) {}

    /** The entries of one batch, and for each the position at which it was added. */
    public record Group(NodeText target, List<Binding[]> entries, List<Integer> positions) {}

    private final StatementRun run;
    private final Map<NodeText, Group> groups = new LinkedHashMap<>();

    /** Whether they go to index tables, which no reader compares with the rows. */
    private boolean toEntries;

    public SqlBatches(StatementRun run) {
        this.run = run;
    }

    static SqlBatches ofEntries(StatementRun run) {
        SqlBatches batches = new SqlBatches(run);
        batches.toEntries = true;
        return batches;
    }

    void add(Node node, Sql sql) {
        add(node, sql.text(), sql.bindings(), UNSEEN);
    }

    public void add(Node node, String sql, Binding[] bindings, int position) {
        Group group = group(node, sql);
        group.entries().add(bindings);
        group.positions().add(position);
    }

    Group group(Node node, String sql) {
        return groups.computeIfAbsent(
                new NodeText(node, sql), target -> new Group(target, new ArrayList<>(), new ArrayList<>()));
    }

    /** In the order of their nodes. */
    public List<Group> groups() {
        return groups.values().stream()
                .sorted(Comparator.comparingInt(group -> group.target().node().index()))
                .toList();
    }

    /** Sends the driver's own writes, which to the application are part of one statement and no batch. False if one of them found no row. */
    boolean send() throws SQLException {
        boolean found = true;
        for (Group group : groups()) {
            Node node = group.target().node();
            try (Lease lease =
                    toEntries ? run.session.lease(node, Access.WRITE, TableBits.NONE) : NodeChoice.take(run, node)) {
                String sql = group.target().sql();
                List<Binding[]> entries = group.entries();
                long[] counts = entries.size() == 1
                        ? new long[] {NodeSender.update(run, lease, sql, entries.get(0))}
                        : NodeSender.batch(run, lease, sql, entries, RequestedKeys.NONE, false)
                                .batchCounts();
                found &= Arrays.stream(counts).allMatch(count -> count != 0);
            } catch (BatchUpdateException e) {
                throw e.getCause() instanceof SQLException cause
                        ? cause
                        : e.getNextException() == null ? e : e.getNextException();
            }
        }
        return found;
    }

    /** Sends the application's batch, and fills in its counts. With no plan, the entries are not inserts of known rows. */
    public Outcome sendEntries(@Nullable Insertion plan, List<NewRow> rows, long[] counts) throws SQLException {
        CombinedOutcome collected = new CombinedOutcome();
        InRowOrder answers = new InRowOrder(run, plan, rows, collected);
        boolean watchesIds =
                plan == null || Inserts.drawsOnNode(run, plan.target().table());
        for (Group group : groups()) {
            try (Lease lease = NodeChoice.take(run, group.target().node())) {
                Outcome outcome = NodeSender.batch(
                        run, lease, group.target().sql(), group.entries(), run.options.keys(), watchesIds);
                if (group.positions().get(0) != UNSEEN) {
                    for (int i = 0; i < group.positions().size(); i++) {
                        counts[group.positions().get(i)] = outcome.batchCounts()[i];
                    }
                    collected.addCount(outcome);
                    answers.add(outcome, group.positions());
                }
            }
        }
        answers.finish();
        return collected.batch(counts);
    }
}
