package io.shardjdbc.internal.cli.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.cli.sql.PrintedCell;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The current row of a result as Redis takes it: bytes as they are, and anything else as its text in UTF-8. */
final class RowBytes {
    private final ResultSet rows;
    private final List<String> labels = new ArrayList<>();
    private final boolean[] binary;

    RowBytes(ResultSet rows) throws SQLException {
        ResultSetMetaData columns = rows.getMetaData();
        this.rows = rows;
        this.binary = new boolean[columns.getColumnCount()];
        for (int i = 0; i < binary.length; i++) {
            labels.add(columns.getColumnLabel(i + 1));
            binary[i] = PrintedCell.of(columns, i + 1) == PrintedCell.BINARY;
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
