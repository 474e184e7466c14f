package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.rules.RuleKeys;
import io.shardjdbc.rules.TextFold;
import io.shardjdbc.spi.Counter;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells which counter a column's value belongs to. It answers only where the database would neither round, cut nor
 * reinterpret the value; for any other, a reader asks the database and a writer forces a recount.
 */
record CountedColumn(Column column, TextFold fold) {
    /** Whatever is asked for becomes a field in Redis. */
    private static final int LONGEST_ASKED = 1_000;

    private static final Pattern NUMBER = Pattern.compile("-?[0-9]{1,100}(\\.[0-9]{1,100})?");
    private static final Pattern DAY = Pattern.compile("[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])");
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** Null for a type or collation of which we cannot tell what is equal. */
    static @Nullable CountedColumn of(Table table, Column column, Dialect dialect) {
        Optional<TextFold> fold = switch (column.type().kind()) {
            case INTEGER, DECIMAL, BOOLEAN, DATE, UUID -> Optional.of(TextFold.EXACT);
            case TEXT, ENUM -> foldOf(table, column, dialect);
            default -> Optional.empty();
        };
        return fold.map(known -> new CountedColumn(column, known)).orElse(null);
    }

    private static Optional<TextFold> foldOf(Table table, Column column, Dialect dialect) {
        String collation = Objects.requireNonNullElse(column.type().collation(), "");
        return SchemaDialect.of(dialect)
                .textFold(
                        collation, table.shape().fields().get(column.position()).customEquality());
    }

    /** For {@code column = value}. Text beside a number is compared by other rules than it is stored by. */
    @Nullable
    Counter asked(Object value) {
        Kind kind = column.type().kind();
        boolean numeric = kind == Kind.INTEGER || kind == Kind.DECIMAL;
        return numeric != value instanceof Number || (value instanceof String text && text.length() > LONGEST_ASKED)
                ? null
                : stored(value);
    }

    /** For a row's value, as a Java object or as the database's text for it. */
    @Nullable
    Counter stored(Object value) {
        String spelling = spell(value);
        return spelling == null ? null : new Counter(slotPrefix() + fold.apply(spelling), spelling);
    }

    ColumnType type() {
        return column.type();
    }

    boolean owns(Counter counter) {
        return counter.slot().startsWith(slotPrefix());
    }

    private String slotPrefix() {
        return column.name() + "=";
    }

    private @Nullable String spell(Object value) {
        ColumnType type = column.type();
        return switch (type.kind()) {
            case INTEGER, DECIMAL -> number(value instanceof Boolean truth ? (truth ? 1 : 0) : value, type);
            case BOOLEAN ->
                switch (value.toString().toLowerCase(Locale.ROOT)) {
                    case "t", "true" -> "true";
                    case "f", "false" -> "false";
                    default -> null;
                };
            case DATE ->
                value instanceof String || value instanceof LocalDate || value instanceof java.sql.Date
                        ? matching(DAY, value.toString())
                        : null;
            case UUID ->
                value instanceof String || value instanceof UUID
                        ? matching(UUID_TEXT, value.toString().toLowerCase(Locale.ROOT))
                        : null;
            // MySQL takes digits for the position of a label.
            case ENUM -> value instanceof String label && RuleKeys.integer(label.strip()) == null ? label : null;
            default ->
                value instanceof String text
                                && (type.length() == 0 || text.codePointCount(0, text.length()) <= type.length())
                        ? text
                        : null;
        };
    }

    private static @Nullable String number(Object value, ColumnType type) {
        boolean exact = value instanceof String
                || (value instanceof Number && !(value instanceof Double || value instanceof Float));
        String digits = exact ? matching(NUMBER, RuleKeys.text(value)) : null;
        if (digits == null) {
            return null;
        }
        BigDecimal number = new BigDecimal(digits).stripTrailingZeros();
        return fits(number, type) ? number.toPlainString() : null;
    }

    private static boolean fits(BigDecimal number, ColumnType type) {
        if (type.unsigned() && number.signum() < 0) {
            return false;
        } else if (type.kind() == Kind.INTEGER) {
            long bits = type.length() * Byte.SIZE - (type.unsigned() ? 0 : 1);
            return number.scale() <= 0 && number.toBigInteger().bitLength() <= bits;
        }
        return type.scale() < 0
                || (number.scale() <= type.scale()
                        && (type.length() == 0 || number.precision() - number.scale() <= type.length() - type.scale()));
    }

    private static @Nullable String matching(Pattern pattern, String text) {
        return pattern.matcher(text).matches() ? text : null;
    }
}
