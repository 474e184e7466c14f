package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * One act of a switch, on one node. It is stored, and may be run a second time if the run that began it was killed.
 *
 * @param words statements, or for a rename the two names
 */
record SwitchStep(Action action, String node, List<String> words) {
    private static final String SEPARATOR = "\0";
    private static final String DONE = MoveTables.PREFIX + "done";

    enum Action {
        /** Statements in one transaction, which must take effect only once. */
        SWAP,
        /** A statement that does no harm when repeated. */
        RUN,
        RENAME
    }

    static SwitchStep of(Action action, Node node, String... words) {
        return new SwitchStep(action, node.name(), List.of(words));
    }

    static SwitchStep decode(String stored) {
        List<String> parts = List.of(stored.split(SEPARATOR, -1));
        return new SwitchStep(Action.valueOf(parts.get(0)), parts.get(1), parts.subList(2, parts.size()));
    }

    String encode() {
        return action + SEPARATOR + node + SEPARATOR + String.join(SEPARATOR, words);
    }

    void run(BulkConnections bulk, int number) throws SQLException {
        Node at = bulk.nodes().named(node);
        switch (action) {
            case SWAP -> swap(bulk, at, number);
            case RUN -> bulk.databases().execute(at, words);
            case RENAME -> {
                Shard table = bulk.layout().physical(Shard.NO_ROWS, at, words.get(0));
                if (bulk.databases().exists(table)) {
                    String name =
                            bulk.dialect().quote(bulk.layout().otherSchemas().bare(words.get(1)));
                    bulk.execute(at, bulk.layout().ddl().renameTable(table.qualifiedName(), name));
                }
            }
        }
    }

    /** The step's number commits with its rows. If a killed run's transaction is still open, the key makes this one wait. */
    private void swap(BulkConnections bulk, Node at, int number) throws SQLException {
        String done = at.qualify(DONE);
        Connection connection = bulk.connection(at);
        Queries.execute(
                connection,
                "CREATE TABLE IF NOT EXISTS " + done + " (step INT PRIMARY KEY)"
                        + bulk.layout().ddl().ownTableOptions());
        connection.setAutoCommit(false);
        try {
            if (claim(connection, done, number)) {
                for (String sql : words) {
                    Queries.execute(connection, sql);
                }
                connection.commit();
            }
        } finally {
            connection.rollback();
            connection.setAutoCommit(true);
        }
    }

    private static boolean claim(Connection connection, String done, int number) throws SQLException {
        try {
            return Queries.update(connection, "INSERT INTO " + done + " VALUES (?)", number) == 1;
        } catch (SQLException e) {
            if (String.valueOf(e.getSQLState()).startsWith("23")) {
                return false;
            }
            throw e;
        }
    }
}
