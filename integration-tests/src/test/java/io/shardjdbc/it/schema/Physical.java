package io.shardjdbc.it.schema;

import io.shardjdbc.testkit.Fixture;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/** What a database holds, by its own metadata. Names are in lower case. */
final class Physical {
    private static final Set<String> PERMANENT =
            Set.of("shard_catalog", "shard_commit_sums", "shard_decision", "shard_ids");

    private Physical() {}

    /** The tables of both nodes, but for those that the driver keeps whatever tables the user has. */
    static List<String> tables(Fixture db) throws SQLException {
        List<String> tables = new ArrayList<>(tables(db.node(0)));
        tables.addAll(tables(db.node(1)));
        return tables;
    }

    static Set<String> tables(Connection connection) throws SQLException {
        String[] types = {"TABLE", "BASE TABLE"};
        Set<String> tables = names(
                connection.getMetaData().getTables(connection.getCatalog(), connection.getSchema(), "%", types),
                "TABLE_NAME");
        tables.removeAll(PERMANENT);
        return tables;
    }

    static Set<String> columns(Connection connection, String table) throws SQLException {
        DatabaseMetaData meta = connection.getMetaData();
        return names(
                meta.getColumns(connection.getCatalog(), connection.getSchema(), stored(meta, table), "%"),
                "COLUMN_NAME");
    }

    static Set<String> indexes(Connection connection, String table) throws SQLException {
        DatabaseMetaData meta = connection.getMetaData();
        return names(
                meta.getIndexInfo(connection.getCatalog(), connection.getSchema(), stored(meta, table), false, true),
                "INDEX_NAME");
    }

    static Set<String> foreignKeys(Connection connection, String table) throws SQLException {
        DatabaseMetaData meta = connection.getMetaData();
        return names(
                meta.getImportedKeys(connection.getCatalog(), connection.getSchema(), stored(meta, table)), "FK_NAME");
    }

    private static String stored(DatabaseMetaData meta, String table) throws SQLException {
        return meta.storesUpperCaseIdentifiers() ? table.toUpperCase(Locale.ROOT) : table;
    }

    private static Set<String> names(ResultSet rows, String column) throws SQLException {
        try (rows) {
            Set<String> names = new TreeSet<>();
            while (rows.next()) {
                names.add(rows.getString(column).toLowerCase(Locale.ROOT));
            }
            return names;
        }
    }
}
