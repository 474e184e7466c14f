package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

final class H2Schema implements StandardSchema {

    /** Admin rights required, not enough rights, read-only database. */
    private static final Set<Integer> DENIED = Set.of(90040, 90096, 90097);

    /** No such table (three wordings), function alias or domain. */
    private static final Set<Integer> MISSING = Set.of(42102, 42103, 42104, 90077, 90120);

    private static final List<String> SEARCH_PATH_VARIABLES = List.of("SCHEMA");

    @Override
    public Inspector inspect(Connection connection, @Nullable String schema) {
        return new H2Inspector(connection, Objects.requireNonNullElse(schema, "PUBLIC"));
    }

    @Override
    public boolean sharesNames(PartKind kind) {
        return true;
    }

    @Override
    public String foreignKeyName(String table, List<String> columns, int attempt) {
        return "CONSTRAINT_%X_%d".formatted(table.toUpperCase(Locale.ROOT).hashCode(), attempt);
    }

    @Override
    public String indexTableKey(String keyName, String ownName, boolean primary, String columns) {
        return "CONSTRAINT " + ownName + (primary ? " PRIMARY KEY (" : " UNIQUE (") + columns + ")";
    }

    /** Any DDL takes the table's exclusive lock. */
    @Override
    public List<String> awaitWriters(String table) {
        return List.of(
                "ALTER TABLE " + table + " ADD CONSTRAINT shard_wait CHECK (TRUE) NOCHECK",
                "ALTER TABLE " + table + " DROP CONSTRAINT shard_wait");
    }

    @Override
    public boolean truncateRestartsIds(Connection connection) throws SQLException {
        return Queries.any(
                connection,
                "SELECT 1 FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME = 'MODE'"
                        + " AND SETTING_VALUE IN ('MySQL', 'MariaDB', 'MSSQLServer')");
    }

    @Override
    public String exactText(int length) {
        return "VARCHAR_CASESENSITIVE";
    }

    @Override
    public boolean tryLock(Connection connection, String name, boolean forTransaction) throws SQLException {
        return H2Locks.take(connection, name);
    }

    @Override
    public void unlock(Connection connection, String name) throws SQLException {
        H2Locks.release(connection, name);
    }

    @Override
    public List<String> tryLockEach(Connection connection, List<String> names) throws SQLException {
        return Each.filter(names, name -> H2Locks.take(connection, name));
    }

    @Override
    public List<String> locked(Connection connection, List<String> names) throws SQLException {
        return names.stream().filter(H2Locks.holders(connection)::containsKey).toList();
    }

    @Override
    public boolean isDenied(SQLException error) {
        return DENIED.contains(error.getErrorCode());
    }

    @Override
    public boolean isMissingObject(SQLException error) {
        return MISSING.contains(error.getErrorCode());
    }

    @Override
    public List<String> searchPathVariables() {
        return SEARCH_PATH_VARIABLES;
    }

    @Override
    public int longestName() {
        return 256;
    }

    @Override
    public boolean canRefer(ColumnType child, ColumnType parent) {
        List<Kind> kinds = List.of(child.kind(), parent.kind());
        return StandardSchema.areAlike(child.kind(), parent.kind())
                || NUMBERS.containsAll(kinds)
                || kinds.contains(Kind.TEXT);
    }

    @Override
    public @Nullable String foreignKeyIndex(String table, String nameOrEmpty, String columns, boolean real) {
        return real ? null : "CREATE INDEX ON " + table + " (" + columns + ")";
    }
}
