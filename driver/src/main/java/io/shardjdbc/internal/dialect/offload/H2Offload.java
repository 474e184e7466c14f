package io.shardjdbc.internal.dialect.offload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** H2 parses bytes as JSON, but makes a JSON string of a text. */
final class H2Offload implements OffloadDialect {
    /** H2 shows no snapshots, so any session whose isolation level could keep one counts. */
    private static final String TRANSACTIONS = """
            SELECT SESSION_ID FROM INFORMATION_SCHEMA.SESSIONS
            WHERE SESSION_ID <> SESSION_ID()
              AND (CONTAINS_UNCOMMITTED OR EXECUTING_STATEMENT IS NOT NULL OR ISOLATION_LEVEL NOT LIKE 'READ %')
            """;

    @Override
    public byte @Nullable [] content(ColumnType type, Object value) {
        if (type.kind() == Kind.BINARY && value instanceof byte[] bytes) {
            return bytes;
        }
        String text = type.kind() == Kind.JSON ? null : Texts.of(value);
        return text == null ? null : text.getBytes(UTF_8);
    }

    @Override
    public @Nullable String conversion(ColumnType type, Object value) {
        return type.kind() == Kind.JSON ? "SELECT CAST(? AS JSON)" : null;
    }

    @Override
    public boolean fits(ColumnType type, byte[] content) {
        return type.length() == 0
                || content.length <= type.length()
                || (type.kind() == Kind.TEXT && new String(content, UTF_8).length() <= type.length());
    }

    @Override
    public void bind(PreparedStatement statement, int index, ColumnType type, byte[] content) throws SQLException {
        if (type.kind() == Kind.JSON) {
            statement.setBytes(index, content);
        } else {
            OffloadDialect.super.bind(statement, index, type, content);
        }
    }

    @Override
    public Object fromTransit(ColumnType type, Object value) {
        return type.kind() == Kind.JSON && value instanceof String text ? text.getBytes(UTF_8) : value;
    }

    @Override
    public String head(String column, ColumnType type, int length) {
        String whole = type.kind() == Kind.JSON ? "CAST(" + column + " AS VARCHAR)" : column;
        return "SUBSTRING(" + whole + " FROM 1 FOR " + length + ")";
    }

    @Override
    public String size(String column, ColumnType type) {
        return "OCTET_LENGTH(" + column + ")";
    }

    @Override
    public Set<String> openTransactions(Connection connection) throws SQLException {
        return Set.copyOf(Queries.column(connection, TRANSACTIONS));
    }
}
