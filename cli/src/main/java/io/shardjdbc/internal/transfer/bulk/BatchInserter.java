package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Writes a batch of rows in the fastest way that the database has. */
public final class BatchInserter {
    /** Below the 65,535 that a statement prepared on a MySQL server may have. */
    private static final int MOST_PARAMETERS = 30_000;

    /** For a larger statement MariaDB's driver takes a buffer of 16 MB, and keeps it until it sends a small one. */
    static final int SMALL_BYTES = 1 << 20;

    static final int BATCH_BYTES = SMALL_BYTES * 7 / 8;

    private BatchInserter() {}

    /** Writes any number of rows on one connection, which must not be the one that reads them. */
    public static void writeAll(Connection connection, String table, RowFormat format, RowSource rows)
            throws SQLException {
        List<@Nullable Object[]> batch = new ArrayList<>();
        long[] bytes = {0};
        rows.forEach(row -> {
            batch.add(row);
            bytes[0] += RowFormat.bytes(row);
            if (bytes[0] >= BATCH_BYTES) {
                write(connection, table, format, batch);
                batch.clear();
                bytes[0] = 0;
            }
        });
        write(connection, table, format, batch);
    }

    static void write(Connection connection, String table, RowFormat format, List<@Nullable Object[]> rows)
            throws SQLException {
        if (RowFormat.speaksLines(connection)) {
            ByteList lines = new ByteList(0);
            for (@Nullable Object[] row : rows) {
                RowLines.encode(row, lines);
            }
            copy(connection, table, format, lines);
            return;
        }
        int atOnce = Math.max(1, MOST_PARAMETERS / format.columns().size());
        for (int from = 0; from < rows.size(); from += atOnce) {
            insert(connection, table, format, rows.subList(from, Math.min(rows.size(), from + atOnce)));
        }
    }

    private static void insert(Connection connection, String table, RowFormat format, List<@Nullable Object[]> rows)
            throws SQLException {
        StagingDialect values = StagingDialect.of(format.dialect());
        List<ColumnType> types = Each.map(format.columns(), Column::type);
        String one = "(" + Each.join(types, ",", values::placeholder) + ")";
        String sql = format.sql().insertInto(table, format.names()) + "VALUES "
                + String.join(",", Collections.nCopies(rows.size(), one));
        values.write(connection, sql, types, rows);
    }

    /** Only where the database {@link RowFormat#speaksLines}. */
    static void copy(Connection connection, String table, RowFormat format, ByteList lines) throws SQLException {
        CopyIn copy = connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY " + table + " (" + format.names() + ") FROM STDIN");
        copy.writeToCopy(lines.bytes(), 0, lines.size());
        copy.endCopy();
    }
}
