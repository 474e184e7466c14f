package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.dialect.driver.LargeObjects;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.rows.AbstractBlob;
import io.shardjdbc.internal.rows.Streams;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * A PostgreSQL large object. All of them live on the default node, wherever their rows are: a row holds only the oid,
 * may move to another node, and may reach the application through a third.
 */
final class LargeObject extends AbstractBlob {
    private static final int CHUNK_BYTES = 1 << 20;

    private final LogicalConnection connection;
    private final long oid;

    LargeObject(LogicalConnection connection, long oid) {
        this.connection = connection;
        this.oid = oid;
    }

    /** Stores a stream in the connection's transaction, and returns the oid. */
    static long create(LogicalConnection connection, InputStream content, long length) throws SQLException {
        if (!connection.session().inTransaction() && connection.getAutoCommit()) {
            // The object would be committed before its row, and stay for ever if that failed.
            throw Errors.of("Large objects cannot be used in autocommit mode. Start a transaction.", "25P01", 0);
        }
        long limit = length < 0 ? Long.MAX_VALUE : length;
        byte[] first = Streams.bytes(content, Math.min(limit, CHUNK_BYTES));
        LargeObject created =
                new LargeObject(connection, writing(connection, node -> LargeObjects.create(node, first)));
        for (long offset = CHUNK_BYTES; offset < limit && first.length == CHUNK_BYTES; offset += CHUNK_BYTES) {
            byte[] chunk = Streams.bytes(content, Math.min(limit - offset, CHUNK_BYTES));
            if (chunk.length == 0) {
                break;
            }
            created.write(offset, chunk);
        }
        return created.oid;
    }

    @Override
    public long length() throws SQLException {
        return connection.onDefaultNode(node -> LargeObjects.length(node, oid));
    }

    @Override
    public void truncate(long length) throws SQLException {
        writing(connection, node -> LargeObjects.truncate(node, oid, length));
    }

    @Override
    protected byte[] read(long offset, int length) throws SQLException {
        return connection.onDefaultNode(node -> LargeObjects.read(node, oid, offset, length));
    }

    @Override
    protected void write(long offset, byte[] bytes) throws SQLException {
        writing(connection, node -> LargeObjects.write(node, oid, offset, bytes));
    }

    private static <T> T writing(LogicalConnection connection, SqlFunction<Connection, T> work) throws SQLException {
        return connection.gate().call(() -> connection.session().writing(connection.defaultNode(), work));
    }
}
