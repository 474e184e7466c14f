package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Puts a table's definition together from PostgreSQL's catalog, which has no statement that shows it whole. */
final class PostgresDefinition {
    /** A row per part: its kind, its name, and its text before and after the place where the table is named. */
    private static final String PARTS = """
            WITH t AS (SELECT c.*, quote_ident(nspname) || '.' || quote_ident(relname) AS full_name
                FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass(?))
            SELECT kind, name, head, tail FROM (
            SELECT 1 AS turn, k.oid, CASE WHEN contype IN ('c', 'n') THEN 'CHECK' WHEN contype = 'f' THEN 'FOREIGN_KEY'
                  ELSE 'KEY' END AS kind,
                conname::text AS name, '' AS head,
                CASE contype WHEN 'f' THEN split_part(pg_get_constraintdef(k.oid), ' REFERENCES ', 1)
                    ELSE pg_get_constraintdef(k.oid) END AS tail
            FROM t JOIN pg_constraint k ON conrelid = t.oid WHERE contype IN ('c', 'n', 'f', 'p', 'u', 'x')
            UNION ALL SELECT 2, i.oid, 'INDEX', i.relname, CASE WHEN indisunique THEN 'UNIQUE ' ELSE '' END,
                substr(d, strpos(d, ' ON ' || full_name || ' USING ') + length(full_name) + 4)
            FROM t JOIN pg_index ON indrelid = t.oid JOIN pg_class i ON i.oid = indexrelid, pg_get_indexdef(i.oid) d
            WHERE NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = i.oid AND conrelid = t.oid AND contype <> 'f')
            UNION ALL SELECT 3, g.oid, 'TRIGGER', tgname,
                CASE tgconstraint WHEN 0 THEN '' ELSE 'CONSTRAINT' END
                  || substring(left(d, strpos(d, ' ON ' || full_name || ' ')) FROM ' (?:BEFORE|AFTER) .*'),
                substr(d, strpos(d, ' ON ' || full_name || ' ') + length(full_name) + 4)
            FROM t JOIN pg_trigger g ON tgrelid = t.oid AND NOT tgisinternal AND tgname !~ '^shard_move_',
                pg_get_triggerdef(g.oid) d
            UNION ALL
              SELECT 4, g.oid, 'SETTING', '', 'ALTER TABLE ', CASE tgenabled WHEN 'D' THEN ' DISABLE'
                WHEN 'A' THEN ' ENABLE ALWAYS' ELSE ' ENABLE REPLICA' END || ' TRIGGER ' || quote_ident(tgname)
              FROM t JOIN pg_trigger g ON tgrelid = t.oid AND NOT tgisinternal AND tgenabled <> 'O' AND tgname !~ '^shard_move_'
              UNION ALL
              SELECT 4, t.oid, 'SETTING', '',
                CASE objsubid WHEN 0 THEN 'COMMENT ON TABLE ' ELSE 'COMMENT ON COLUMN ' END,
                COALESCE('.' || quote_ident(attname), '') || ' IS ' || quote_literal(description)
            FROM t JOIN pg_description ON objoid = t.oid AND classoid = 'pg_class'::regclass
            LEFT JOIN pg_attribute ON attrelid = t.oid AND attnum = objsubid
            UNION ALL SELECT 5, grantee, 'SETTING', '', 'GRANT ' || privilege_type || columns || ' ON ',
                ' TO ' || CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
              || CASE WHEN is_grantable THEN ' WITH GRANT OPTION' ELSE '' END
              FROM t, LATERAL (SELECT relacl, '' UNION ALL SELECT attacl, ' (' || quote_ident(attname) || ')'
                FROM pg_attribute WHERE attrelid = t.oid AND NOT attisdropped) a (acl, columns), aclexplode(acl)
              WHERE grantee <> relowner
            UNION ALL SELECT 6, t.oid, 'SETTING', '', 'ALTER TABLE ', ' ENABLE ROW LEVEL SECURITY'
            FROM t WHERE relrowsecurity
            UNION ALL SELECT 7, t.oid, 'SETTING', '', 'ALTER TABLE ', ' FORCE ROW LEVEL SECURITY'
            FROM t WHERE relforcerowsecurity
            UNION ALL SELECT 8, t.oid, 'SETTING', '', 'CREATE POLICY ' || quote_ident(policyname) || ' ON ',
                ' AS ' || permissive || ' FOR ' || cmd
                    || ' TO ' || (SELECT string_agg(quote_ident(r), ', ') FROM unnest(roles) r)
                    || COALESCE(' USING (' || qual || ')', '') || COALESCE(' WITH CHECK (' || with_check || ')', '')
            FROM t JOIN pg_policies ON tablename = relname AND quote_ident(schemaname) = relnamespace::regnamespace::text
            UNION ALL SELECT 9, t.oid, 'SETTING', '', 'ALTER TABLE ', ' SET (' || array_to_string(reloptions, ', ') || ')'
            FROM t WHERE reloptions IS NOT NULL
            UNION ALL SELECT 10, t.oid, 'SETTING', '', 'ALTER TABLE ', ' SET UNLOGGED' FROM t WHERE relpersistence = 'u'
            UNION ALL SELECT 11, t.oid, 'SETTING', '', 'ALTER TABLE ', ' REPLICA IDENTITY FULL'
            FROM t WHERE relreplident = 'f'
            UNION ALL SELECT 12, t.oid, 'SETTING', '', 'ALTER TABLE ', ' SET TABLESPACE ' || quote_ident(spcname)
            FROM t JOIN pg_tablespace s ON s.oid = reltablespace
            ) parts ORDER BY turn, oid, head, tail""";

    private PostgresDefinition() {}

    static TableDefinition read(
            Connection connection, String table, List<TableShape.ColumnShape> fields, boolean withCounters)
            throws SQLException {
        List<String> virtual = Queries.column(
                connection,
                "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?) AND attgenerated = 'v'",
                table);
        List<TablePart> parts = new ArrayList<>();
        for (TableShape.ColumnShape field : fields) {
            parts.add(TablePart.column(
                    field.name(),
                    declaration(field, withCounters, virtual.contains(field.name()))
                            + (field.nullable() ? "" : " NOT NULL")));
        }
        parts.addAll(Queries.list(connection, PARTS, PostgresDefinition::part, table));
        return new TableDefinition(Dialect.POSTGRESQL, parts, "");
    }

    private static String declaration(TableShape.ColumnShape field, boolean withCounters, boolean virtual) {
        String type = field.type().declaration();
        TableShape.IdCounter counter = field.counter();
        if (field.generatedSql() != null) {
            return type + " GENERATED ALWAYS AS (" + field.generatedSql() + (virtual ? ") VIRTUAL" : ") STORED");
        }
        if (counter == null || (withCounters && counter.ownName() == null)) {
            return field.defaultSql() == null ? type : type + " DEFAULT " + field.defaultSql();
        }
        if (!withCounters) {
            return type;
        }
        if (field.defaultSql() != null) {
            return "serial" + field.type().length();
        }
        return "%s GENERATED %s AS IDENTITY (START WITH %s INCREMENT BY %s)"
                .formatted(type, counter.always() ? "ALWAYS" : "BY DEFAULT", counter.start(), counter.increment());
    }

    private static TablePart part(ResultSet row) throws SQLException {
        PartKind kind = PartKind.valueOf(row.getString(1));
        String name = row.getString(2);
        String head = row.getString(3);
        String tail = row.getString(4);
        return switch (kind) {
            case INDEX -> TablePart.index(name, !head.isEmpty(), tail);
            case TRIGGER -> {
                int event = head.indexOf(' ');
                String verb = ("CREATE " + head.substring(0, event)).strip() + " TRIGGER ";
                String template = verb + TablePart.NAME + head.substring(event) + "ON " + TablePart.TABLE + tail;
                yield new TablePart(kind, name, template, false);
            }
            case SETTING -> TablePart.setting(head + TablePart.TABLE + tail);
            default -> TablePart.constraint(kind, name, tail);
        };
    }
}
