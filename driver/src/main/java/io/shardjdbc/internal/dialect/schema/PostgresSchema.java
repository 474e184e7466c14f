package io.shardjdbc.internal.dialect.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

final class PostgresSchema implements StandardSchema {
    private static final int NAME_BYTES = 63;
    private static final Set<String> DENIED = Set.of("42501", "25006");
    private static final Set<String> MISSING = Set.of("42P01", "42704", "42883", "3F000");

    private static final List<String> SEARCH_PATH_VARIABLES = List.of("search_path", "role", "session_authorization");

    @Override
    public Inspector inspect(Connection connection, @Nullable String schema) {
        return new PostgresInspector(connection, Objects.requireNonNullElse(schema, "public"));
    }

    @Override
    public boolean isTransactional() {
        return true;
    }

    @Override
    public boolean sharesNames(PartKind kind) {
        return kind == PartKind.KEY || kind == PartKind.INDEX;
    }

    /** The server shortens the longer of the two parts, a character at a time, until the name fits. */
    @Override
    public String foreignKeyName(String table, List<String> columns, int attempt) {
        String label = attempt == 1 ? "_fkey" : "_fkey" + (attempt - 1);
        StringBuilder first = new StringBuilder(table);
        StringBuilder second = new StringBuilder(String.join("_", columns));
        while (bytes(first) + 1 + bytes(second) + label.length() > NAME_BYTES) {
            StringBuilder longer = bytes(first) > bytes(second) ? first : second;
            longer.setLength(longer.offsetByCodePoints(longer.length(), -1));
        }
        return first + "_" + second + label;
    }

    private static int bytes(CharSequence text) {
        return text.toString().getBytes(UTF_8).length;
    }

    @Override
    public String indexTableKey(String keyName, String ownName, boolean primary, String columns) {
        return "CONSTRAINT " + ownName + " PRIMARY KEY (" + columns + ")";
    }

    @Override
    public List<String> awaitWriters(String table) {
        return List.of("DO $shard$ BEGIN LOCK TABLE " + table + " IN SHARE MODE; END $shard$");
    }

    @Override
    public String exactText(int length) {
        return "TEXT";
    }

    @Override
    public boolean tryLock(Connection connection, String name, boolean forTransaction) throws SQLException {
        return call(connection, forTransaction ? "pg_try_advisory_xact_lock" : "pg_try_advisory_lock", name);
    }

    @Override
    public void unlock(Connection connection, String name) throws SQLException {
        call(connection, "pg_advisory_unlock", name);
    }

    @Override
    public List<String> tryLockEach(Connection connection, List<String> names) throws SQLException {
        return LockNames.passing(connection, "pg_try_advisory_lock(hashtextextended(?, 0))", names);
    }

    /** The shared lock ends with the statement, since the connection is in autocommit. */
    @Override
    public List<String> locked(Connection connection, List<String> names) throws SQLException {
        return LockNames.passing(connection, "NOT pg_try_advisory_xact_lock_shared(hashtextextended(?, 0))", names);
    }

    private static boolean call(Connection connection, String function, String name) throws SQLException {
        return Queries.any(connection, "SELECT 1 WHERE " + function + "(hashtextextended(?, 0))", name);
    }

    @Override
    public boolean isDenied(SQLException error) {
        return error.getSQLState() != null && DENIED.contains(error.getSQLState());
    }

    @Override
    public boolean isMissingObject(SQLException error) {
        return error.getSQLState() != null && MISSING.contains(error.getSQLState());
    }

    @Override
    public List<String> searchPathVariables() {
        return SEARCH_PATH_VARIABLES;
    }

    @Override
    public int longestName() {
        return NAME_BYTES;
    }

    @Override
    public int nameLength(String name) {
        return bytes(name);
    }

    @Override
    public boolean identifiesTable(String column) {
        return column.equals("tableoid");
    }

    /** The server converts the child's value, and by itself only towards a less exact type. */
    @Override
    public boolean canRefer(ColumnType child, ColumnType parent) {
        int rank = NUMBERS.indexOf(child.kind());
        return StandardSchema.areAlike(child.kind(), parent.kind())
                || (rank >= 0 && (parent.kind() == Kind.FLOAT || rank < NUMBERS.indexOf(parent.kind())));
    }
}
