package io.shardjdbc.internal.dialect;

import io.shardjdbc.internal.error.Each;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Collection;
import java.util.HexFormat;

/** Spells text as a literal, for the places where a parameter cannot stand. */
public final class Literals {
    private Literals() {}

    public static String string(String text, Syntax syntax) {
        String escaped = syntax.backslashEscapes() ? text.replace("\\", "\\\\") : text;
        return "'" + escaped.replace("'", "''") + "'";
    }

    /** A value of a row from MySQL, spelt so that it keeps its type. */
    public static String ofValue(ResultSet row, int column, Syntax syntax) throws SQLException {
        String text = row.getString(column);
        if (text == null) {
            return "NULL";
        }
        return switch (row.getMetaData().getColumnType(column)) {
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.DECIMAL -> text;
            case Types.REAL, Types.DOUBLE -> text.contains("e") || text.contains("E") ? text : text + "e0";
            case Types.DATE -> "DATE " + string(text, syntax);
            case Types.TIME -> "TIME " + string(text, syntax);
            case Types.TIMESTAMP -> "TIMESTAMP " + string(text, syntax);
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
                "_binary X'" + HexFormat.of().formatHex(row.getBytes(column)) + "'";
            default -> string(text, syntax);
        };
    }

    /** A parenthesised list for IN, which must not be empty. */
    public static String list(Collection<String> texts, Syntax syntax) {
        return "(" + Each.join(texts, ", ", text -> string(text, syntax)) + ")";
    }
}
