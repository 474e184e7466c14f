package io.shardjdbc.internal.cli.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The current row of a result as Redis takes it: bytes as they are, and anything else as its text in UTF-8. */
final class RowBytes {
    private static final Set<Integer> BYTES = Set.of(Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB);

    private final ResultSet rows;
    private final List<String> labels = new ArrayList<>();
    private final boolean[] binary;

    RowBytes(ResultSet rows) throws SQLException {
        ResultSetMetaData columns = rows.getMetaData();
        this.rows = rows;
        this.binary = new boolean[columns.getColumnCount()];
        for (int i = 0; i < binary.length; i++) {
            labels.add(columns.getColumnLabel(i + 1));
            // H2 calls a UUID binary.
            binary[i] = BYTES.contains(columns.getColumnType(i + 1))
                    && !columns.getColumnTypeName(i + 1).equalsIgnoreCase("uuid");
        }
    }

    List<String> labels() {
        return labels;
    }

    /** Columns count from 0. */
    byte @Nullable [] get(int column) throws SQLException {
        if (binary[column]) {
            return rows.getBytes(column + 1);
        }
        String text = rows.getString(column + 1);
        return text == null ? null : text.getBytes(UTF_8);
    }
}
