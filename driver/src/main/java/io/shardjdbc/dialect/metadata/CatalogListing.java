package io.shardjdbc.dialect.metadata;

import io.shardjdbc.dialect.Dialect;
import io.shardjdbc.dialect.Literals;
import io.shardjdbc.dialect.Syntax;
import io.shardjdbc.dialect.schema.Queries;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Lists what physically exists in one schema of a node. */
public record CatalogListing(Connection connection, Syntax syntax, String schema) {
    private static final String POSTGRES_RELATIONS = """
            SELECT c.relname, COALESCE(t.relname, c.relname) FROM pg_catalog.pg_class c
            JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
            LEFT JOIN pg_catalog.pg_index i ON i.indexrelid = c.oid
            LEFT JOIN pg_catalog.pg_depend d ON c.relkind = 'S' AND d.objid = c.oid AND d.deptype IN ('a', 'i')
                AND d.classid = c.tableoid AND d.refclassid = c.tableoid
            LEFT JOIN pg_catalog.pg_class t ON t.oid = COALESCE(i.indrelid, d.refobjid)
            WHERE n.nspname = %1$s""";
    private static final String TABLES =
            "SELECT TABLE_NAME, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = %1$s";
    private static final String H2_RELATIONS = TABLES + " UNION ALL SELECT SEQUENCE_NAME, SEQUENCE_NAME"
            + " FROM information_schema.SEQUENCES WHERE SEQUENCE_SCHEMA = %1$s";

    private static final String POSTGRES_PARTS = """
            SELECT c.relname, p.name, p.is_foreign FROM pg_catalog.pg_class c
            JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
            JOIN (SELECT conrelid, conname, contype = 'f' FROM pg_catalog.pg_constraint
                UNION ALL SELECT indrelid, relname, false
                FROM pg_catalog.pg_index JOIN pg_catalog.pg_class ON oid = indexrelid
            ) p(owner, name, is_foreign) ON p.owner = c.oid
            WHERE n.nspname = %1$s AND c.relname IN %2$s""";
    private static final String PARTS = """
            SELECT TABLE_NAME, CONSTRAINT_NAME, CONSTRAINT_TYPE = 'FOREIGN KEY'
            FROM information_schema.TABLE_CONSTRAINTS WHERE TABLE_SCHEMA = %1$s AND TABLE_NAME IN %2$s
            UNION SELECT TABLE_NAME, INDEX_NAME, FALSE
            FROM information_schema.%3$s WHERE TABLE_SCHEMA = %1$s AND TABLE_NAME IN %2$s
            UNION SELECT EVENT_OBJECT_TABLE, TRIGGER_NAME, FALSE
            FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = %1$s AND EVENT_OBJECT_TABLE IN %2$s""";

    private static final String POSTGRES_TOTAL = "SELECT SUM(%3$s) FROM pg_catalog.pg_class WHERE relname IN %2$s"
            + " AND relnamespace = (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = %1$s)";
    private static final String TOTAL =
            "SELECT SUM(%3$s) FROM information_schema.TABLES WHERE TABLE_SCHEMA = %1$s AND TABLE_NAME IN %2$s";

    /** Something that tools list among the tables. Its owner is the table that it serves, or else itself. */
    public record Relation(String name, String owner) {}

    public record FoundPart(Picture.Part part, boolean foreignKey) {}

    public List<Relation> relations() throws SQLException {
        String query = switch (syntax.dialect()) {
            case MYSQL, MARIADB -> TABLES;
            case POSTGRESQL -> POSTGRES_RELATIONS;
            case H2 -> H2_RELATIONS;
        };
        return Queries.list(
                connection,
                query.formatted(Literals.string(schema, syntax)),
                row -> new Relation(row.getString(1), row.getString(2)));
    }

    public List<FoundPart> parts(Collection<String> tables) throws SQLException {
        if (tables.isEmpty()) {
            return List.of();
        }
        String indexes = syntax.dialect() == Dialect.H2 ? "INDEXES" : "STATISTICS";
        return Queries.list(
                connection,
                about(tables, syntax.dialect() == Dialect.POSTGRESQL ? POSTGRES_PARTS : PARTS, indexes),
                row -> new FoundPart(new Picture.Part(row.getString(1), row.getString(2)), row.getBoolean(3)));
    }

    /** The sum of an expression on the rows that {@code pg_class}, or else {@code TABLES}, has for the tables. */
    public long total(Collection<String> tables, String expression) throws SQLException {
        String sql = about(tables, syntax.dialect() == Dialect.POSTGRESQL ? POSTGRES_TOTAL : TOTAL, expression);
        return Queries.list(connection, sql, row -> row.getLong(1)).get(0);
    }

    private String about(Collection<String> tables, String query, String detail) {
        return query.formatted(Literals.string(schema, syntax), Literals.list(tables, syntax), detail);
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
