package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.bulk.BulkDialect;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.error.Errors;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Has the server join a row's short values into one, which is nearly one of the {@link RowLines} already. That spares
 * both sides most of their work for each value. The marks in it are bytes that UTF-8 never has.
 */
final class JoinedRows {
    private static final byte END_OF_VALUE = (byte) 0xFF;
    private static final byte NULL = (byte) 0xFE;

    /** Stands for a value that comes in a column of its own. */
    private static final byte APART = (byte) 0xFD;

    private final StagingDialect values;
    private final List<ColumnType> apart = new ArrayList<>();
    private final List<String> selected = new ArrayList<>();

    /** Only where the database {@link BulkDialect#joinsValues}. */
    JoinedRows(RowFormat format) {
        BulkDialect sql = format.sql();
        values = StagingDialect.of(format.dialect());
        List<String> parts = new ArrayList<>();
        for (Column column : format.columns()) {
            String name = format.dialect().quote(column.name());
            String part = sql.joinable(name, column.type());
            if (part == null) {
                parts.add(sql.oneByte(APART));
                apart.add(column.type());
                selected.add(values.fetch(name, column.type()));
            } else {
                // CONCAT_WS would skip a NULL.
                parts.add(column.nullable() ? "COALESCE(" + part + ", " + sql.oneByte(NULL) + ")" : part);
            }
        }
        selected.add(0, "CONCAT_WS(" + sql.oneByte(END_OF_VALUE) + ", " + String.join(", ", parts) + ", '')");
    }

    String selectList() {
        return String.join(", ", selected);
    }

    /** The current row of a query of the {@link #selectList}. */
    byte[] line(ResultSet row) throws SQLException {
        byte[] joined = row.getBytes(1);
        if (joined == null) {
            throw Errors.refused("A row is longer than the server's max_allowed_packet. Raise that.");
        }
        int at = 0;
        for (; at < joined.length; at++) {
            byte each = joined[at];
            if (each == END_OF_VALUE) {
                joined[at] = '\t';
            } else if (each == NULL || each == APART || RowLines.needsEscape(each)) {
                break;
            }
        }
        byte[] line = at == joined.length ? joined : filledIn(joined, at, row);
        line[line.length - 1] = '\n';
        return line;
    }

    /** @param done how many bytes are as the line has them */
    private byte[] filledIn(byte[] joined, int done, ResultSet row) throws SQLException {
        ByteList line = new ByteList(2 * joined.length);
        line.add(joined, 0, done);
        int taken = 0;
        for (int at = done; at < joined.length; at++) {
            switch (joined[at]) {
                case END_OF_VALUE -> line.add('\t');
                case NULL -> RowLines.write(null, line);
                case APART -> RowLines.write(values.read(row, 2 + taken, apart.get(taken++)), line);
                default -> RowLines.writeEscaped(joined[at], line);
            }
        }
        return line.toArray();
    }
}
