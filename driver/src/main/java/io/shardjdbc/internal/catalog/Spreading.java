package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.ids.CounterTable;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts a table's index tables and counter on the table's own nodes, while applications run. They work wherever they are
 * recorded to be, so this is only for balance, and for a node that is to leave. Each record notes the table's nodes at
 * the time, and is looked at again once those have changed.
 */
public final class Spreading {
    private static final Logger LOG = LoggerFactory.getLogger(Spreading.class);
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);
    private static final Duration AFTER_A_PASS = Duration.ofMinutes(1);
    private static final Duration AFTER_A_DENIAL = Duration.ofHours(1);
    private static final String PLACED_FOR = "for";

    private final Catalog catalog;
    private volatile Deadline nextPass;

    public Spreading(Catalog catalog) {
        this.catalog = catalog;
        this.nextPass = catalog.layout().nodes().ticker().after(Duration.ZERO);
    }

    static Fields placedFor(TableLayout table, Fields record) {
        return record.withAll(PLACED_FOR, Each.map(byName(table.nodes()), Node::name));
    }

    private static boolean isPlacedFor(TableLayout table, Fields record) {
        return record.all(PLACED_FOR).equals(placedFor(table, Fields.NONE).all(PLACED_FOR));
    }

    static List<Node> byName(List<Node> nodes) {
        return nodes.stream().sorted(Comparator.comparing(Node::name)).toList();
    }

    static Node oneOf(List<Node> nodes, String subject) {
        return byName(nodes).get((int) (Long.parseLong(MadeUpNames.digest(subject), 16) % nodes.size()));
    }

    static Node recordedNode(Layout layout, String name, String what, String table) throws SQLException {
        Node node = Each.find(layout.nodes().known(), each -> each.name().equals(name));
        if (node == null) {
            throw Errors.configuration(
                    "The %s of %s is on the node %s, which this configuration lacks. Add that node, and run shard maintain."
                            .formatted(what, table, name));
        }
        return node;
    }

    /** Runs passes in the background until the nodes are closed. They cost no request while there is nothing to move. */
    public void start() {
        catalog.layout().nodes().every(BETWEEN_LOOKS, this::passIfDue).start();
    }

    private void passIfDue() {
        List<TableLayout> due = nextPass.hasPassed() ? due(catalog.lastRecords()) : List.of();
        for (TableLayout table : due) {
            Duration rest = AFTER_A_PASS;
            try {
                move(table, false).forEach(LOG::info);
            } catch (SQLException e) {
                LOG.debug("Could not yet spread the keys of {}", table.name(), e);
                rest = catalog.layout().ddl().isDenied(e) ? AFTER_A_DENIAL : rest;
            }
            nextPass = catalog.layout().nodes().ticker().after(rest);
        }
    }

    /** Does now what the background would, which keeps no statement waiting for long. What fails is left to that. */
    public void passBriefly() throws SQLException {
        for (TableLayout table : due(catalog.committedRecords())) {
            SqlAction.attempt(() -> move(table, false), LOG, "Could not yet spread the keys of " + table.name());
        }
    }

    /** Returns a line for each thing that it moved; on a dry run, for each table that it would look at. */
    public List<String> pass(boolean dryRun) throws SQLException {
        List<String> report = new ArrayList<>();
        for (TableLayout table : due(catalog.committedRecords())) {
            report.addAll(dryRun ? List.of("would spread the keys of " + table.name()) : move(table, true));
        }
        return report;
    }

    private List<TableLayout> due(Records records) {
        return Each.filter(
                catalog.layout().tables(),
                table -> isAtRest(table, records)
                        && Migration.obstacle(records) == null
                        && !ReshardNote.moves(records, table.name())
                        && (Each.any(records.indexTables(table.name()), name -> isDue(table, name, records))
                                || hasCounterToMove(table, records)));
    }

    /** Whether it is where this configuration has it, and no change has been left half done. */
    private static boolean isAtRest(TableLayout table, Records records) {
        return records.hasTable(table.name())
                && LayoutRecord.differing(table, records) == null
                && !records.isMidChange(table.name())
                && records.all(RecordKind.LOST).isEmpty();
    }

    private boolean isDue(TableLayout table, String index, Records records) {
        Fields fields = Objects.requireNonNull(records.get(RecordKind.INDEX, index));
        IndexRecord record = new IndexRecord(catalog.layout(), index, fields);
        return !isPlacedFor(table, fields)
                || record.has(IndexRecord.Generation.NEXT)
                || record.has(IndexRecord.Generation.OLD);
    }

    private boolean hasCounterToMove(TableLayout table, Records records) {
        Fields record = records.get(RecordKind.COUNTER, table.name());
        return new Counters(catalog.layout()).numbers(table)
                ? record == null || !isPlacedFor(table, record)
                : record != null;
    }

    /** @param asked whether statements may be kept waiting while a large index table is filled */
    private List<String> move(TableLayout table, boolean asked) throws SQLException {
        Layout layout = catalog.layout();
        // An account that may not keep records finds out here, before it holds anybody up.
        catalog.requireRecords(Databases.committed(layout));
        // One process at a time. The table's own change lock is free while entries are copied.
        return layout.defaultNode().helpers().borrowExtra(Cancellation.NEVER).useOnce(connection -> {
            Databases databases = Databases.on(layout, layout.defaultNode(), connection);
            try (Locks locks = new Locks(catalog, databases, !asked, Cancellation.NEVER)) {
                locks.change(List.of("the keys of " + table.name()));
                return moveAlone(table, asked);
            }
        });
    }

    private List<String> moveAlone(TableLayout table, boolean asked) throws SQLException {
        List<String> report = new ArrayList<>();
        // The counter goes first, since its node gets no part of the ids' index.
        if (catalog.changing(table, !asked, (databases, locks) -> moveCounter(table, databases, locks))) {
            report.add("moved the id counter of " + table.name());
        }
        for (String index : catalog.committedRecords().indexTables(table.name())) {
            if (new IndexMove(catalog, table, index).run(asked)) {
                report.add("spread " + index);
            }
        }
        return report;
    }

    /**
     * An id that the old counter gives from the fence on is never written, since its statement starts again. That counter
     * stays, so that nobody who is late takes it for lost.
     */
    private boolean moveCounter(TableLayout table, Databases databases, Locks locks) throws SQLException {
        Counters counters = new Counters(catalog.layout());
        Records records = databases.records();
        if (!records.hasTable(table.name()) || !hasCounterToMove(table, records)) {
            return false;
        }
        LayoutRecord.require(table, records);
        if (!counters.numbers(table)) {
            // It has become a whole table, which numbers its rows itself.
            databases.store().remove(RecordKind.COUNTER, table.name());
            return false;
        }
        Node source = counters.nodeOf(table.name(), records);
        Node target = counters.choose(table, records);
        boolean used = new TableAssembler(databases).require(table).identity() != null;
        if (source == target || !used) {
            counters.record(databases, table, target, used);
            return false;
        }
        counters.change(target, CounterTable::create);
        new TableGrants(databases).copy(counters.table(source), counters.table(target));
        locks.fence(List.of(table.name()), true);
        OptionalLong last = counters.last(table.name(), records);
        counters.change(target, (there, connection) -> {
            there.remove(connection, table.name());
            if (last.isPresent()) {
                there.set(connection, table.name(), last.getAsLong());
            }
        });
        counters.record(databases, table, target, true);
        catalog.announce();
        return true;
    }
}
