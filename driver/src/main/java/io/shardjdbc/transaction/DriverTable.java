package io.shardjdbc.transaction;

import io.shardjdbc.dialect.Dialect;
import io.shardjdbc.dialect.transaction.Queries;
import io.shardjdbc.dialect.transaction.TwoPhaseDialect;
import io.shardjdbc.node.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A table of the driver's own, which is created on a node when it is first needed there. Thread-safe. */
public final class DriverTable {
    private final String name;
    private final String definition;
    private final TwoPhaseDialect dialect;
    private final Map<Node, String> existing = new ConcurrentHashMap<>();

    public DriverTable(String name, String columns, Dialect dialect) {
        this.name = name;
        this.dialect = TwoPhaseDialect.of(dialect);
        this.definition = " (" + columns + ")" + this.dialect.tableOptions();
    }

    /** The table's full name on the node, where it now exists. */
    public String on(Node node) throws SQLException {
        String table = existing.get(node);
        if (table == null) {
            table = node.qualify(name);
            create(node, table);
            existing.put(node, table);
        }
        return table;
    }

    /** The table's full name on the node, where it may not exist. */
    public String nameOn(Node node) throws SQLException {
        return node.qualify(name);
    }

    private void create(Node node, String table) throws SQLException {
        node.withControl(connection -> {
            // Looking first spares accounts that may not create tables. Looking again settles a race to create it.
            try {
                return exists(connection, table)
                        || Queries.update(connection, "CREATE TABLE " + table + definition) >= 0;
            } catch (SQLException e) {
                if (exists(connection, table)) {
                    return true;
                }
                throw e;
            }
        });
    }

    private boolean exists(Connection connection, String table) throws SQLException {
        try {
            Queries.value(connection, "SELECT 1 FROM " + table + " WHERE 1 = 0");
            return true;
        } catch (SQLException e) {
            if (dialect.isMissingTable(e)) {
                return false;
            }
            throw e;
        }
    }

    /** Returns whether the error says that the table is not there, in which case it will be created again. */
    public boolean wasMissing(Node node, SQLException e) {
        boolean missing = dialect.isMissingTable(e);
        if (missing) {
            existing.remove(node);
        }
        return missing;
    }
}
