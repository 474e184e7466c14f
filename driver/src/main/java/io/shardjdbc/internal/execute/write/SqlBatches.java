package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.RequestedKeys;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Lease;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes that are sent as one JDBC batch per node and text. Those of one text keep their order. */
final class SqlBatches {
    record Target(Node node, String sql) {}

    /** The entries of one batch, and for each the position at which it was added. */
    record Group(Target target, List<Binding[]> entries, List<Integer> positions) {}

    private final StatementRun run;
    private final Map<Target, Group> groups = new LinkedHashMap<>();
    private int size;

    SqlBatches(StatementRun run) {
        this.run = run;
    }

    void add(Node node, Sql sql) {
        add(node, sql.text(), sql.bindings(), size);
    }

    void add(Node node, String sql, Binding[] bindings, int position) {
        Group group = groups.computeIfAbsent(
                new Target(node, sql), target -> new Group(target, new ArrayList<>(), new ArrayList<>()));
        group.entries().add(bindings);
        group.positions().add(position);
        size++;
    }

    /** In the order of their nodes. */
    List<Group> groups() {
        return groups.values().stream()
                .sorted(Comparator.comparingInt(group -> group.target().node().index()))
                .toList();
    }

    /** Sends the driver's own writes, which to the application are part of one statement and no batch. False if one of them found no row. */
    boolean send() throws SQLException {
        boolean found = true;
        for (Group group : groups()) {
            try (Lease lease = NodeChoice.take(run, group.target().node())) {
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
}
