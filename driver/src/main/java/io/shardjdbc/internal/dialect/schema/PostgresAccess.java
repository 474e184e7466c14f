package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Errors;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;

/** PostgreSQL's owners, grants and row security. Tables are given by their quoted, qualified names. */
record PostgresAccess(Connection connection) {
    boolean hidesRows(String table) throws SQLException {
        return Queries.any(connection, "SELECT 1 WHERE row_security_active(to_regclass(?))", table);
    }

    /** The owner can lift FORCE for the length of the work. The table is locked meanwhile, so nobody else finds it so. */
    <T> T withAllRows(String table, Inspector.Work<T> work) throws SQLException {
        if (!hidesRows(table)) {
            return work.run();
        }
        if (!Queries.any(
                connection,
                "SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND pg_has_role(relowner, 'USAGE')",
                table)) {
            throw Errors.refused("This needs every row of " + table + ", and row security may hide some from this role."
                    + " Use the table's owner, or a role with BYPASSRLS.");
        }
        if (!connection.getAutoCommit()) {
            return unforced(table, work);
        }
        connection.setAutoCommit(false);
        try {
            T result = unforced(table, work);
            connection.commit();
            return result;
        } finally {
            connection.rollback();
            connection.setAutoCommit(true);
        }
    }

    private <T> T unforced(String table, Inspector.Work<T> work) throws SQLException {
        Savepoint forced = connection.setSavepoint();
        try {
            Queries.execute(connection, "ALTER TABLE " + table + " NO FORCE ROW LEVEL SECURITY");
            T result = work.run();
            Queries.execute(connection, "ALTER TABLE " + table + " FORCE ROW LEVEL SECURITY");
            connection.releaseSavepoint(forced);
            return result;
        } catch (SQLException | RuntimeException e) {
            connection.rollback(forced);
            throw e;
        }
    }

    List<String> sameOwner(String model, String table) throws SQLException {
        return Queries.list(
                connection,
                "SELECT relowner::regrole::text FROM pg_class WHERE oid = to_regclass(?)",
                row -> "ALTER TABLE " + table + " OWNER TO " + row.getString(1),
                model);
    }

    List<String> withoutDefaultGrants(String table) throws SQLException {
        return Queries.list(connection, """
                SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
                FROM pg_default_acl, aclexplode(defaclacl)
                WHERE defaclobjtype = 'r' AND pg_get_userbyid(defaclrole) = current_user AND grantee <> defaclrole""", row -> "REVOKE ALL ON " + table + " FROM " + row.getString(1));
    }

    void shareIdentity(String table) throws SQLException {
        for (String grant : Queries.column(connection, """
                SELECT DISTINCT format('GRANT USAGE ON SEQUENCE %s TO %s', s.oid::regclass,
                  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
                FROM pg_class t JOIN pg_depend ON refobjid = t.oid AND deptype = 'i' AND classid = 'pg_class'::regclass
                JOIN pg_class s ON s.oid = objid AND s.relkind = 'S' AND pg_has_role(s.relowner, 'USAGE'),
                LATERAL (SELECT t.relacl UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = t.oid) a (acl),
                aclexplode(acl)
                WHERE t.oid = to_regclass(?) AND privilege_type = 'INSERT' AND grantee <> t.relowner""", table)) {
            Queries.execute(connection, grant);
        }
    }
}
