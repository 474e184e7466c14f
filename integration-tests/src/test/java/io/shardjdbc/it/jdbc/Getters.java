package io.shardjdbc.it.jdbc;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/** Reads each value of a result with every getter that suits its type, for comparison with the plain driver. */
final class Getters {
    static final String FAILS = "fails";

    private interface Getter {
        @Nullable
        Object get(ResultSet row, int column) throws SQLException;
    }

    private static final Map<String, Getter> ANY =
            Map.of("getObject", ResultSet::getObject, "getString", ResultSet::getString);
    private static final Map<String, Getter> NUMBERS = Map.of(
            "getShort", ResultSet::getShort,
            "getInt", ResultSet::getInt,
            "getLong", ResultSet::getLong,
            "getFloat", ResultSet::getFloat,
            "getDouble", ResultSet::getDouble,
            "getBigDecimal", ResultSet::getBigDecimal,
            "as Long", (row, i) -> row.getObject(i, Long.class),
            "as BigDecimal", (row, i) -> row.getObject(i, BigDecimal.class));
    private static final Map<String, Getter> TRUTHS =
            Map.of("getBoolean", ResultSet::getBoolean, "getInt", ResultSet::getInt);
    private static final Map<String, Getter> TEXTS = Map.of(
            "getCharacterStream", ResultSet::getCharacterStream,
            "getLong", ResultSet::getLong,
            "as String", (row, i) -> row.getObject(i, String.class));
    private static final Map<String, Getter> BYTES =
            Map.of("getBytes", ResultSet::getBytes, "getBinaryStream", ResultSet::getBinaryStream);
    private static final Map<String, Getter> DATES = Map.of(
            // By its day: MariaDB's driver leaves the time in it.
            "getDate", (row, i) -> String.valueOf(row.getDate(i)),
            "getTimestamp", ResultSet::getTimestamp,
            "getTimestamp in Tokyo", (row, i) -> row.getTimestamp(i, tokyo()),
            "as LocalDate", (row, i) -> row.getObject(i, LocalDate.class),
            "as LocalDateTime", (row, i) -> row.getObject(i, LocalDateTime.class),
            "as OffsetDateTime", (row, i) -> row.getObject(i, OffsetDateTime.class));
    private static final Map<String, Getter> TIMES = Map.of(
            "getTime", ResultSet::getTime,
            "getTime in Tokyo", (row, i) -> row.getTime(i, tokyo()),
            "as LocalTime", (row, i) -> row.getObject(i, LocalTime.class));

    private Getters() {}

    /** By row, column and getter: what it gave and {@code wasNull}, or {@link #FAILS}. */
    static Map<String, String> readAll(ResultSet rows) throws SQLException, IOException {
        Map<String, String> answers = new LinkedHashMap<>();
        while (rows.next()) {
            for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                Map<String, Getter> getters = new LinkedHashMap<>(ANY);
                getters.putAll(suiting(rows.getMetaData().getColumnType(i)));
                String cell = "row %d, %s %s, "
                        .formatted(
                                rows.getInt(1),
                                rows.getMetaData().getColumnLabel(i),
                                rows.getMetaData().getColumnTypeName(i));
                for (Map.Entry<String, Getter> getter : getters.entrySet()) {
                    answers.put(cell + getter.getKey(), answer(getter.getValue(), rows, i));
                }
            }
        }
        return answers;
    }

    /** Where the plain driver has an answer and the other's differs. A getter that only we accept harms nobody. */
    static List<String> differences(Map<String, String> plain, Map<String, String> ours) {
        return plain.entrySet().stream()
                .filter(each ->
                        !each.getValue().equals(FAILS) && !each.getValue().equals(ours.get(each.getKey())))
                .map(each -> each.getKey() + ": " + each.getValue() + " but " + ours.get(each.getKey()))
                .toList();
    }

    private static Map<String, Getter> suiting(int type) {
        return switch (type) {
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.DECIMAL, Types.NUMERIC -> NUMBERS;
            case Types.REAL, Types.FLOAT, Types.DOUBLE -> NUMBERS;
            case Types.BIT, Types.BOOLEAN -> TRUTHS;
            case Types.CHAR, Types.VARCHAR, Types.LONGVARCHAR, Types.CLOB -> TEXTS;
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> BYTES;
            case Types.DATE, Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE -> DATES;
            case Types.TIME -> TIMES;
            case Types.ARRAY -> Map.of("getArray", ResultSet::getArray);
            default -> Map.of();
        };
    }

    private static String answer(Getter getter, ResultSet row, int column) throws IOException {
        try {
            Object value = getter.get(row, column);
            return (row.wasNull() ? "null " : "") + describe(value);
        } catch (SQLException | NumberFormatException e) {
            return FAILS;
        }
    }

    @SuppressWarnings("JavaUtilDate") // what JDBC returns
    private static String describe(@Nullable Object value) throws SQLException, IOException {
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        } else if (value instanceof InputStream stream) {
            return describe(stream.readAllBytes());
        } else if (value instanceof Reader reader) {
            StringWriter text = new StringWriter();
            reader.transferTo(text);
            return text.toString();
        } else if (value instanceof Clob clob) {
            return "clob " + describe(clob.getCharacterStream());
        } else if (value instanceof Blob blob) {
            return "blob " + describe(blob.getBinaryStream());
        } else if (value instanceof SQLXML xml) {
            return "xml " + xml.getString();
        } else if (value instanceof Array array) {
            return array.getBaseTypeName()
                    + array.getArray().getClass()
                    + Arrays.deepToString((Object[]) array.getArray());
        }
        String instant = value instanceof Date date ? " at " + date.getTime() : "";
        return value == null ? "" : value.getClass().getSimpleName() + " " + value + instant;
    }

    private static Calendar tokyo() {
        return new GregorianCalendar(TimeZone.getTimeZone("Asia/Tokyo"));
    }
}
