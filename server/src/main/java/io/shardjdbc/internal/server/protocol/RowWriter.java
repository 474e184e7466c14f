package io.shardjdbc.internal.server.protocol;

import io.shardjdbc.internal.dialect.query.DateText;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes one row. Values travel as the node spelt them, so none passes through the JVM's time zone. */
record RowWriter(PacketWriter out, ClientCharset charset) {
    static final int NULL = 0xfb;

    /** A binary row starts with a zero byte, and its map of NULLs with two unused bits. */
    private static final int FIRST_NULL_BIT = 10;

    private static final int MICROSECOND_DIGITS = 6;
    private static final int HOURS_PER_DAY = 24;
    private static final Pattern NOT_A_DIGIT = Pattern.compile("\\D");

    void text(ResultSet row, List<ColumnDefinition> columns) throws SQLException {
        for (int i = 0; i < columns.size(); i++) {
            Object value = read(row, i + 1, columns.get(i));
            if (value == null) {
                out.int1(NULL);
            } else {
                counted(value, columns.get(i));
            }
        }
    }

    void binary(ResultSet row, List<ColumnDefinition> columns) throws SQLException {
        out.bytes(new byte[(FIRST_NULL_BIT + columns.size() + Byte.SIZE - 1) / Byte.SIZE]);
        for (int i = 0; i < columns.size(); i++) {
            Object value = read(row, i + 1, columns.get(i));
            if (value == null) {
                out.setBit(FIRST_NULL_BIT + i);
            } else {
                binary(value, columns.get(i));
            }
        }
    }

    private void binary(Object value, ColumnDefinition column) {
        switch (column.type()) {
            case TINY, SHORT, LONG, INT24, LONGLONG, YEAR ->
                out.integer(column.type().width, new BigDecimal((String) value).longValue());
            case FLOAT -> out.integer(Float.BYTES, Float.floatToIntBits(Float.parseFloat((String) value)));
            case DOUBLE -> out.integer(Double.BYTES, Double.doubleToLongBits(Double.parseDouble((String) value)));
            case DATE, DATETIME, TIMESTAMP -> date((String) value);
            case TIME -> time((String) value);
            default -> counted(value, column);
        }
    }

    private void counted(Object value, ColumnDefinition column) {
        ClientCharset encoding = column.isText() ? charset : ClientCharset.UTF8MB4;
        out.counted(value instanceof String text ? encoding.encode(text) : (byte[]) value);
    }

    private void date(String text) {
        int[] parts = Arrays.copyOf(numbers(text), 6);
        int microseconds = microseconds(text);
        int length = microseconds > 0
                ? 11
                : parts[3] + parts[4] + parts[5] > 0 ? 7 : parts[0] + parts[1] + parts[2] > 0 ? 4 : 0;
        ByteBuffer bytes =
                ByteBuffer.allocate(11).order(ByteOrder.LITTLE_ENDIAN).putShort((short) parts[0]);
        Arrays.stream(parts).skip(1).forEach(part -> bytes.put((byte) part));
        out.counted(Arrays.copyOf(bytes.putInt(microseconds).array(), length));
    }

    private void time(String text) {
        boolean negative = text.startsWith("-");
        int[] parts = numbers(negative ? text.substring(1) : text);
        int microseconds = microseconds(text);
        out.int1(microseconds > 0 ? 12 : 8).int1(negative ? 1 : 0).integer(4, parts[0] / HOURS_PER_DAY);
        out.int1(parts[0] % HOURS_PER_DAY).int1(parts[1]).int1(parts[2]);
        out.integer(microseconds > 0 ? 4 : 0, microseconds);
    }

    private static int[] numbers(String text) {
        return NOT_A_DIGIT.splitAsStream(text).mapToInt(Integer::parseInt).toArray();
    }

    private static int microseconds(String text) {
        int point = text.indexOf('.');
        return point < 0
                ? 0
                : Integer.parseInt((text.substring(point + 1) + "000000").substring(0, MICROSECOND_DIGITS));
    }

    /** A String, or else bytes. */
    private static @Nullable Object read(ResultSet row, int index, ColumnDefinition column) throws SQLException {
        return switch (column.type()) {
            case BIT -> bits(row, index);
            case DATE -> DateText.read(row, index);
            case DATETIME, TIMESTAMP -> ValueSpelling.dateTime(row, index, column.decimals());
            case TIME -> ValueSpelling.withFraction(row.getString(index), column.decimals());
            case FLOAT, DOUBLE -> ValueSpelling.real(row.getString(index), column.decimals());
            case YEAR -> ValueSpelling.year(row.getString(index), column.length());
            default -> column.type().isString() && !column.isText() ? row.getBytes(index) : row.getString(index);
        };
    }

    private static @Nullable Object bits(ResultSet row, int index) throws SQLException {
        Object value = row.getObject(index);
        if (value instanceof Boolean) {
            return new byte[] {(byte) row.getLong(index)};
        }
        return value == null || value instanceof byte[] ? value : row.getString(index);
    }
}
