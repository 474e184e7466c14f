package io.shardjdbc.internal.dialect.write;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** The statements for index tables that differ between databases. Names passed in are quoted. */
public record EntryDialect(Dialect dialect) {
    /** Whether others can wait for a row that is not yet committed, or is yet to be copied, without stopping its table. */
    public boolean showsOpenWrites() {
        return dialect != Dialect.H2;
    }

    /** Whether an entry may commit ahead of its row. H2 writes a commit to disk later, so the row might outlive it. */
    public boolean commitsAhead() {
        return dialect != Dialect.H2;
    }

    /** The start of a DELETE that locks only the entries that it names by their key. */
    public String deleteThrough(String part, String keyHint) {
        return keyHint.isEmpty() ? "DELETE FROM " + part : "DELETE " + part + " FROM " + part + keyHint;
    }

    /** What follows an INSERT so that an entry which is there stays. Only where it {@link #showsOpenWrites}. */
    public String keepingExisting(String anyColumn) {
        return dialect.isMySqlFamily()
                ? " ON DUPLICATE KEY UPDATE " + anyColumn + " = " + anyColumn
                : " ON CONFLICT DO NOTHING";
    }

    /** As {@link #keepingExisting}, but the entry gets the new values. */
    public String replacingExisting(List<String> key, List<String> columns) {
        return dialect.isMySqlFamily()
                ? " ON DUPLICATE KEY UPDATE " + Each.join(columns, ", ", column -> column + " = VALUES(" + column + ")")
                : " ON CONFLICT (" + String.join(", ", key) + ") DO UPDATE SET "
                        + Each.join(columns, ", ", column -> column + " = excluded." + column);
    }

    /** Whether a locking read passes over a row that is not yet committed, so that only {@link #otherWriters} tells of it. */
    public boolean listsWriters() {
        return dialect == Dialect.POSTGRESQL;
    }

    /** The other transactions, open or prepared, that have written to the table. One may get a new name as it prepares. */
    public Set<String> otherWriters(Connection connection, String table) throws SQLException {
        return Set.copyOf(Queries.column(connection, """
                SELECT virtualtransaction FROM pg_catalog.pg_locks
                WHERE mode = 'RowExclusiveLock' AND relation = to_regclass(?) AND pid IS DISTINCT FROM pg_backend_pid()
                  AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())""", table));
    }

    /**
     * On MySQL, a scan that waits for each entry that is being written, up to a bound on the key's first column. Below
     * REPEATABLE READ it keeps no lock, since no entry matches.
     */
    public String lockEachInTurn(String partWithHint, String column, String placeholder) {
        return "SELECT COUNT(*) FROM " + partWithHint + " WHERE " + column + " <= " + placeholder
                + " AND RAND() < 0 LOCK IN SHARE MODE";
    }
}
