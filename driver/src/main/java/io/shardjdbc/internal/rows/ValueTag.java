package io.shardjdbc.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * How values of one class are written and read. The codes are part of a stored format: add new ones, and never change
 * or reuse one.
 */
record ValueTag<T>(int code, Class<T> type, BiConsumer<ValueWriter, T> writer, Function<ValueReader, T> reader) {
    static final int NULL = 0;
    static final int ARRAY = 1;
    static final int MAP = 2;
    static final int VENDOR = 3;

    private static final List<ValueTag<?>> ALL = List.of(
            new ValueTag<>(4, String.class, (out, v) -> out.bytes(v.getBytes(UTF_8)), ValueReader::text),
            new ValueTag<>(5, byte[].class, ValueWriter::bytes, ValueReader::bytes),
            whole(6, Boolean.class, v -> v ? 1L : 0L, n -> n != 0),
            whole(7, Byte.class, Byte::longValue, Long::byteValue),
            whole(8, Short.class, Short::longValue, Long::shortValue),
            new ValueTag<>(9, Integer.class, (out, v) -> out.number(v), in -> (int) in.number()),
            new ValueTag<>(10, Long.class, ValueWriter::number, ValueReader::number),
            whole(11, Float.class, v -> (long) Float.floatToRawIntBits(v), n -> Float.intBitsToFloat(n.intValue())),
            whole(12, Double.class, Double::doubleToRawLongBits, Double::longBitsToDouble),
            new ValueTag<>(
                    13, BigInteger.class, (out, v) -> out.bytes(v.toByteArray()), in -> new BigInteger(in.bytes())),
            new ValueTag<>(
                    14,
                    BigDecimal.class,
                    (out, v) -> out.bytes(v.unscaledValue().toByteArray()).number(v.scale()),
                    in -> new BigDecimal(new BigInteger(in.bytes()), (int) in.number())),
            new ValueTag<>(
                    15,
                    UUID.class,
                    (out, v) -> out.number(v.getMostSignificantBits()).number(v.getLeastSignificantBits()),
                    in -> new UUID(in.number(), in.number())),
            whole(16, LocalDate.class, LocalDate::toEpochDay, LocalDate::ofEpochDay),
            whole(17, LocalTime.class, LocalTime::toNanoOfDay, LocalTime::ofNanoOfDay),
            new ValueTag<>(
                    18,
                    LocalDateTime.class,
                    (out, v) -> out.value(v.toLocalDate()).value(v.toLocalTime()),
                    in -> LocalDateTime.of(in.value(LocalDate.class), in.value(LocalTime.class))),
            textual(19, OffsetDateTime.class, OffsetDateTime::parse),
            textual(20, OffsetTime.class, OffsetTime::parse),
            textual(21, ZonedDateTime.class, ZonedDateTime::parse),
            textual(22, Instant.class, Instant::parse),
            textual(23, Duration.class, Duration::parse),
            whole(24, Date.class, Date::getTime, Date::new),
            whole(25, Time.class, Time::getTime, Time::new),
            new ValueTag<>(
                    26, Timestamp.class, (out, v) -> out.number(v.getTime()).number(v.getNanos()), ValueTag::timestamp),
            new ValueTag<>(
                    27,
                    Cell.class,
                    (out, v) -> out.value(v.value()).value(v.text()).value(v.exact()),
                    in -> new Cell(in.value(), (String) in.value(), in.value())),
            new ValueTag<>(28, StoredBlob.class, (out, v) -> out.bytes(v.content()), in -> new StoredBlob(in.bytes())),
            textual(29, StoredClob.class, StoredClob::new),
            textual(30, StoredXml.class, StoredXml::new),
            new ValueTag<>(
                    31,
                    StoredArray.class,
                    (out, v) -> out.value(v.getBaseTypeName())
                            .number(v.getBaseType())
                            .value(v.getArray())
                            .value(v.literal()),
                    in -> new StoredArray(
                            in.value(String.class), (int) in.number(), in.value(Object[].class), (String) in.value())),
            new ValueTag<>(
                    32,
                    Cell.Unreadable.class,
                    (out, v) -> out.value(v.message()).value(v.state()),
                    in -> new Cell.Unreadable(in.value(String.class), in.value(String.class))));

    static final Map<Class<?>, ValueTag<?>> BY_TYPE = index(ValueTag::type);
    static final Map<Integer, ValueTag<?>> BY_CODE = index(ValueTag::code);

    void write(ValueWriter out, Object value) {
        writer.accept(out.number(code), type.cast(value));
    }

    private static <T> ValueTag<T> whole(int code, Class<T> type, Function<T, Long> to, Function<Long, T> from) {
        return new ValueTag<>(code, type, (out, v) -> out.number(to.apply(v)), in -> from.apply(in.number()));
    }

    private static <T> ValueTag<T> textual(int code, Class<T> type, Function<String, T> parse) {
        return new ValueTag<>(
                code, type, (out, v) -> out.bytes(v.toString().getBytes(UTF_8)), in -> parse.apply(in.text()));
    }

    private static Timestamp timestamp(ValueReader in) {
        Timestamp timestamp = new Timestamp(in.number());
        timestamp.setNanos((int) in.number());
        return timestamp;
    }

    private static <K> Map<K, ValueTag<?>> index(Function<ValueTag<?>, K> key) {
        return ALL.stream().collect(Collectors.toMap(key, tag -> tag));
    }
}
