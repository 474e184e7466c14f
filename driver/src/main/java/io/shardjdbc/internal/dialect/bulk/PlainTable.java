package io.shardjdbc.internal.dialect.bulk;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * A table as its database lists it.
 *
 * @param from how a query names it
 */
public record PlainTable(String name, String from, long estimatedRows) {
    private static final String MYSQL_TABLES = """
            SELECT TABLE_NAME, TABLE_ROWS, FALSE FROM information_schema.TABLES
            WHERE TABLE_SCHEMA = DATABASE() AND TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED') ORDER BY 1""";

    /** A partitioned table stands for its partitions. Any other gives only its own rows, or its heirs' would come twice. */
    private static final String POSTGRESQL_TABLES = """
            SELECT filed || relname COLLATE "C", reltuples::bigint, relkind = 'r' FROM pg_class c JOIN home ON space = relnamespace
            WHERE relkind IN ('r', 'p') AND NOT relispartition
                AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e') ORDER BY 1""";

    private static final String H2_TABLES = """
            SELECT TABLE_NAME, ROW_COUNT_ESTIMATE, FALSE FROM INFORMATION_SCHEMA.TABLES
            WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND TABLE_TYPE = 'BASE TABLE' ORDER BY 1""";

    /** Lists the tables of a connection's schema and of those others, as they are filed. */
    public static List<PlainTable> list(Connection connection, Dialect dialect, OtherSchemas others)
            throws SQLException {
        String sql = dialect.isMySqlFamily()
                ? MYSQL_TABLES
                : dialect == Dialect.H2 ? H2_TABLES : others.withHome() + POSTGRESQL_TABLES;
        return Queries.list(connection, sql, row -> {
            String name = row.getString(1);
            return new PlainTable(
                    name,
                    (row.getBoolean(3) ? "ONLY " : "") + others.quoted(name, dialect),
                    Math.max(row.getLong(2), 0));
        });
    }
}
