package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.Inspector.Code;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

record PostgresInspector(Connection connection, String schema, OtherSchemas others) implements Inspector {
    private static final Pattern NEXT_VALUE = Pattern.compile("nextval\\('(.+)'::regclass\\)");
    private static final String IN_SCHEMA = "(SELECT oid FROM pg_namespace WHERE nspname = ?)";

    private static final String RELATION = """
            SELECT relkind = 'v',
              ARRAY(SELECT event
                FROM pg_trigger, (VALUES (4, 'INSERT'), (8, 'DELETE'), (16, 'UPDATE'), (32, 'TRUNCATE')) e (flag, event)
                WHERE tgrelid = c.oid AND NOT tgisinternal AND tgtype & flag <> 0
                  AND tgname !~ '^shard_move_'), relrowsecurity
            FROM pg_class c WHERE oid = to_regclass(?) AND relkind IN ('r', 'p', 'v', 'm', 'f', 'S')""";

    private static final String FIELDS = """
            WITH RECURSIVE base AS (
                SELECT attnum, atttypid AS type, atttypmod AS modifier FROM pg_attribute
                WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped
                UNION ALL
                SELECT attnum, typbasetype, typtypmod FROM base JOIN pg_type t ON t.oid = type AND typtype = 'd')
            SELECT attname, format_type(atttypid, atttypmod) AS sql, t.typname, t.typtype, modifier, attnotnull,
                COALESCE(pg_get_expr(adbin, adrelid),
                    (SELECT pg_get_expr(typdefaultbin, 0) FROM pg_type WHERE oid = atttypid AND ?)) AS expression,
                attgenerated, attidentity, collisdeterministic,
                CASE WHEN attcollation <> t.typcollation THEN attcollation::regcollation::text END AS collation,
                s.relname AS own_name, quote_ident(n.nspname) || '.' || quote_ident(s.relname) AS own_sequence,
                seqstart, seqincrement
            FROM pg_attribute a JOIN base USING (attnum) JOIN pg_type t ON t.oid = type AND t.typtype <> 'd'
            LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
            LEFT JOIN pg_collation c ON c.oid = attcollation
            LEFT JOIN pg_class s ON s.oid = to_regclass(pg_get_serial_sequence(attrelid::regclass::text, attname))
            LEFT JOIN pg_namespace n ON n.oid = s.relnamespace
            LEFT JOIN pg_sequence ON seqrelid = s.oid
            WHERE attrelid = to_regclass(?) ORDER BY attnum""";

    private static final String INDEXES = """
            SELECT relname, indisunique OR indisexclusion, indisprimary, indnkeyatts,
                indpred IS NULL AND indimmediate AND NOT indisexclusion
                    AND pg_get_indexdef(indexrelid) NOT LIKE '% NULLS NOT DISTINCT%',
                ARRAY(SELECT attname::text FROM generate_series(0, indnkeyatts - 1) k
                    JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[k]
                    LEFT JOIN pg_constraint x ON x.conindid = indexrelid AND contype = 'x'
                    LEFT JOIN pg_operator o ON o.oid = x.conexclop[k + 1]
                    LEFT JOIN pg_collation l ON l.oid = indcollation[k]
                    WHERE COALESCE(oprname, '=') = '='
                        AND (indcollation[k] = attcollation OR l.collisdeterministic IS NOT FALSE) ORDER BY k),
                ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = indrelid AND (attnum = ANY (indkey)
                    OR attnum IN (SELECT refobjsubid FROM pg_depend WHERE objid = indexrelid AND refobjid = indrelid))
                    ORDER BY attnum),
                indisunique AND indimmediate AND NOT indisexclusion,
                ARRAY(SELECT '(' || pg_get_indexdef(indexrelid, k + 1, false) || ')'
                        || COALESCE(' COLLATE ' || NULLIF(indcollation[k], 0)::regcollation::text, '')
                    FROM generate_series(0, indnkeyatts - 1) k
                    WHERE pg_get_indexdef(indexrelid) NOT LIKE '% NULLS NOT DISTINCT%' ORDER BY k),
                pg_get_expr(indpred, indrelid)
            FROM pg_index JOIN pg_class c ON c.oid = indexrelid WHERE indrelid = to_regclass(?) AND indisvalid
            ORDER BY indexrelid""";

    /** Temporary and system tables win over all others, and need no help to be found. */
    private static final String SHADOWS = """
            WITH path AS (SELECT n.oid, nspname, turn FROM unnest(current_schemas(true)) WITH ORDINALITY s (nspname, turn)
              JOIN pg_namespace n USING (nspname))
            SELECT relname, nspname FROM path JOIN pg_class c ON relnamespace = path.oid
            WHERE turn < ALL (SELECT turn FROM path WHERE nspname = ?) AND nspname NOT LIKE 'pg!_%' ESCAPE '!'
              AND pg_table_is_visible(c.oid)""";

    private static final String SEARCHED = """
            SELECT nspname, ARRAY(SELECT relname::text FROM pg_class WHERE relnamespace = n.oid)
            FROM unnest(current_schemas(true)) WITH ORDINALITY s (nspname, turn) JOIN pg_namespace n USING (nspname)
            WHERE nspname <> 'pg_catalog' ORDER BY turn""";

    PostgresInspector(Connection connection, String schema) {
        this(connection, schema, OtherSchemas.NONE);
    }

    @Override
    public Inspector including(OtherSchemas listed) {
        return new PostgresInspector(connection, schema, listed);
    }

    private String qualified(String table) {
        return others.qualified(table, schema);
    }

    private String filed(String query) {
        return others.asOneSchema(query, schema);
    }

    @Override
    public boolean exists(String table) throws SQLException {
        return Queries.any(connection, "SELECT 1 WHERE to_regclass(?) IS NOT NULL", qualified(table));
    }

    @Override
    public @Nullable TableShape shape(String table) throws SQLException {
        String name = qualified(table);
        List<TableShape> found = Queries.list(
                connection,
                RELATION,
                row -> new TableShape(
                        row.getBoolean(1),
                        TableShape.Event.namedIn(texts(row, 2)),
                        row.getBoolean(3),
                        fields(name, true),
                        Queries.list(connection, INDEXES, PostgresInspector::index, name)),
                name);
        return found.isEmpty() ? null : found.get(0);
    }

    /** A copy of the table must go on following its domains' defaults, so a definition leaves them out. */
    private List<TableShape.ColumnShape> fields(String qualifiedName, boolean withDomainDefaults) throws SQLException {
        return Queries.list(
                connection, FIELDS, PostgresInspector::field, qualifiedName, withDomainDefaults, qualifiedName);
    }

    private static TableShape.Index index(ResultSet row) throws SQLException {
        List<String> columns = texts(row, 6);
        boolean plain = row.getBoolean(5) && columns.size() == row.getInt(4);
        KeyFormula formula = plain || !row.getBoolean(8)
                ? null
                : new KeyFormula(texts(row, 9), Objects.requireNonNullElse(row.getString(10), KeyFormula.ALL_ROWS));
        return new TableShape.Index(
                row.getString(1), columns, texts(row, 7), row.getBoolean(2), row.getBoolean(3), plain, formula);
    }

    private static List<String> texts(ResultSet row, int column) throws SQLException {
        return List.of((String[]) row.getArray(column).getArray());
    }

    private static TableShape.ColumnShape field(ResultSet row) throws SQLException {
        String expression = row.getString("expression");
        boolean generated = !row.getString("attgenerated").isEmpty();
        return new TableShape.ColumnShape(
                row.getString("attname"),
                type(row),
                !row.getBoolean("attnotnull"),
                generated ? null : expression,
                generated ? expression : null,
                null,
                false,
                Boolean.FALSE.equals(row.getObject("collisdeterministic")),
                counter(row, Objects.requireNonNullElse(expression, "")));
    }

    private static TableShape.@Nullable IdCounter counter(ResultSet row, String defaultSql) throws SQLException {
        String identity = row.getString("attidentity");
        Matcher nextValue = NEXT_VALUE.matcher(defaultSql);
        if (identity.isEmpty() && !nextValue.matches()) {
            return null;
        }
        String ownName = row.getString("own_name");
        if (ownName == null || (identity.isEmpty() && !defaultSql.contains(ownName))) {
            return TableShape.IdCounter.of(
                    nextValue.matches() ? nextValue.group(1).replace("''", "'") : null);
        }
        return new TableShape.IdCounter(
                identity.equals("a"),
                row.getString("own_sequence"),
                ownName,
                row.getLong("seqstart"),
                row.getLong("seqincrement"));
    }

    private static ColumnType type(ResultSet row) throws SQLException {
        String name = row.getString("typname");
        int modifier = row.getInt("modifier");
        Kind kind = row.getString("typtype").equals("e") ? Kind.ENUM : kind(name);
        // A modifier counts the four bytes of a value's header; a numeric's holds precision and a signed scale.
        int declared = modifier - 4;
        long length = switch (kind) {
            case INTEGER -> name.charAt("int".length()) - '0';
            case DECIMAL -> modifier < 0 ? 0 : declared >> 16;
            case TEXT -> Math.max(declared, 0);
            case BIT -> Math.max(modifier, 0);
            default -> 0;
        };
        int scale = switch (kind) {
            case DECIMAL -> modifier < 0 ? -1 : ((declared & 0x7ff) ^ 0x400) - 0x400;
            case TIME, DATETIME, INSTANT -> modifier < 0 ? 6 : modifier;
            case FLOAT, DOUBLE -> -1;
            default -> 0;
        };
        return new ColumnType(kind, row.getString("sql"), length, scale, false, null, row.getString("collation"));
    }

    private static Kind kind(String name) {
        return switch (name) {
            case "int2", "int4", "int8" -> Kind.INTEGER;
            case "numeric" -> Kind.DECIMAL;
            case "float4" -> Kind.FLOAT;
            case "float8" -> Kind.DOUBLE;
            case "bool" -> Kind.BOOLEAN;
            case "text", "varchar", "bpchar", "citext" -> Kind.TEXT;
            case "bytea" -> Kind.BINARY;
            case "date" -> Kind.DATE;
            case "time" -> Kind.TIME;
            case "timestamp" -> Kind.DATETIME;
            case "timestamptz" -> Kind.INSTANT;
            case "uuid" -> Kind.UUID;
            case "json", "jsonb" -> Kind.JSON;
            case "bit", "varbit" -> Kind.BIT;
            default -> Kind.OTHER;
        };
    }

    @Override
    public TableDefinition definition(String table, boolean withCounters) throws SQLException {
        String name = qualified(table);
        return PostgresDefinition.read(connection, name, fields(name, false), withCounters);
    }

    @Override
    public boolean searchesOtherSchemas() throws SQLException {
        String words =
                "SELECT regexp_split_to_table(lower(replace(current_setting('search_path'), '$user', current_user)), '[\", ]+')";
        return Queries.column(connection, words).stream().anyMatch(others::contains);
    }

    @Override
    public SearchPath searchPath() throws SQLException {
        List<String> path = Queries.column(connection, "SELECT unnest(current_schemas(false))");
        Map<String, String> shadows = new HashMap<>();
        if (path.indexOf(schema) != 0) {
            Queries.forEach(connection, SHADOWS, row -> shadows.put(row.getString(1), row.getString(2)), schema);
        }
        List<SearchPath.SearchedSchema> searched = path.stream().anyMatch(others::contains)
                ? Queries.list(
                        connection,
                        SEARCHED,
                        row -> new SearchPath.SearchedSchema(row.getString(1), Set.copyOf(texts(row, 2))))
                : List.of();
        return new SearchPath(path.isEmpty() ? "pg_catalog" : path.get(0), path.contains(schema), shadows, searched);
    }

    @Override
    public String storage(String table) throws SQLException {
        return String.valueOf(
                Queries.value(connection, "SELECT pg_relation_filenode(to_regclass(?))", qualified(table)));
    }

    @Override
    public List<String> tables(String containing) throws SQLException {
        return Queries.column(
                connection,
                filed("SELECT relname FROM pg_class WHERE relkind IN ('r', 'p') AND relnamespace = " + IN_SCHEMA
                        + " AND strpos(lower(relname), lower(?)) > 0"),
                schema,
                containing);
    }

    @Override
    public List<ForeignKey> referencesFrom(List<String> children) throws SQLException {
        String action = "CASE %s WHEN 'r' THEN 'RESTRICT' WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL'"
                + " WHEN 'd' THEN 'SET DEFAULT' ELSE 'NO ACTION' END";
        return ForeignKey.read(
                connection,
                filed("""
                SELECT conname, c.relname, ca.attname, p.relname, pa.attname, %s, %s,
                  CASE WHEN condeferred THEN 'INITIALLY DEFERRED' WHEN condeferrable THEN 'INITIALLY IMMEDIATE'
                    ELSE 'NOT DEFERRABLE' END
                FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
                JOIN pg_class p ON p.oid = confrelid AND p.relnamespace = c.relnamespace
                CROSS JOIN generate_subscripts(conkey, 1) i
                JOIN pg_attribute ca ON ca.attrelid = conrelid AND ca.attnum = conkey[i]
                JOIN pg_attribute pa ON pa.attrelid = confrelid AND pa.attnum = confkey[i]
                WHERE contype = 'f' AND c.relnamespace = %s AND c.relname = ANY (?) ORDER BY k.oid, i
                """.formatted(action.formatted("confdeltype"), action.formatted("confupdtype"), IN_SCHEMA)),
                schema,
                children.toArray(String[]::new));
    }

    @Override
    public @Nullable String ownerOf(PartKind kind, List<String> names) throws SQLException {
        String sql = "SELECT t.relname FROM pg_index JOIN pg_class t ON t.oid = indrelid"
                + " JOIN pg_class i ON i.oid = indexrelid WHERE i.relnamespace = " + IN_SCHEMA
                + " AND i.relname = ANY (?)";
        return kind == PartKind.INDEX
                ? Queries.value(connection, filed(sql), schema, names.toArray(String[]::new))
                : null;
    }

    @Override
    public List<Code> code() throws SQLException {
        return Queries.list(connection, filed("""
                WITH home AS %s
                SELECT 'view', relname, '', pg_get_viewdef(oid) FROM pg_class
                WHERE relkind IN ('v', 'm') AND relnamespace = (TABLE home)
                UNION ALL SELECT 'routine', proname, '', pg_get_functiondef(p.oid)
                FROM pg_proc p JOIN pg_language l ON l.oid = prolang
                WHERE pronamespace = (TABLE home) AND prokind IN ('f', 'p') AND lanname NOT IN ('c', 'internal')
                    AND proname !~ '^shard_move_'
                UNION ALL SELECT 'trigger', tgname, relname, pg_get_functiondef(tgfoid)
                FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid
                WHERE NOT tgisinternal AND tgname !~ '^shard_move_' AND relnamespace = (TABLE home)""".formatted(IN_SCHEMA)), Code::read, schema);
    }

    @Override
    public boolean hidesRows(String table) throws SQLException {
        return Queries.any(connection, "SELECT 1 WHERE row_security_active(to_regclass(?))", qualified(table));
    }

    /** The owner can lift FORCE for the length of the work. The table is locked meanwhile, so nobody else finds it so. */
    @Override
    public <T> T withAllRows(String name, SqlSupplier<T> work) throws SQLException {
        if (!hidesRows(name)) {
            return work.get();
        }
        String table = qualified(name);
        String owns = "SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND pg_has_role(relowner, 'USAGE')";
        if (!Queries.any(connection, owns, table)) {
            throw Errors.refused("This needs every row of " + table + ", and row security may hide some from this role."
                    + " Use the table's owner, or a role with BYPASSRLS.");
        }
        return connection.getAutoCommit()
                ? Queries.inTransaction(connection, true, () -> unforced(table, work))
                : unforced(table, work);
    }

    private <T> T unforced(String table, SqlSupplier<T> work) throws SQLException {
        Savepoint forced = connection.setSavepoint();
        try {
            Queries.execute(connection, "ALTER TABLE " + table + " NO FORCE ROW LEVEL SECURITY");
            T result = work.get();
            Queries.execute(connection, "ALTER TABLE " + table + " FORCE ROW LEVEL SECURITY");
            connection.releaseSavepoint(forced);
            return result;
        } catch (SQLException | RuntimeException e) {
            connection.rollback(forced);
            throw e;
        }
    }

    @Override
    public List<String> sameOwner(String model, String quotedTable) throws SQLException {
        String sql = "SELECT relowner::regrole::text FROM pg_class WHERE oid = to_regclass(?)";
        String head = "ALTER TABLE " + quotedTable + " OWNER TO ";
        return Queries.list(connection, sql, row -> head + row.getString(1), qualified(model));
    }

    @Override
    public List<String> withoutDefaultGrants(String quotedTable) throws SQLException {
        return Queries.list(connection, """
                SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
                FROM pg_default_acl, aclexplode(defaclacl)
                WHERE defaclobjtype = 'r' AND pg_get_userbyid(defaclrole) = current_user AND grantee <> defaclrole""", row -> "REVOKE ALL ON " + quotedTable + " FROM " + row.getString(1));
    }

    @Override
    public void shareIdentity(String table) throws SQLException {
        for (String grant : Queries.column(connection, """
                SELECT DISTINCT format('GRANT USAGE ON SEQUENCE %s TO %s', s.oid::regclass,
                  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
                FROM pg_class t JOIN pg_depend ON refobjid = t.oid AND deptype = 'i' AND classid = 'pg_class'::regclass
                JOIN pg_class s ON s.oid = objid AND s.relkind = 'S' AND pg_has_role(s.relowner, 'USAGE'),
                LATERAL (SELECT t.relacl UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = t.oid) a (acl),
                aclexplode(acl)
                WHERE t.oid = to_regclass(?) AND privilege_type = 'INSERT' AND grantee <> t.relowner""", qualified(table))) {
            Queries.execute(connection, grant);
        }
    }
}
