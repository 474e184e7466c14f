package io.shardjdbc.internal.dialect.bulk;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Something in a database that is not a table, and that tables or statements may need.
 *
 * @param kind such as {@code type}, {@code function} or {@code sequence}
 * @param usedByTables whether a table's definition may depend on it
 */
public record SchemaObject(String kind, String name, String creation, boolean usedByTables) {
    public static final String SEQUENCE = "sequence";

    /** In the order of their making, which is one in which they can be made again. */
    private static final String POSTGRESQL = """
            WITH home AS (SELECT oid FROM pg_namespace WHERE nspname = current_schema()),
            objects (oid, kind, name, creation, used) AS (
            SELECT oid, 'extension', extname::text, format('CREATE EXTENSION IF NOT EXISTS %I', extname), true
                FROM pg_extension WHERE extname <> 'plpgsql' AND extnamespace = (TABLE home)
            UNION ALL SELECT oid, 'collation', collname, format('CREATE COLLATION %I (provider = %s, locale = %L, deterministic = %s)',
                    collname, CASE collprovider WHEN 'i' THEN 'icu' ELSE 'libc' END,
                    COALESCE(to_jsonb(c) ->> 'colliculocale', to_jsonb(c) ->> 'colllocale', collcollate), collisdeterministic::text), true
                FROM pg_collation c WHERE collnamespace = (TABLE home)
            UNION ALL SELECT t.oid, 'type', typname, CASE typtype
                WHEN 'e' THEN format('CREATE TYPE %I AS ENUM (%s)', typname, (SELECT string_agg(quote_literal(enumlabel), ', '
                    ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))
                WHEN 'c' THEN format('CREATE TYPE %I AS (%s)', typname, (SELECT string_agg(format('%I %s', attname,
                    format_type(atttypid, atttypmod)), ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = typrelid AND NOT attisdropped))
                WHEN 'r' THEN format('CREATE TYPE %I AS RANGE (subtype = %s)', typname,
                    (SELECT format_type(rngsubtype, NULL) FROM pg_range WHERE rngtypid = t.oid))
                ELSE concat(format('CREATE DOMAIN %I AS %s', typname, format_type(typbasetype, typtypmod)),
                    ' COLLATE ' || NULLIF(typcollation, 0)::regcollation, ' DEFAULT ' || typdefault, CASE WHEN typnotnull THEN ' NOT NULL' END,
                    (SELECT string_agg(format(' CONSTRAINT %I %s', conname, pg_get_constraintdef(k.oid)), '')
                        FROM pg_constraint k WHERE contypid = t.oid AND contype = 'c')) END, true
                FROM pg_type t LEFT JOIN pg_class c ON c.oid = typrelid
                WHERE typnamespace = (TABLE home) AND (typtype IN ('e', 'd', 'r') OR relkind = 'c')
            UNION ALL SELECT c.oid, 'sequence', relname, format('CREATE SEQUENCE %I AS %s INCREMENT %s MINVALUE %s MAXVALUE %s START %s CACHE %s %s',
                    relname, format_type(seqtypid, NULL), seqincrement, seqmin, seqmax, seqstart, seqcache, CASE WHEN seqcycle THEN 'CYCLE' END), true
                FROM pg_class c JOIN pg_sequence ON seqrelid = c.oid WHERE relnamespace = (TABLE home)
                AND NOT EXISTS (SELECT FROM pg_depend d LEFT JOIN pg_attrdef ON adrelid = refobjid AND adnum = refobjsubid WHERE objid = c.oid
                    AND (deptype = 'i' OR (deptype = 'a' AND strpos(pg_get_expr(adbin, adrelid), relname) > 0)))
            UNION ALL SELECT p.oid, 'function', p.oid::regprocedure::text, pg_get_functiondef(p.oid), EXISTS (SELECT FROM pg_depend
                    WHERE refobjid = p.oid AND classid IN ('pg_attrdef'::regclass, 'pg_constraint'::regclass, 'pg_class'::regclass))
                FROM pg_proc p WHERE pronamespace = (TABLE home) AND prokind = 'f')
            SELECT kind, name, creation, used FROM objects o
            WHERE NOT EXISTS (SELECT FROM pg_depend WHERE objid = o.oid AND deptype IN ('e', 'i')) ORDER BY oid""";

    private static final String MYSQL = """
            SELECT 'sequence', TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_TYPE = 'SEQUENCE'
            UNION ALL SELECT 'function', ROUTINE_NAME FROM information_schema.ROUTINES
                WHERE ROUTINE_SCHEMA = DATABASE() AND ROUTINE_TYPE = 'FUNCTION' AND ROUTINE_DEFINITION IS NOT NULL""";

    private static final String H2 = """
            SELECT 'sequence', SEQUENCE_NAME, 'CREATE SEQUENCE ' || QUOTE_IDENT(SEQUENCE_NAME) || ' AS ' || DATA_TYPE
                || ' START WITH ' || START_VALUE || ' INCREMENT BY ' || INCREMENT || ' MINVALUE ' || MINIMUM_VALUE
                || ' MAXVALUE ' || MAXIMUM_VALUE || CASE CYCLE_OPTION WHEN 'YES' THEN ' CYCLE' ELSE '' END, TRUE
            FROM INFORMATION_SCHEMA.SEQUENCES WHERE SEQUENCE_SCHEMA = CURRENT_SCHEMA""";

    private static final String POSTGRESQL_OTHERS = """
            SELECT 'schema ' || nspname FROM pg_namespace n WHERE nspname NOT IN (current_schema(), 'information_schema')
                AND nspname NOT LIKE 'pg\\_%' AND EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid)
            UNION ALL SELECT CASE WHEN relkind = 'f' THEN 'foreign table ' WHEN relkind = 'p' THEN 'the partitioning of '
                ELSE 'the inheritance from ' END || relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                WHERE nspname = current_schema() AND (relkind IN ('f', 'p') OR (relkind = 'r' AND relhassubclass))
            UNION ALL SELECT 'policy ' || policyname || ' on ' || tablename FROM pg_policies WHERE schemaname = current_schema()
            UNION ALL SELECT 'large objects (columns keep their numbers)' WHERE EXISTS (SELECT FROM pg_largeobject_metadata)""";

    private static final String MYSQL_OTHERS = """
            SELECT CONCAT('event ', EVENT_NAME) FROM information_schema.EVENTS WHERE EVENT_SCHEMA = DATABASE()
            UNION ALL SELECT CONCAT(IF(ENGINE = 'InnoDB', 'the history of ', 'a consistent snapshot of the non-InnoDB table '), TABLE_NAME)
                FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE()
                AND (TABLE_TYPE = 'SYSTEM VERSIONED' OR (TABLE_TYPE = 'BASE TABLE' AND ENGINE <> 'InnoDB'))""";

    private static final String POSTGRESQL_FROM_EXTENSIONS = """
            SELECT COALESCE(proname, relname) FROM pg_depend LEFT JOIN pg_proc p ON p.oid = objid
            LEFT JOIN pg_class c ON c.oid = objid WHERE deptype = 'e' AND COALESCE(proname, relname) IS NOT NULL""";

    /** Lists the objects of a connection's schema. A sequence that numbers one column is part of its table instead. */
    public static List<SchemaObject> list(Connection connection, Dialect dialect) throws SQLException {
        if (!dialect.isMySqlFamily()) {
            return Queries.list(
                    connection,
                    dialect == Dialect.H2 ? H2 : POSTGRESQL,
                    row -> new SchemaObject(row.getString(1), row.getString(2), row.getString(3), row.getBoolean(4)));
        }
        List<SchemaObject> objects = new ArrayList<>();
        for (List<String> object :
                Queries.list(connection, MYSQL, row -> List.of(row.getString(1), row.getString(2)))) {
            boolean sequence = object.get(0).equals(SEQUENCE);
            String show = "SHOW CREATE " + object.get(0) + " " + dialect.quote(object.get(1));
            String creation = Queries.list(connection, show, row -> row.getString(sequence ? 2 : 3))
                    .get(0);
            objects.add(new SchemaObject(
                    object.get(0), object.get(1), creation.replaceFirst("^CREATE DEFINER=\\S+", "CREATE"), sequence));
        }
        return objects;
    }

    /** The names of the functions and relations that came with an extension, and so come back with it. */
    public static List<String> fromExtensions(Connection connection, Dialect dialect) throws SQLException {
        return dialect == Dialect.POSTGRESQL ? Queries.column(connection, POSTGRESQL_FROM_EXTENSIONS) : List.of();
    }

    /** Describes what else a database holds, besides stored code, that a copy of its tables would lack. */
    public static List<String> uncarried(Connection connection, Dialect dialect) throws SQLException {
        return switch (dialect) {
            case MYSQL, MARIADB -> Queries.column(connection, MYSQL_OTHERS);
            case POSTGRESQL -> Queries.column(connection, POSTGRESQL_OTHERS);
            case H2 -> List.of();
        };
    }

    public boolean isAmong(List<SchemaObject> others) {
        return others.stream().anyMatch(other -> other.kind.equals(kind) && other.name.equals(name));
    }

    /** Returns the statement that puts another sequence of this name where this one is now. */
    public String restart(Connection connection, Dialect dialect) throws SQLException {
        String quoted = dialect.quote(name);
        String next = switch (dialect) {
            case MYSQL, MARIADB -> Queries.value(connection, "SELECT next_not_cached_value FROM " + quoted);
            case POSTGRESQL ->
                Queries.value(
                        connection,
                        "SELECT last_value + is_called::int * seqincrement FROM " + quoted
                                + " s JOIN pg_sequence ON seqrelid = s.tableoid");
            case H2 ->
                Queries.value(
                        connection,
                        "SELECT BASE_VALUE FROM INFORMATION_SCHEMA.SEQUENCES WHERE SEQUENCE_SCHEMA = CURRENT_SCHEMA AND SEQUENCE_NAME = ?",
                        name);
        };
        return "ALTER SEQUENCE " + quoted + " RESTART WITH " + next;
    }
}
