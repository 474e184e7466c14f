package io.shardjdbc.internal.dialect.bulk;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts statements together from H2's information schema. */
record H2Objects(Connection connection) implements ObjectDialect {
    private static final String OBJECTS = """
            SELECT 'sequence', SEQUENCE_NAME, '', 'CREATE SEQUENCE ' || QUOTE_IDENT(SEQUENCE_NAME) || ' AS ' || DATA_TYPE
                || ' START WITH ' || START_VALUE || ' INCREMENT BY ' || INCREMENT || ' MINVALUE ' || MINIMUM_VALUE
                || ' MAXVALUE ' || MAXIMUM_VALUE || CASE CYCLE_OPTION WHEN 'YES' THEN ' CYCLE' ELSE '' END, TRUE
            FROM INFORMATION_SCHEMA.SEQUENCES WHERE SEQUENCE_SCHEMA = CURRENT_SCHEMA
            UNION ALL SELECT 'function', ROUTINE_NAME, '', 'CREATE ALIAS ' || QUOTE_IDENT(ROUTINE_NAME)
                || CASE MIN(IS_DETERMINISTIC) WHEN 'YES' THEN ' DETERMINISTIC' ELSE '' END
                || COALESCE(' AS ''' || REPLACE(MIN(ROUTINE_DEFINITION), '''', '''''') || '''', ' FOR ''' || MIN(EXTERNAL_NAME) || ''''), TRUE
            FROM INFORMATION_SCHEMA.ROUTINES WHERE ROUTINE_SCHEMA = CURRENT_SCHEMA AND ROUTINE_TYPE <> 'AGGREGATE' GROUP BY ROUTINE_NAME
            UNION ALL SELECT 'view', TABLE_NAME, '', 'CREATE VIEW ' || QUOTE_IDENT(TABLE_NAME) || ' (' || (SELECT
                LISTAGG(QUOTE_IDENT(COLUMN_NAME), ', ') WITHIN GROUP (ORDER BY ORDINAL_POSITION) FROM INFORMATION_SCHEMA.COLUMNS c
                WHERE c.TABLE_SCHEMA = v.TABLE_SCHEMA AND c.TABLE_NAME = v.TABLE_NAME) || ') AS ' || VIEW_DEFINITION, FALSE
            FROM INFORMATION_SCHEMA.VIEWS v WHERE TABLE_SCHEMA = CURRENT_SCHEMA""";

    private static final String OF_TABLE = """
            SELECT 'trigger', TRIGGER_NAME, CAST(?2 AS VARCHAR), 'CREATE TRIGGER ' || QUOTE_IDENT(TRIGGER_NAME) || ' ' || ACTION_TIMING || ' '
                || LISTAGG(EVENT_MANIPULATION, ', ') WITHIN GROUP (ORDER BY EVENT_MANIPULATION) || ' ON ' || QUOTE_IDENT(?2)
                || ' FOR EACH ' || ACTION_ORIENTATION || ' CALL ' || QUOTE_IDENT(JAVA_CLASS), FALSE
            FROM INFORMATION_SCHEMA.TRIGGERS WHERE TRIGGER_SCHEMA = CURRENT_SCHEMA AND EVENT_OBJECT_TABLE = ?1 AND JAVA_CLASS IS NOT NULL
            GROUP BY TRIGGER_NAME, ACTION_TIMING, ACTION_ORIENTATION, JAVA_CLASS
            UNION ALL SELECT 'grant', '', CAST(?2 AS VARCHAR), 'GRANT ' || PRIVILEGE_TYPE || ' ON ' || QUOTE_IDENT(?2) || ' TO ' || QUOTE_IDENT(GRANTEE), FALSE
            FROM INFORMATION_SCHEMA.TABLE_PRIVILEGES WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND TABLE_NAME = ?1""";

    private static final String UNCARRIED = """
            SELECT DISTINCT 'trigger', TRIGGER_NAME, 'H2 does not show its source' FROM INFORMATION_SCHEMA.TRIGGERS
                WHERE TRIGGER_SCHEMA = CURRENT_SCHEMA AND JAVA_CLASS IS NULL
            UNION SELECT 'aggregate', ROUTINE_NAME, 'import has no statement for it' FROM INFORMATION_SCHEMA.ROUTINES
                WHERE ROUTINE_SCHEMA = CURRENT_SCHEMA AND ROUTINE_TYPE = 'AGGREGATE'
            UNION SELECT 'schema', TABLE_SCHEMA, 'import reads one schema' FROM INFORMATION_SCHEMA.TABLES
                WHERE TABLE_SCHEMA <> CURRENT_SCHEMA AND UPPER(TABLE_SCHEMA) NOT IN ('INFORMATION_SCHEMA', 'PG_CATALOG')""";

    private static final String ACCOUNTS = """
            SELECT QUOTE_IDENT(USER_NAME) FROM INFORMATION_SCHEMA.USERS
            UNION SELECT QUOTE_IDENT(ROLE_NAME) FROM INFORMATION_SCHEMA.ROLES""";

    @Override
    public List<SchemaObject> ofSchema() throws SQLException {
        List<SchemaObject> objects = new ArrayList<>();
        for (SchemaObject object : Queries.list(connection, OBJECTS, SchemaObject::read)) {
            objects.add(object);
            objects.addAll(object.kind().equals(SchemaObject.VIEW) ? ofTable(object.name(), object.name()) : List.of());
        }
        return objects;
    }

    @Override
    public List<SchemaObject> ofTable(String physical, String logical) throws SQLException {
        return Queries.list(connection, OF_TABLE, SchemaObject::read, physical, logical);
    }

    @Override
    public List<SchemaObject> uncarried() throws SQLException {
        return Queries.list(connection, UNCARRIED, SchemaObject::readUncarried);
    }

    @Override
    public @Nullable String obstacle(String kind, List<String> accounts) throws SQLException {
        List<String> known = Queries.column(connection, ACCOUNTS);
        String missing = Each.find(accounts, account -> !known.contains(account));
        return missing == null ? null : "there is no user or role " + missing;
    }
}
