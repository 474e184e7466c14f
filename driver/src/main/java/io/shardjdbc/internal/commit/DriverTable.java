package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.transaction.TwoPhaseDialect;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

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
        String table = find(node);
        return table != null ? table : create(node);
    }

    /** Runs work with the table's full name. Gives {@code absent} if it is not there, or not for this account to see. */
    public <T> T ifThere(Node node, T absent, SqlFunction<String, T> work) throws SQLException {
        String table = find(node);
        try {
            return table == null ? absent : work.apply(table);
        } catch (SQLException e) {
            if (wasMissing(node, e)) {
                return absent;
            }
            throw e;
        }
    }

    private @Nullable String find(Node node) throws SQLException {
        String table = existing.get(node);
        if (table == null && exists(node)) {
            table = node.qualify(name);
            existing.put(node, table);
        }
        return table;
    }

    /** Asks the catalog, since a query that fails would put an error in the server's log each time. */
    private boolean exists(Node node) throws SQLException {
        String schema = Objects.requireNonNullElse(node.schema(), node.database());
        return node.withControlRetrying(connection -> {
            boolean upper = connection.getMetaData().storesUpperCaseIdentifiers();
            String sql = "SELECT 1 FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";
            return Queries.any(connection, sql, schema, upper ? name.toUpperCase(Locale.ROOT) : name);
        });
    }

    private String create(Node node) throws SQLException {
        String table = node.qualify(name);
        try {
            node.withControlRetrying(
                    connection -> Queries.update(connection, "CREATE TABLE IF NOT EXISTS " + table + definition));
        } catch (SQLException e) {
            // On PostgreSQL the loser of a race to create it fails despite IF NOT EXISTS.
            if (!exists(node)) {
                throw e;
            }
        }
        existing.put(node, table);
        return table;
    }

    /** Returns whether the error says that the table is not there, in which case it will be created again. */
    boolean wasMissing(Node node, SQLException e) {
        boolean missing = dialect.isMissingTable(e);
        if (missing) {
            existing.remove(node);
        }
        return missing;
    }
}
