package io.shardjdbc.internal.dialect.metadata;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.metadata.CatalogMapping.ModelPart;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Lists what physically exists in a node's default schema and the other listed ones. */
public record CatalogListing(Connection connection, Syntax syntax, String schema, OtherSchemas others) {
    private static final String POSTGRES_RELATIONS = """
            SELECT c.relname, COALESCE(t.relname, c.relname) FROM pg_catalog.pg_class c
            JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
            LEFT JOIN pg_catalog.pg_index i ON i.indexrelid = c.oid
            LEFT JOIN pg_catalog.pg_depend d ON c.relkind = 'S' AND d.objid = c.oid AND d.deptype IN ('a', 'i')
                AND d.classid = c.tableoid AND d.refclassid = c.tableoid
            LEFT JOIN pg_catalog.pg_class t ON t.oid = COALESCE(i.indrelid, d.refobjid)
            WHERE n.nspname = %1$s""";
    private static final String TABLES =
            "SELECT TABLE_NAME, TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = %1$s";
    private static final String H2_RELATIONS = TABLES + " UNION ALL SELECT SEQUENCE_NAME, SEQUENCE_NAME"
            + " FROM INFORMATION_SCHEMA.SEQUENCES WHERE SEQUENCE_SCHEMA = %1$s";

    // Each row has a table, one of its parts, whether that is a foreign key, and a column of it if it is a unique key.
    private static final String POSTGRES_PARTS = """
            SELECT c.relname, p.name, p.is_foreign, p.unique_column FROM pg_catalog.pg_class c
            JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
            JOIN (SELECT conrelid, conname, contype = 'f', NULL FROM pg_catalog.pg_constraint
                UNION ALL SELECT indrelid, relname, false, attname
                FROM pg_catalog.pg_index JOIN pg_catalog.pg_class ON oid = indexrelid
                LEFT JOIN pg_catalog.pg_attribute
                    ON indisunique AND attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1])
            ) p(owner, name, is_foreign, unique_column) ON p.owner = c.oid
            WHERE n.nspname = %1$s AND c.relname IN %2$s""";
    private static final String PARTS = """
            SELECT TABLE_NAME, CONSTRAINT_NAME, CONSTRAINT_TYPE = 'FOREIGN KEY', NULL
            FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS WHERE TABLE_SCHEMA = %1$s AND TABLE_NAME IN %2$s
            UNION ALL SELECT EVENT_OBJECT_TABLE, TRIGGER_NAME, FALSE, NULL
            FROM INFORMATION_SCHEMA.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = %1$s AND EVENT_OBJECT_TABLE IN %2$s
            UNION ALL SELECT TABLE_NAME, %3$s TABLE_SCHEMA = %1$s AND TABLE_NAME IN %2$s""";
    private static final String MYSQL_KEYS =
            "INDEX_NAME, FALSE, IF(NON_UNIQUE, NULL, COLUMN_NAME) FROM INFORMATION_SCHEMA.STATISTICS WHERE";
    private static final String H2_KEYS = "CONSTRAINT_NAME, FALSE, COLUMN_NAME FROM INFORMATION_SCHEMA.KEY_COLUMN_USAGE"
            + " WHERE POSITION_IN_UNIQUE_CONSTRAINT IS NULL AND";

    private static final String POSTGRES_TOTAL = "SELECT SUM(%3$s) FROM pg_catalog.pg_class WHERE relname IN %2$s"
            + " AND relnamespace = (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = %1$s)";
    private static final String TOTAL =
            "SELECT SUM(%3$s) FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = %1$s AND TABLE_NAME IN %2$s";

    /** Something that tools list among the tables. Its owner is the table that it serves, or else itself. */
    public record Relation(String name, String owner) {}

    /** {@code uniqueColumns} is empty unless the part is a unique key. */
    public record FoundPart(ModelPart part, boolean foreignKey, Set<String> uniqueColumns) {}

    public List<Relation> relations() throws SQLException {
        String query = switch (syntax.dialect()) {
            case MYSQL, MARIADB -> TABLES;
            case POSTGRESQL -> POSTGRES_RELATIONS;
            case H2 -> H2_RELATIONS;
        };
        return Queries.list(
                connection,
                others.asOneSchema(query.formatted(Literals.string(schema, syntax)), schema),
                row -> new Relation(row.getString(1), row.getString(2)));
    }

    public List<FoundPart> parts(Collection<String> tables) throws SQLException {
        if (tables.isEmpty()) {
            return List.of();
        }
        String sql = syntax.dialect() == Dialect.POSTGRESQL
                ? about(tables, POSTGRES_PARTS, "")
                : about(tables, PARTS, syntax.dialect() == Dialect.H2 ? H2_KEYS : MYSQL_KEYS);
        Map<ModelPart, FoundPart> parts = new LinkedHashMap<>();
        Queries.forEach(connection, sql, row -> {
            ModelPart part = new ModelPart(row.getString(1), others.bare(row.getString(2)));
            FoundPart known = parts.getOrDefault(part, new FoundPart(part, false, new HashSet<>()));
            Optional.ofNullable(row.getString(4)).ifPresent(known.uniqueColumns()::add);
            parts.put(part, new FoundPart(part, known.foreignKey() || row.getBoolean(3), known.uniqueColumns()));
        });
        return List.copyOf(parts.values());
    }

    /** The sum of an expression on the rows that {@code pg_class}, or else {@code TABLES}, has for the tables. */
    public long total(Collection<String> tables, String expression) throws SQLException {
        String sql = about(tables, syntax.dialect() == Dialect.POSTGRESQL ? POSTGRES_TOTAL : TOTAL, expression);
        return Queries.list(connection, sql, row -> row.getLong(1)).get(0);
    }

    private String about(Collection<String> tables, String query, String detail) {
        return others.asOneSchema(
                query.formatted(Literals.string(schema, syntax), Literals.list(tables, syntax), detail), schema);
    }

    /** The names of a relation's columns. Fails as the user's query would if there is no such relation. */
    static List<String> columns(Connection connection, String relation) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet none = statement.executeQuery("SELECT * FROM " + relation + " WHERE 1 = 0")) {
            ResultSetMetaData columns = none.getMetaData();
            List<String> names = new ArrayList<>();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                names.add(columns.getColumnLabel(i));
            }
            return names;
        }
    }
}
