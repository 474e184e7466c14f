package io.shardjdbc.internal.dialect.offload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Errors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

record MySqlOffload(Dialect dialect) implements OffloadDialect {
    private static final int NEEDS_PRIVILEGE = 1227;
    private static final String FRESH = "fresh";

    /** Prepared transactions whose connection is gone have no process, and so no database. */
    private static final String TRANSACTIONS = """
            SELECT /* %1$s */ CONCAT(t.trx_mysql_thread_id, ' ', t.trx_started)
            FROM information_schema.innodb_trx t LEFT JOIN information_schema.processlist p ON p.id = t.trx_mysql_thread_id
            WHERE t.trx_mysql_thread_id NOT IN (0, CONNECTION_ID()) AND (p.db IS NULL OR p.db = DATABASE())
            UNION ALL
            SELECT 'fresh' FROM information_schema.innodb_trx
            WHERE trx_mysql_thread_id = CONNECTION_ID() AND trx_query LIKE '%%%1$s%%'
            """;

    @Override
    public byte @Nullable [] content(ColumnType type, Object value) {
        if (type.kind() == Kind.BINARY) {
            return value instanceof String text ? text.getBytes(UTF_8) : value instanceof byte[] bytes ? bytes : null;
        }
        String text = type.kind() == Kind.TEXT ? Texts.of(value) : null;
        if (text == null) {
            return null;
        }
        byte[] bytes = text.getBytes(UTF_8);
        boolean ascii = bytes.length == text.length();
        boolean held = switch (String.valueOf(type.charset())) {
            case "utf8mb4" -> true;
            case "utf8", "utf8mb3" -> ascii || text.codePoints().allMatch(Character::isBmpCodePoint);
            default -> ascii && value instanceof String;
        };
        return held ? bytes : null;
    }

    @Override
    public @Nullable String conversion(ColumnType type, Object value) {
        if (!(value instanceof String)) {
            return null;
        }
        String given = " FROM (SELECT CONVERT(? USING utf8mb4) COLLATE utf8mb4_bin AS v) AS given WHERE ";
        if (type.kind() == Kind.JSON) {
            // MariaDB keeps JSON as it was written.
            return "SELECT " + (dialect == Dialect.MYSQL ? "CAST(v AS JSON)" : "v") + given + "JSON_VALID(v)";
        }
        return "SELECT v" + given + "v = CONVERT(CONVERT(v USING " + type.charset() + ") USING utf8mb4)";
    }

    @Override
    public boolean fits(ColumnType type, byte[] content) {
        // TINYTEXT and its kin are limited in bytes.
        return type.sql().toLowerCase(Locale.ROOT).endsWith("text")
                ? type.length() == 0 || content.length <= type.length()
                : OffloadDialect.super.fits(type, content);
    }

    @Override
    public String head(String column, ColumnType type, int length) {
        return "LEFT(" + column + ", " + length + ")";
    }

    @Override
    public String size(String column, ColumnType type) {
        return "LENGTH(" + column + ")";
    }

    /**
     * The server refreshes its list only when nobody has read it for a tenth of a second. So the query looks for itself
     * in it.
     */
    @Override
    public @Nullable Set<String> openTransactions(Connection connection) throws SQLException {
        Queries.execute(connection, "START TRANSACTION WITH CONSISTENT SNAPSHOT");
        try {
            Set<String> open = new HashSet<>(Queries.column(connection, TRANSACTIONS.formatted(UUID.randomUUID())));
            return open.remove(FRESH) ? open : null;
        } catch (SQLException e) {
            throw e.getErrorCode() != NEEDS_PRIVILEGE
                    ? e
                    : Errors.configuration(
                            "Collecting offloaded values needs the PROCESS privilege, to see which transactions are"
                                    + " open. Grant it, or run shard maintain under an account that has it.",
                            e);
        } finally {
            Queries.execute(connection, "COMMIT");
        }
    }
}
