package io.shardjdbc.internal.cli.sql;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** How the values of a column are shown. */
public enum PrintedCell {
    NUMBER,
    BOOLEAN,
    BINARY,
    TEXT;

    public static PrintedCell of(ResultSetMetaData columns, int column) throws SQLException {
        return switch (columns.getColumnType(column)) {
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> NUMBER;
            case Types.DECIMAL, Types.NUMERIC, Types.REAL, Types.FLOAT, Types.DOUBLE -> NUMBER;
            case Types.BOOLEAN, Types.BIT -> BOOLEAN;
            // H2 calls a UUID binary.
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
                columns.getColumnTypeName(column).equalsIgnoreCase("uuid") ? TEXT : BINARY;
            default -> TEXT;
        };
    }

    /** The value in the database's own words, so that no time zone of the JVM's shifts it. */
    @Nullable
    String read(ResultSet row, int column) throws SQLException {
        if (this == BINARY) {
            byte[] bytes = row.getBytes(column);
            return bytes == null ? null : "0x" + HexFormat.of().formatHex(bytes);
        }
        String text = row.getString(column);
        if (text == null || this != BOOLEAN) {
            return text;
        }
        // MySQL's drivers call a TINYINT(1) boolean although it may hold 5, so digits stay digits.
        return switch (text) {
            case "t", "TRUE" -> "true";
            case "f", "FALSE" -> "false";
            default -> text;
        };
    }
}
