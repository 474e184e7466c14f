package io.shardjdbc.internal.server.config;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.node.KeptStatements;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Prepares a client's prepared query on the node too, which then need not read it for each execution. All other texts go
 * to the same connections as text, since the binary protocol spells some values differently.
 */
record NodePreparer(int capacity) implements KeptStatements.Preparer {
    private static final int MOST_FOR_A_CONNECTION = 64;

    /** All of the node's connections together can then hold half of the statements that it allows. */
    static NodePreparer forNode(Connection node) throws SQLException {
        long share = Queries.row(
                node, "SELECT @@max_prepared_stmt_count DIV (2 * @@max_connections)", row -> row.getLong(1));
        return new NodePreparer((int) Math.min(share, MOST_FOR_A_CONNECTION));
    }

    @Override
    public PreparedStatement prepare(Connection connection, String sql) throws SQLException {
        return connection instanceof org.mariadb.jdbc.Connection own
                ? own.prepareInternal(
                        sql, Statement.NO_GENERATED_KEYS, ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY, true)
                : connection.prepareStatement(sql);
    }
}
