package io.shardjdbc.internal.transfer.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows in transit as lines, which is a stored format. It is the text format of PostgreSQL's COPY in UTF-8, with two more
 * kinds of field for the other databases: a backslash and {@code B} before bytes, and a backslash and {@code A} before an
 * array, which is written as a line itself. A line includes its line feed.
 */
public final class RowLines {
    private static final String ESCAPED = "\\\t\n\r\b\f\013";
    private static final String LETTERS = "\\tnrbfv";
    private static final int LONG_DIGITS = 18;

    /** Takes lines, which it may keep. */
    public interface LineSink {
        void accept(byte[] line) throws SQLException;
    }

    private RowLines() {}

    public static byte[] encode(@Nullable Object[] row) throws SQLException {
        ByteList line = new ByteList(16 * row.length);
        encode(row, line);
        return line.toArray();
    }

    static void encode(@Nullable Object[] row, ByteList line) throws SQLException {
        for (int i = 0; i < row.length; i++) {
            if (i > 0) {
                line.add('\t');
            }
            write(row[i], line);
        }
        line.add('\n');
    }

    static void write(@Nullable Object value, ByteList line) throws SQLException {
        if (value == null) {
            writeEscape('N', line);
        } else if (value instanceof String || value instanceof Number || value instanceof Boolean) {
            writeEscaped(value.toString().getBytes(UTF_8), line);
        } else if (value instanceof byte[] bytes) {
            writeEscape('B', line);
            writeEscaped(bytes, line);
        } else if (value instanceof Object[] array) {
            writeEscape('A', line);
            writeEscaped(array.length == 0 ? new byte[0] : encode(array), line);
        } else {
            throw Errors.refused("Cannot write an array with an element of " + value.getClass() + " exactly.");
        }
    }

    private static void writeEscape(char letter, ByteList line) {
        line.add('\\');
        line.add(letter);
    }

    private static void writeEscaped(byte[] bytes, ByteList line) {
        int from = 0;
        for (int at = 0; at < bytes.length; at++) {
            if (needsEscape(bytes[at])) {
                line.add(bytes, from, at - from);
                writeEscaped(bytes[at], line);
                from = at + 1;
            }
        }
        line.add(bytes, from, bytes.length - from);
    }

    static void writeEscaped(byte each, ByteList line) {
        if (needsEscape(each)) {
            writeEscape(LETTERS.charAt(ESCAPED.indexOf(each)), line);
        } else {
            line.add((char) each);
        }
    }

    static boolean needsEscape(byte each) {
        return each == '\\' || (each >= '\b' && each <= '\r');
    }

    public static @Nullable Object[] decode(byte[] line) {
        List<@Nullable Object> row = new ArrayList<>();
        for (int from = 0; from < line.length; ) {
            int to = endOfField(line, from);
            row.add(value(line, from, to));
            from = to + 1;
        }
        return row.toArray();
    }

    /** One value, counted from 0, without the cost of the others. */
    static @Nullable Object field(byte[] line, int index) {
        int from = startOfField(line, index);
        return value(line, from, endOfField(line, from));
    }

    /** A field that has from 1 to 18 digits and nothing else, as a number; otherwise -1. */
    static long digits(byte[] line, int index) {
        int from = startOfField(line, index);
        int to = endOfField(line, from);
        long number = to > from && to - from <= LONG_DIGITS ? 0 : -1;
        for (int at = from; at < to && number >= 0; at++) {
            number = line[at] >= '0' && line[at] <= '9' ? 10 * number + (line[at] - '0') : -1;
        }
        return number;
    }

    private static int startOfField(byte[] line, int index) {
        int from = 0;
        for (int skipped = 0; skipped < index; skipped++) {
            from = endOfField(line, from) + 1;
        }
        return from;
    }

    private static int endOfField(byte[] line, int from) {
        int at = from;
        while (line[at] != '\t' && line[at] != '\n') {
            at++;
        }
        return at;
    }

    private static @Nullable Object value(byte[] line, int from, int to) {
        return switch (line[from] == '\\' ? line[from + 1] : 0) {
            case 'N' -> null;
            case 'B' -> unescaped(line, from + 2, to);
            case 'A' -> decode(unescaped(line, from + 2, to));
            default -> text(line, from, to);
        };
    }

    private static String text(byte[] line, int from, int to) {
        String raw = new String(line, from, to - from, UTF_8);
        return raw.indexOf('\\') < 0 ? raw : new String(unescaped(line, from, to), UTF_8);
    }

    private static byte[] unescaped(byte[] line, int from, int to) {
        byte[] bytes = new byte[to - from];
        int length = 0;
        for (int at = from; at < to; at++) {
            bytes[length++] = line[at] == '\\' ? (byte) ESCAPED.charAt(LETTERS.indexOf(line[++at])) : line[at];
        }
        return length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
    }
}
