package io.shardjdbc.internal.server.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.shardjdbc.internal.rows.ResultColumn;
import io.shardjdbc.internal.rows.SentColumns;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.mariadb.jdbc.client.Column;

/**
 * A result's column as the protocol describes it.
 *
 * @param length in bytes; for text, in UTF-8
 * @param typeName as the node's driver gives it, in capitals
 */
public record ColumnDefinition(
        ResultColumn.Origin origin,
        String tableAlias,
        String label,
        FieldType type,
        String typeName,
        boolean isText,
        long length,
        int flags,
        int decimals) {
    static final int NO_FIXED_DECIMALS = 31;

    private static final int NOT_NULL = 1;
    private static final int BLOB = 1 << 4;
    private static final int UNSIGNED = 1 << 5;
    private static final int BINARY = 1 << 7;
    private static final int AUTO_INCREMENT = 1 << 9;
    private static final int BINARY_COLLATION = 63;
    private static final int FIXED_FIELDS_LENGTH = 12;
    private static final long LONGEST = 0xffffffffL;
    private static final byte[] CATALOG = "def".getBytes(US_ASCII);

    static final ColumnDefinition PARAMETER = new ColumnDefinition(
            new ResultColumn.Origin("", "", "", ""), "", "?", FieldType.VAR_STRING, "", false, 0, BINARY, 0);

    /** The function gives the name that a client knows a table by. */
    public static ColumnDefinition of(
            ResultSetMetaData columns, int index, String database, UnaryOperator<String> logical) throws SQLException {
        String table = logical.apply(Objects.requireNonNullElse(columns.getTableName(index), ""));
        String catalog =
                Objects.requireNonNullElse(columns.getCatalogName(index), "").isEmpty() ? "" : database;
        String typeName = columns.getColumnTypeName(index).toUpperCase(Locale.ROOT);
        if (!(SentColumns.of(columns, index) instanceof Column sent)) {
            String name = table.isEmpty() ? "" : columns.getColumnName(index);
            return derived(
                    ResultColumn.read(columns, index), new ResultColumn.Origin(catalog, "", table, name), typeName);
        }
        FieldType type = FieldType.of(sent.getType().get());
        return new ColumnDefinition(
                new ResultColumn.Origin(catalog, "", table, sent.getColumnName()),
                logical.apply(sent.getTableAlias()),
                columns.getColumnLabel(index),
                type,
                typeName,
                !sent.isBinary(),
                sent.getColumnLength() & LONGEST,
                sent.getFlags(),
                sent.getDecimals());
    }

    /** From what JDBC tells, which is all but the flags for keys, defaults, ENUM, SET and ZEROFILL. */
    private static ColumnDefinition derived(ResultColumn column, ResultColumn.Origin origin, String typeName) {
        FieldType type = FieldType.named(typeName.replace(" UNSIGNED", ""));
        boolean isText = type.isString() && type != FieldType.GEOMETRY && !typeName.matches(".*(BINARY|BLOB)");
        int size = switch (type) {
            case DECIMAL ->
                column.type().precision()
                        + (column.type().scale() > 0 ? 1 : 0)
                        + (typeName.endsWith(" UNSIGNED") ? 0 : 1);
            default -> typeName.equals("BOOLEAN") ? 1 : column.type().displaySize();
        };
        int decimals = switch (type) {
            case DATETIME, TIMESTAMP -> Math.max(0, size - "0000-00-00 00:00:00.".length());
            case TIME -> Math.max(0, size - "-000:00:00.".length());
            case FLOAT, DOUBLE ->
                column.type().scale() == 0 ? NO_FIXED_DECIMALS : column.type().scale();
            default -> column.type().scale();
        };
        int flags = (column.nullable() == ResultSetMetaData.columnNoNulls ? NOT_NULL : 0)
                | (type.isBlob() ? BLOB : 0)
                | (typeName.endsWith(" UNSIGNED") || type == FieldType.YEAR ? UNSIGNED : 0)
                | (type.isString() && !isText ? BINARY : 0)
                | (column.has(ResultColumn.AUTO_INCREMENT) ? AUTO_INCREMENT : 0);
        long length = Math.min((long) size * (isText ? ClientCharset.UTF8MB4.widest : 1), LONGEST);
        return new ColumnDefinition(
                origin, origin.table(), column.label(), type, typeName, isText, length, flags, decimals);
    }

    PacketWriter write(PacketWriter out, ClientCharset charset, boolean extendedMetadata) {
        out.counted(CATALOG).counted(charset.encode(origin.catalog()));
        out.counted(charset.encode(tableAlias)).counted(charset.encode(origin.table()));
        out.counted(charset.encode(label)).counted(charset.encode(origin.column()));
        if (extendedMetadata) {
            out.counted(extendedType());
        }
        long bytes = isText && length < LONGEST ? length / ClientCharset.UTF8MB4.widest * charset.widest : length;
        out.int1(FIXED_FIELDS_LENGTH)
                .integer(2, isText ? charset.collation : BINARY_COLLATION)
                .integer(4, bytes);
        return out.int1(type.code).integer(2, flags).int1(decimals).integer(2, 0);
    }

    /** How MariaDB tells its drivers of the types that the protocol lacks: as a format (1), or as a type's name (0). */
    private byte[] extendedType() {
        boolean named = typeName.equals("UUID") || (type == FieldType.GEOMETRY && !typeName.equals("GEOMETRY"));
        if (!named && !typeName.equals("JSON")) {
            return new byte[0];
        }
        return ((named ? "\0" : "\1") + (char) typeName.length() + typeName.toLowerCase(Locale.ROOT))
                .getBytes(US_ASCII);
    }
}
