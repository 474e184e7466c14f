package io.shardjdbc.it.history;

import io.shardjdbc.it.history.BankLayout.BankTable;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A row as a node has it at the end, read past the driver. */
record StoredRow(BankTable table, int node, int shard, List<Long> values) {
    long value(int column) {
        return values.get(column);
    }

    /** Reads every shard that exists, once recovery has finished the transactions that wrote to it. */
    static List<StoredRow> readAll(Fixture db) throws SQLException {
        List<StoredRow> rows = new ArrayList<>();
        for (int node = 0; node < BankLayout.NODES; node++) {
            Connection connection = db.node(node);
            String schema = db.engine().isMySqlFamily() ? db.database(node).name() : "public";
            for (String name : Sql.column(
                    connection, "SELECT table_name FROM information_schema.tables WHERE table_schema = ?", schema)) {
                if (name.startsWith("shard_index_")) {
                    awaitWriters(db, connection, name);
                }
                for (BankTable table : BankTable.values()) {
                    if (name.matches(table.sqlName() + "_\\d+")) {
                        awaitWriters(db, connection, name);
                        int shard = Integer.parseInt(name.substring(name.indexOf('_') + 1));
                        for (List<Long> values : read(connection, name)) {
                            rows.add(new StoredRow(table, node, shard, values));
                        }
                    }
                }
            }
        }
        return rows;
    }

    private static void awaitWriters(Fixture db, Connection node, String table) throws SQLException {
        Sql.execute(
                node,
                db.engine().isMySqlFamily()
                        ? "SELECT * FROM " + table + " LOCK IN SHARE MODE"
                        : "BEGIN; SET LOCAL lock_timeout = '50s'; LOCK " + table + " IN SHARE MODE; COMMIT");
    }

    private static List<List<Long>> read(Connection node, String table) throws SQLException {
        try (Statement statement = node.createStatement()) {
            return RelayConnection.rows(SqlRelay.numbers(statement.executeQuery("SELECT * FROM " + table)));
        }
    }
}
