package io.shardjdbc.internal.dialect.driver;

import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * PostgreSQL's large objects, through SQL. The driver's own {@code Blob} would keep using its physical connection after
 * that has gone to another borrower.
 */
public final class LargeObjects {
    private static final String OPEN_TO_READ = "lo_open(?::oid, x'40000'::int)";
    private static final String OPEN_TO_WRITE = "lo_open(?::oid, x'20000'::int)";

    private LargeObjects() {}

    /** Returns the new object's oid. */
    public static long create(Connection connection, byte[] content) throws SQLException {
        return call(connection, Long.class, "lo_from_bytea(0, ?)::bigint", content);
    }

    public static byte[] read(Connection connection, long oid, long offset, int length) throws SQLException {
        return call(connection, byte[].class, "lo_get(?::oid, ?, ?)", oid, offset, length);
    }

    public static String write(Connection connection, long oid, long offset, byte[] bytes) throws SQLException {
        return call(connection, String.class, "lo_put(?::oid, ?, ?)::text", oid, offset, bytes);
    }

    public static long length(Connection connection, long oid) throws SQLException {
        return call(connection, Long.class, "lo_lseek64(" + OPEN_TO_READ + ", 0, 2)", oid);
    }

    public static int truncate(Connection connection, long oid, long length) throws SQLException {
        return call(connection, Integer.class, "lo_truncate64(" + OPEN_TO_WRITE + ", ?)", oid, length);
    }

    private static <T> T call(Connection connection, Class<T> type, String function, Object... arguments)
            throws SQLException {
        return Queries.list(connection, "SELECT " + function, row -> type.cast(row.getObject(1)), arguments)
                .get(0);
    }
}
