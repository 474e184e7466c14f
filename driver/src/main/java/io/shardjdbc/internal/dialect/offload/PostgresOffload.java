package io.shardjdbc.internal.dialect.offload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

final class PostgresOffload implements OffloadDialect {
    private static final Pattern HEX = Pattern.compile("\\\\x\\p{XDigit}*+");

    /** Sessions with no user are the server's own, such as autovacuum. */
    private static final String TRANSACTIONS = """
            SELECT l.virtualtransaction FROM pg_catalog.pg_locks l JOIN pg_catalog.pg_stat_activity a ON a.pid = l.pid
            WHERE l.locktype = 'virtualxid' AND l.virtualxid = l.virtualtransaction
              AND l.pid <> pg_catalog.pg_backend_pid() AND a.datname = pg_catalog.current_database()
              AND a.usesysid IS NOT NULL AND (a.backend_xid IS NOT NULL OR a.backend_xmin IS NOT NULL)
            """;

    @Override
    public byte @Nullable [] content(ColumnType type, Object value) {
        if (type.kind() == Kind.BINARY) {
            if (value instanceof String text
                    && text.length() % 2 == 0
                    && HEX.matcher(text).matches()) {
                return HexFormat.of().parseHex(text, 2, text.length());
            }
            return value instanceof byte[] bytes ? bytes : null;
        }
        return type.kind() == Kind.TEXT && value instanceof String text && text.indexOf('\0') < 0
                ? text.getBytes(UTF_8)
                : null;
    }

    @Override
    public @Nullable String conversion(ColumnType type, Object value) {
        // A cast to text would cut silently what an assignment rejects.
        return type.kind() == Kind.TEXT || value instanceof Number || value instanceof byte[]
                ? null
                : "SELECT CAST(? AS " + type.sql() + ")";
    }

    @Override
    public void bind(PreparedStatement statement, int index, ColumnType type, byte[] content) throws SQLException {
        if (type.kind() == Kind.JSON) {
            statement.setObject(index, new String(content, UTF_8), Types.OTHER);
        } else {
            OffloadDialect.super.bind(statement, index, type, content);
        }
    }

    @Override
    public Object toTransit(ColumnType type, byte[] content) {
        return type.kind() == Kind.BINARY ? "\\x" + HexFormat.of().formatHex(content) : new String(content, UTF_8);
    }

    @Override
    public String head(String column, ColumnType type, int length) {
        return "pg_catalog.substr(" + measurable(column, type) + ", 1, " + length + ")";
    }

    @Override
    public String size(String column, ColumnType type) {
        return "pg_catalog.octet_length(" + measurable(column, type) + ")";
    }

    @Override
    public boolean hidesRows(Connection connection, String quotedTable) throws SQLException {
        return Queries.any(connection, "SELECT 1 WHERE pg_catalog.row_security_active(CAST(? AS text))", quotedTable);
    }

    @Override
    public Set<String> openTransactions(Connection connection) throws SQLException {
        return Set.copyOf(Queries.column(connection, TRANSACTIONS));
    }

    private static String measurable(String column, ColumnType type) {
        return type.kind() == Kind.BINARY ? column : "CAST(" + column + " AS text)";
    }
}
