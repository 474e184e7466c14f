package io.shardjdbc.internal.server.config;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.server.protocol.ServerError;
import java.sql.SQLException;
import java.util.List;

/**
 * Tells whose a routine is, where schemas keep theirs in one database. A schema claims a name before it creates the
 * routine, or code that would call it. A claim outlives the routine, since stored code that still names it would otherwise
 * reach whatever another schema made next. A routine that nobody has claimed is an administrator's, and open to all.
 */
public record RoutineOwners(Node node, String schema) {
    /** The collation is that by which a node compares the names of routines. */
    private static final String CREATE = """
            CREATE TABLE IF NOT EXISTS shard_routines (name VARCHAR(64) COLLATE utf8mb4_general_ci PRIMARY KEY,
            owner VARCHAR(255) NOT NULL) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin""";

    private static final String ROUTINES =
            "SELECT ROUTINE_NAME FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = DATABASE()";

    public boolean isForeign(String routine) throws SQLException {
        return !claims("SELECT name FROM shard_routines WHERE name = ? AND owner <> ?", routine, schema)
                .isEmpty();
    }

    /** The first claim makes the table, so that a server whose account may only read can do without. */
    private List<String> claims(String sql, Object... parameters) throws SQLException {
        try {
            return node.withHelper(connection -> Queries.column(connection, sql, parameters));
        } catch (SQLException e) {
            if (ServerError.NO_SUCH_TABLE.matches(e)) {
                return List.of();
            }
            throw e;
        }
    }

    public boolean exists(String routine) throws SQLException {
        return node.withHelper(connection -> Queries.any(connection, ROUTINES + " AND ROUTINE_NAME = ?", routine));
    }

    /** Does nothing if the name is taken. */
    public void claim(String routine) throws SQLException {
        node.withHelper(connection -> {
            Queries.execute(connection, CREATE);
            return Queries.update(connection, "INSERT IGNORE INTO shard_routines VALUES (?, ?)", routine, schema);
        });
    }

    /** The routines that exist and are not another schema's. */
    public List<String> visible() throws SQLException {
        // In this order, since a routine is claimed before it exists.
        List<String> names = node.withHelper(connection -> Queries.column(connection, ROUTINES));
        names.removeAll(claims(
                "SELECT ROUTINE_NAME FROM information_schema.ROUTINES JOIN shard_routines"
                        + " ON name = CONVERT(ROUTINE_NAME USING utf8mb4) COLLATE utf8mb4_general_ci WHERE ROUTINE_SCHEMA = DATABASE() AND owner <> ?",
                schema));
        return names;
    }
}
