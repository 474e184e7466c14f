package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.ids.CounterTable;
import io.shardjdbc.internal.node.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Which node has each table's AUTO_INCREMENT counter. One with no record is on the default node, as are all sequences,
 * which the user's own statements and stored code can name.
 */
public record Counters(Layout layout) {
    /** A write to one node's counters, on a connection in autocommit. */
    public interface CounterChange {
        void apply(CounterTable counters, Connection connection) throws SQLException;
    }

    /** Whether the table, once it has such a column, is numbered by a row of a {@link CounterTable}. */
    public boolean numbers(TableLayout table) {
        return layout.has(Feature.AUTO_INCREMENT) && (table.isSharded() || table.isBroadcast());
    }

    public Node nodeOf(String table, Records records) throws SQLException {
        Fields record = records.get(RecordKind.COUNTER, table);
        return record == null
                ? layout.defaultNode()
                : Spreading.recordedNode(layout, record.get("node"), "id counter", table);
    }

    public CounterTable on(Node node) throws SQLException {
        return new CounterTable(layout.syntax().quote(node.database()));
    }

    Shard table(Node node) throws SQLException {
        return layout.physical(Shard.NO_ROWS, node, "shard_ids");
    }

    public void change(Node node, CounterChange change) throws SQLException {
        node.withControl(connection -> {
            change.apply(on(node), connection);
            return true;
        });
    }

    /** The largest id given out; empty if the table has no counter yet. */
    public OptionalLong last(String table, Records records) throws SQLException {
        Node node = nodeOf(table, records);
        return node.withControlRetrying(connection -> on(node).last(connection, table));
    }

    /**
     * Chooses the node for a table that has given out no id yet, unless it has one.
     *
     * @param used whether the table is known to generate ids
     */
    public void place(Databases databases, TableLayout table, boolean used) throws SQLException {
        if (numbers(table) && databases.records().get(RecordKind.COUNTER, table.name()) == null) {
            record(databases, table, choose(table, databases.records()), used);
        }
    }

    /** One of the table's nodes that have the fewest counters of other tables. */
    Node choose(TableLayout table, Records records) {
        Map<String, Fields> others = new HashMap<>(records.all(RecordKind.COUNTER));
        others.remove(table.name());
        TreeMap<Long, List<Node>> byLoad = table.nodes().stream()
                .collect(Collectors.groupingBy(
                        node -> others.values().stream()
                                .filter(other -> other.isTrue("used")
                                        && other.get("node").equals(node.name()))
                                .count(),
                        TreeMap::new,
                        Collectors.toList()));
        return Spreading.oneOf(byLoad.firstEntry().getValue(), table.name());
    }

    void record(Databases databases, TableLayout table, Node node, boolean used) throws SQLException {
        Fields record = Fields.NONE.with("node", node.name()).with("used", used);
        databases.store().put(RecordKind.COUNTER, table.name(), Spreading.placedFor(table, record));
    }

    /** Gives a table's counter, where it is, to another name. */
    public void rename(Databases databases, String table, String newName) throws SQLException {
        Records records = databases.records();
        Fields record = records.get(RecordKind.COUNTER, table);
        OptionalLong last = layout.has(Feature.AUTO_INCREMENT) ? last(table, records) : OptionalLong.empty();
        if (record != null || last.isPresent()) {
            remove(databases, newName);
        }
        if (last.isPresent()) {
            change(nodeOf(table, records), (counters, c) -> counters.set(c, newName, last.getAsLong()));
        }
        if (record != null) {
            databases.store().put(RecordKind.COUNTER, newName, record);
        }
        remove(databases, table);
    }

    public void remove(Databases databases, String table) throws SQLException {
        if (layout.has(Feature.AUTO_INCREMENT)) {
            Node node = nodeOf(table, databases.records());
            databases.store().remove(RecordKind.COUNTER, table);
            change(node, (counters, connection) -> counters.remove(connection, table));
        }
    }
}
