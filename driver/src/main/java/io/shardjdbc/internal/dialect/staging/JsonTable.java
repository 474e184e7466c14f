package io.shardjdbc.internal.dialect.staging;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.staging.StagingDialect.Field;
import io.shardjdbc.internal.dialect.staging.StagingDialect.Inline;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Rows as a query over JSON_TABLE. The document is all ASCII, so that no character set of the session can spoil it. */
final class JsonTable {
    private JsonTable() {}

    static Inline of(List<Field> fields, List<@Nullable Object[]> rows) {
        StringJoiner selected = new StringJoiner(", ");
        StringJoiner declared = new StringJoiner(", ");
        for (int i = 0; i < fields.size(); i++) {
            ColumnType type = fields.get(i).type();
            selected.add(decoded("c" + i, type) + " AS " + fields.get(i).name());
            declared.add("c" + i + " " + encodedType(type) + " PATH '$.c" + i + "'");
        }
        // The LIMIT makes the server materialise the rows, and so lets it index them.
        return new Inline(
                "SELECT " + selected + " FROM JSON_TABLE(CONVERT(? USING utf8mb4), '$[*]' COLUMNS (" + declared
                        + ")) AS shard_rows LIMIT 9223372036854775807",
                List.of(json(rows, fields.size())));
    }

    /** In JSON, bytes travel as hexadecimal text. */
    private static String encodedType(ColumnType type) {
        return switch (type.kind()) {
            case BINARY ->
                (type.isUnbounded() ? "LONGTEXT" : "VARCHAR(" + 2 * type.length() + ")") + " CHARACTER SET ascii";
            // JSON_TABLE would turn JSON's null into SQL's.
            case JSON -> "LONGTEXT CHARACTER SET utf8mb4";
            // JSON_TABLE sets the bits of an incomplete byte.
            case BIT -> type.length() == 0 ? type.sql() : "BIT(" + (type.length() + 7) / 8 * 8 + ")";
            default -> type.declaration();
        };
    }

    private static String decoded(String column, ColumnType type) {
        if (type.kind() == Kind.JSON) {
            return "CAST(" + column + " AS JSON)";
        }
        if (type.kind() != Kind.BINARY) {
            return column;
        }
        // MariaDB reckons that UNHEX of a LONGTEXT has length 0, and cuts it to that. The cast lends its length.
        String bytes = "UNHEX(" + column + ")";
        return type.isUnbounded() ? "COALESCE(" + bytes + ", CAST(" + column + " AS BINARY))" : bytes;
    }

    private static String json(List<@Nullable Object[]> rows, int width) {
        StringBuilder json = new StringBuilder("[");
        for (@Nullable Object[] row : rows) {
            json.append(json.length() == 1 ? "{" : ",{");
            String separator = "";
            for (int i = 0; i < width; i++) {
                Object value = row[i];
                if (value != null) {
                    json.append(separator).append("\"c").append(i).append("\":");
                    quote(value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : (String) value, json);
                    separator = ",";
                }
            }
            json.append('}');
        }
        return json.append(']').toString();
    }

    private static void quote(String text, StringBuilder json) {
        json.append('"');
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next == '"' || next == '\\') {
                json.append('\\').append(next);
            } else if (next < ' ' || next > '~') {
                json.append("\\u").append(HexFormat.of().toHexDigits(next));
            } else {
                json.append(next);
            }
        }
        json.append('"');
    }
}
