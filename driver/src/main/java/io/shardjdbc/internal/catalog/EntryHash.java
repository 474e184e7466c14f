package io.shardjdbc.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.dialect.write.WriteDialect;
import io.shardjdbc.rules.TextFold;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the values of a unique key so that those which the database holds equal hash alike. A column for which that
 * cannot be promised is left out. Entries are stored by this hash, so it must never change.
 *
 * @param terms for each of the key's columns, how it is read: one of the constants here, or the name of a {@link
 *     TextFold}
 */
public record EntryHash(List<String> terms) {
    private static final String LEFT_OUT = "NONE";
    private static final String NUMBER = "NUMBER";
    private static final String UUID_TEXT = "UUID";
    private static final String BYTES = "BYTES";

    /** Those of which {@link WriteDialect#surelyStores} can tell whether they store a text unchanged. */
    private static final Set<String> CHARSETS =
            Set.of("utf8mb4", "utf16", "utf16le", "utf32", "utf8mb3", "utf8", "ucs2", "latin1", "ascii");

    static final EntryHash NOTHING = new EntryHash(List.of());

    static EntryHash of(UniqueKey key, TableShape shape, SchemaDialect ddl) {
        return !key.plain()
                ? NOTHING
                : new EntryHash(key.columns().stream()
                        .map(column -> term(shape.fields().get(column.position()), ddl))
                        .toList());
    }

    private static String term(TableShape.ColumnShape field, SchemaDialect ddl) {
        ColumnType type = field.type();
        return switch (type.kind()) {
            case INTEGER -> NUMBER;
            // A negative scale rounds to tens.
            case DECIMAL -> type.scale() >= 0 || type.length() == 0 ? NUMBER : LEFT_OUT;
            case UUID -> UUID_TEXT;
            case BINARY -> BYTES;
            case TEXT ->
                ddl.textFold(Objects.requireNonNullElse(type.collation(), ""), field.customEquality())
                        .filter(fold -> type.charset() == null || CHARSETS.contains(type.charset()))
                        .map(TextFold::name)
                        .orElse(LEFT_OUT);
            default -> LEFT_OUT;
        };
    }

    /** Whether it tells any values apart. */
    boolean spreads() {
        return terms.stream().anyMatch(term -> !term.equals(LEFT_OUT));
    }

    /**
     * Null if a value that counts is null, which stands for one that only the database can read.
     *
     * @param values of the key's columns, in transit or as a rule would take them; more may follow
     */
    public @Nullable Long of(List<? extends @Nullable Object> values) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (int i = 0; i < terms.size(); i++) {
            Object value = values.get(i);
            if (!terms.get(i).equals(LEFT_OUT)) {
                if (value == null) {
                    return null;
                }
                all.writeBytes(bytes(terms.get(i), value));
                all.write(0);
            }
        }
        return UUID.nameUUIDFromBytes(all.toByteArray()).getMostSignificantBits();
    }

    private static byte[] bytes(String term, Object value) {
        return switch (term) {
            case BYTES -> unpadded(value instanceof byte[] bytes ? bytes : fromText(value.toString()));
            case NUMBER -> number(value).getBytes(UTF_8);
            case UUID_TEXT -> value.toString().toLowerCase(Locale.ROOT).getBytes(UTF_8);
            default -> TextFold.valueOf(term).apply(value.toString()).getBytes(UTF_8);
        };
    }

    private static String number(Object value) {
        if (value instanceof Long || value instanceof Integer) {
            return value.toString();
        }
        try {
            return new BigDecimal(value.toString()).stripTrailingZeros().toPlainString();
        } catch (NumberFormatException notFinite) {
            return "";
        }
    }

    /** A column of fixed width fills its values up with zeros. */
    private static byte[] unpadded(byte[] bytes) {
        int end = bytes.length;
        while (end > 0 && bytes[end - 1] == 0) {
            end--;
        }
        return Arrays.copyOf(bytes, end);
    }

    /** PostgreSQL prints bytes in hexadecimal, or under {@code bytea_output = escape} with octal escapes. */
    private static byte[] fromText(String text) {
        if (text.startsWith("\\x")) {
            return HexFormat.of().parseHex(text, 2, text.length());
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int at = 0;
        while (at < text.length()) {
            int width = text.charAt(at) != '\\' ? 1 : text.charAt(at + 1) == '\\' ? 2 : 4;
            bytes.write(width == 4 ? Integer.parseInt(text, at + 1, at + 4, 8) : text.charAt(at));
            at += width;
        }
        return bytes.toByteArray();
    }
}
