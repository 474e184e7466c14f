package io.shardjdbc.internal.dialect.bulk;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts statements together from PostgreSQL's catalog. What came with an extension comes back with it, and is left out. */
record PostgresObjects(Connection connection, OtherSchemas others) implements ObjectDialect {
    private static final String TYPES = """
            , objects (oid, kind, name, creation) AS (
            SELECT 0::oid, 'schema', rtrim(filed, '.'), 'CREATE SCHEMA IF NOT EXISTS ' || rtrim(path, '.') FROM home WHERE path <> ''
              UNION ALL SELECT oid, 'extension', extname, concat(format('CREATE EXTENSION IF NOT EXISTS %I', extname), ' SCHEMA ' || NULLIF(rtrim(path, '.'), ''))
                FROM pg_extension JOIN home ON space = extnamespace WHERE extname <> 'plpgsql'
            UNION ALL SELECT oid, 'collation', filed || collname, format('CREATE COLLATION %s%I (provider = %s, locale = %L, deterministic = %s)',
                    path, collname, CASE collprovider WHEN 'i' THEN 'icu' ELSE 'libc' END,
                    COALESCE(to_jsonb(c) ->> 'colliculocale', to_jsonb(c) ->> 'colllocale', collcollate), collisdeterministic::text)
                FROM pg_collation c JOIN home ON space = collnamespace
            UNION ALL SELECT t.oid, 'type', filed || typname, CASE typtype
                WHEN 'e' THEN format('CREATE TYPE %s%I AS ENUM (%s)', path, typname, (SELECT string_agg(quote_literal(enumlabel), ', '
                    ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))
                WHEN 'c' THEN format('CREATE TYPE %s%I AS (%s)', path, typname, (SELECT string_agg(format('%I %s', attname,
                    format_type(atttypid, atttypmod)), ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = typrelid AND NOT attisdropped))
                WHEN 'r' THEN format('CREATE TYPE %s%I AS RANGE (subtype = %s)', path, typname,
                    (SELECT format_type(rngsubtype, NULL) FROM pg_range WHERE rngtypid = t.oid))
                ELSE concat(format('CREATE DOMAIN %s%I AS %s', path, typname, format_type(typbasetype, typtypmod)),
                    ' COLLATE ' || NULLIF(typcollation, 0)::regcollation, ' DEFAULT ' || typdefault, CASE WHEN typnotnull THEN ' NOT NULL' END,
                    (SELECT string_agg(format(' CONSTRAINT %I %s', conname, pg_get_constraintdef(k.oid)), '')
                        FROM pg_constraint k WHERE contypid = t.oid AND contype = 'c')) END
                FROM pg_type t JOIN home ON space = typnamespace LEFT JOIN pg_class c ON c.oid = typrelid
                WHERE typtype IN ('e', 'd', 'r') OR relkind = 'c'
            UNION ALL SELECT c.oid, 'sequence', filed || relname, format('CREATE SEQUENCE %s%I AS %s INCREMENT %s MINVALUE %s MAXVALUE %s START %s CACHE %s %s',
                    path, relname, format_type(seqtypid, NULL), seqincrement, seqmin, seqmax, seqstart, seqcache, CASE WHEN seqcycle THEN 'CYCLE' END)
                FROM pg_class c JOIN pg_sequence ON seqrelid = c.oid JOIN home ON space = relnamespace
                WHERE NOT EXISTS (SELECT FROM pg_depend d LEFT JOIN pg_attrdef ON adrelid = refobjid AND adnum = refobjsubid WHERE objid = c.oid
                    AND (deptype = 'i' OR (deptype = 'a' AND strpos(pg_get_expr(adbin, adrelid), relname) > 0))))
            SELECT kind, name, '', creation, true, oid FROM objects o
            WHERE NOT EXISTS (SELECT FROM pg_depend WHERE objid = o.oid AND deptype IN ('e', 'i'))""";

    private static final String CODE = """
            , relations AS (SELECT c.*, CASE relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' END AS view,
                filed || relname AS title, path || quote_ident(relname) AS target FROM pg_class c JOIN home ON space = relnamespace
                WHERE NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')),
            routines AS (SELECT p.*, p.oid::regprocedure::text AS signature, path FROM pg_proc p JOIN home ON space = pronamespace
                WHERE NOT EXISTS (SELECT FROM pg_depend WHERE objid = p.oid AND deptype IN ('e', 'i'))),
            acls (subject, target, columns, owner, acl, usual) AS (
                SELECT title, target, '', relowner, relacl, NULL::aclitem[] FROM relations WHERE relkind IN ('v', 'm', 'S')
                UNION ALL SELECT title, target, format(' (%I)', attname), relowner, attacl, NULL
                    FROM relations r JOIN pg_attribute ON attrelid = r.oid WHERE view IS NOT NULL
                UNION ALL SELECT signature, 'ROUTINE ' || signature, '', proowner, proacl, acldefault('f', proowner) FROM routines
                UNION ALL SELECT filed || typname, format('TYPE %s%I', path, typname), '', typowner, typacl, acldefault('T', typowner)
                    FROM pg_type JOIN home ON space = typnamespace
              UNION ALL SELECT rtrim(filed, '.'), format('SCHEMA %I', nspname), '', nspowner, nspacl, NULL
                FROM pg_namespace JOIN home ON space = oid WHERE path <> '')
            SELECT CASE prokind WHEN 'p' THEN 'procedure' ELSE 'function' END, signature, '', pg_get_functiondef(oid), EXISTS (SELECT FROM pg_depend
                    WHERE refobjid = p.oid AND classid IN ('pg_attrdef'::regclass, 'pg_constraint'::regclass, 'pg_class'::regclass)), oid
                FROM routines p WHERE prokind <> 'a'
            UNION ALL SELECT 'function', signature, '', concat(format('CREATE AGGREGATE %s%I(%s) (SFUNC = %s, STYPE = %s', path, proname,
                    COALESCE(NULLIF(pg_get_function_arguments(oid), ''), '*'), aggtransfn, format_type(aggtranstype, NULL)),
                    ', FINALFUNC = ' || NULLIF(aggfinalfn, 0)::regproc, CASE WHEN aggfinalextra THEN ', FINALFUNC_EXTRA' END,
                    CASE aggkind WHEN 'h' THEN ', HYPOTHETICAL' END, ', INITCOND = ' || quote_literal(agginitval), ')'), false, oid
                FROM routines JOIN pg_aggregate ON aggfnoid = oid
            UNION ALL SELECT lower(view), title, '', concat(format('CREATE %s %s', view, target),
                    ' WITH (' || array_to_string(reloptions, ', ') || ')', ' AS ', rtrim(pg_get_viewdef(oid), ';'),
                    CASE WHEN NOT relispopulated THEN ' WITH NO DATA' END), false, oid FROM relations WHERE view IS NOT NULL
            UNION ALL SELECT 'index', indexrelid::regclass::text, title, pg_get_indexdef(indexrelid), false, indexrelid
                FROM relations r JOIN pg_index ON indrelid = r.oid WHERE view IS NOT NULL
            UNION ALL SELECT 'trigger', tgname, title, pg_get_triggerdef(g.oid), false, g.oid
                FROM relations r JOIN pg_trigger g ON tgrelid = r.oid WHERE view IS NOT NULL
            UNION ALL SELECT 'rule', rulename, title, pg_get_ruledef(w.oid), false, w.oid
                FROM relations r JOIN pg_rewrite w ON ev_class = r.oid WHERE rulename <> '_RETURN'
            UNION ALL SELECT 'setting', '', title, format('ALTER TABLE %s %s RULE %I', target, CASE ev_enabled WHEN 'D' THEN 'DISABLE'
                    WHEN 'A' THEN 'ENABLE ALWAYS' ELSE 'ENABLE REPLICA' END, rulename), false, w.oid
                FROM relations r JOIN pg_rewrite w ON ev_class = r.oid WHERE ev_enabled <> 'O'
            UNION ALL SELECT 'statistics', stxname, title, pg_get_statisticsobjdef(s.oid), false, s.oid
                FROM relations r JOIN pg_statistic_ext s ON stxrelid = r.oid
            UNION ALL SELECT 'setting', '', title, format('ALTER VIEW %s ALTER %I SET DEFAULT %s', target, attname, pg_get_expr(adbin, adrelid)), false, d.oid
                FROM relations r JOIN pg_attrdef d ON adrelid = r.oid JOIN pg_attribute ON attrelid = r.oid AND attnum = adnum WHERE relkind = 'v'
            UNION ALL SELECT 'setting', '', title, format('COMMENT ON %s %s%s IS %L', CASE objsubid WHEN 0 THEN view ELSE 'COLUMN' END,
                    target, '.' || quote_ident(attname), description), false, r.oid
                FROM relations r JOIN pg_description ON objoid = r.oid AND classoid = 'pg_class'::regclass
                LEFT JOIN pg_attribute ON attrelid = r.oid AND attnum = objsubid WHERE view IS NOT NULL
            UNION ALL SELECT 'setting', '', signature, format('COMMENT ON ROUTINE %s IS %L', signature, description), false, p.oid
                FROM routines p JOIN pg_description ON objoid = p.oid AND classoid = 'pg_proc'::regclass
            UNION ALL SELECT 'grant', '', subject, format('GRANT %s%s ON %s TO %s%s', privilege_type, columns, target,
                    CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END), false, grantee
                FROM acls, aclexplode(acl) WHERE grantee <> owner AND (grantee <> 0 OR usual IS NULL)
            UNION ALL SELECT 'grant', '', subject, format('REVOKE ALL ON %s FROM PUBLIC', target), false, 0
                FROM acls WHERE acl IS NOT NULL AND usual IS NOT NULL AND NOT EXISTS (SELECT FROM aclexplode(acl) WHERE grantee = 0)""";

    /** Row security spares a table's owner, so there it matters who that is. */
    private static final String OWNER = """
            SELECT relowner::regrole::text FROM pg_class
            WHERE oid = to_regclass(?) AND relrowsecurity AND NOT relforcerowsecurity""";

    private static final String UNCARRIED = """
            , objects (oid, kind, name, obstacle) AS (
            SELECT oid, 'schema', nspname::text, 'the configuration lists no table of it' FROM pg_namespace n
                WHERE oid NOT IN (SELECT space FROM home) AND nspname <> 'information_schema' AND nspname NOT LIKE 'pg\\_%'
                AND EXISTS (SELECT FROM pg_depend d WHERE refclassid = 'pg_namespace'::regclass AND refobjid = n.oid
                    AND classid IN ('pg_class'::regclass, 'pg_proc'::regclass, 'pg_type'::regclass)
                    AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = d.objid AND deptype = 'e'))
            UNION ALL SELECT oid, 'foreign table', oid::regclass::text, 'its rows are in another server' FROM pg_class
                WHERE relnamespace IN (SELECT space FROM home) AND relkind = 'f'
            UNION ALL SELECT oid, 'partitioning of', oid::regclass::text, 'the rows of all its partitions go into one table' FROM pg_class
                WHERE relnamespace IN (SELECT space FROM home) AND relkind = 'p'
            UNION ALL SELECT oid, 'inheritance from', oid::regclass::text, 'its heirs become tables of their own' FROM pg_class c
                WHERE relnamespace IN (SELECT space FROM home) AND relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
            UNION ALL SELECT objid, type, identity, 'import has no statement for it; take one from pg_dump'
                FROM pg_depend, pg_identify_object(classid, objid, 0) WHERE refclassid = 'pg_namespace'::regclass AND refobjid IN (SELECT space FROM home)
                AND classid::regclass::text ~ '^pg_(op|ts_|conversion)'
            UNION ALL SELECT 0, 'contents of', 'large objects', 'they belong to no table; columns keep their numbers'
                WHERE EXISTS (SELECT FROM pg_largeobject_metadata))
            SELECT kind, name, obstacle FROM objects o
            WHERE NOT EXISTS (SELECT FROM pg_depend WHERE objid = o.oid AND deptype = 'e')""";

    /** In the order of their making, which for what tables use is one in which they can be made again. */
    @Override
    public List<SchemaObject> ofSchema() throws SQLException {
        return Queries.list(
                connection,
                "(" + others.withHome() + TYPES + ") UNION ALL (" + others.withHome() + CODE + ") ORDER BY 6, 4",
                SchemaObject::read);
    }

    @Override
    public List<SchemaObject> ofTable(String physical, String logical) throws SQLException {
        String alter = "ALTER TABLE " + others.quoted(logical, Dialect.POSTGRESQL) + " OWNER TO ";
        return Queries.list(
                connection,
                OWNER,
                row -> SchemaObject.of(SchemaObject.OWNER, "", logical, "", alter + row.getString(1)),
                others.quoted(physical, Dialect.POSTGRESQL));
    }

    @Override
    public List<SchemaObject> uncarried() throws SQLException {
        return Queries.list(connection, others.withHome() + UNCARRIED, SchemaObject::readUncarried);
    }

    @Override
    public List<String> usableSchemas() throws SQLException {
        String sql = """
                SELECT nspname FROM pg_namespace n WHERE has_schema_privilege(oid, 'USAGE')
                    AND NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid AND relname = 'shard_catalog')""";
        List<String> usable = Queries.column(connection, sql);
        return uncarried().stream()
                .filter(object -> object.kind().equals(SchemaObject.SCHEMA) && usable.contains(object.name()))
                .map(SchemaObject::name)
                .toList();
    }

    @Override
    public @Nullable String obstacle(String kind, List<String> accounts) throws SQLException {
        for (String role : accounts) {
            if (!Queries.any(connection, "SELECT 1 WHERE to_regrole(?) IS NOT NULL", role)) {
                return "there is no role " + role;
            } else if (kind.equals(SchemaObject.OWNER)
                    && !Queries.any(connection, "SELECT 1 WHERE pg_has_role(to_regrole(?), 'MEMBER')", role)) {
                return "the account is no member of " + role
                        + ", and as the table's owner it would be spared by row security";
            }
        }
        return null;
    }
}
