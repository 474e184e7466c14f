package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Converts a value to a column's type as the database would, in the form that rules take. Where the result is not
 * certain, as for a number against a text column, the answer is null: a read then prunes nothing, and a write asks the
 * database.
 */
public final class KeyValues {
    /** SQL's NULL, as opposed to a value that we do not know. */
    public static final Object NULL = new Object();

    private static final Pattern NUMBER = Pattern.compile("[+-]?[0-9]{1,65}(\\.[0-9]{0,40})?");
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** Doubles tell apart all whole numbers of fewer bits than this. */
    private static final int EXACT_IN_DOUBLE = 53;

    /** Every number of this many digits fits in a long. */
    private static final int LONG_DIGITS = 18;

    private KeyValues() {}

    /** What an operand is in this execution: a Java value, {@link #NULL}, or null if only the database can say. */
    public static @Nullable Object of(Operand operand, StatementRun run) {
        if (operand.isExpression()) {
            return null;
        }
        Tokens tokens = run.tokens;
        int token = operand.token();
        Object value;
        if (tokens.kind(token) == TokenKind.PARAMETER) {
            int index = tokens.parameterIndex(token);
            value = index < run.parameters.length ? of(run.parameters[index]) : null;
        } else if (tokens.kind(token) == TokenKind.NUMBER) {
            value = number((operand.negated() ? "-" : "") + tokens.text(token));
        } else {
            value = tokens.kind(token) == TokenKind.STRING ? tokens.string(token) : NULL;
        }
        Kind cast = operand.cast();
        return cast == null || value == null || NULL.equals(value)
                ? value
                : compared(
                        new ColumnType(cast, "", 0, 6, false, null, null),
                        value,
                        tokens.syntax().dialect());
    }

    public static @Nullable Object of(Binding binding) {
        Object value = binding.value();
        return value == null ? NULL : binding.plain() ? value : null;
    }

    /** The key of the rows that are equal to the value. */
    public static @Nullable Object compared(ColumnType type, Object value, Dialect dialect) {
        return switch (type.kind()) {
            case INTEGER ->
                value instanceof Long
                        ? value
                        : value instanceof Integer small ? (Object) small.longValue() : whole(exact(value, dialect));
            case DECIMAL -> decimal(exact(value, dialect));
            case TEXT -> text(type, value);
            case ENUM -> value instanceof String label && !NUMBER.matcher(label).matches() ? label : null;
            case UUID -> uuid(value);
            case BINARY -> bytes(value, dialect);
            case BOOLEAN -> value instanceof Boolean ? value : truth(value);
            case DATE, DATETIME, INSTANT -> TimeKeys.exact(type, value, dialect);
            default -> null;
        };
    }

    /** The key of a row that is given the value: null also if the column would round, cut or pad it. */
    public static @Nullable Object stored(ColumnType type, Object value, Dialect dialect) {
        // Text that is compared with a number may pass through a double, but text that is stored does not.
        boolean numeric = type.kind() == Kind.INTEGER || type.kind() == Kind.DECIMAL;
        Object key = numeric
                        && value instanceof String text
                        && (isSmallWhole(text) || NUMBER.matcher(text).matches())
                ? fetched(type, text, dialect)
                : compared(type, value, dialect);
        boolean fits = switch (type.kind()) {
            case INTEGER ->
                key instanceof Long number
                        ? fits(number, type)
                        : key instanceof BigInteger big
                                && type.unsigned()
                                && big.signum() > 0
                                && big.bitLength() <= Long.SIZE;
            case DECIMAL -> key == null || fits(new BigDecimal(key.toString()), type);
            case TEXT ->
                !(key instanceof String text)
                        || type.length() == 0
                        || text.codePointCount(0, text.length()) <= type.length();
            case ENUM -> !dialect.has(Feature.ENUMS_ARE_TEXTS) || type.sql().contains("'" + key + "'");
            case BINARY ->
                !(key instanceof byte[] bytes)
                        || type.length() == 0
                        || (isPadded(type) ? bytes.length == type.length() : bytes.length <= type.length());
            default -> true;
        };
        return fits ? key : null;
    }

    /**
     * The key of a stored row, from its value in transit as a session in UTC gave it. Nothing about that is uncertain, so
     * null means that no rule places it, as for NaN or a zero date.
     */
    public static @Nullable Object fetched(ColumnType type, Object value, Dialect dialect) {
        if (!(value instanceof String text)) {
            return value;
        }
        try {
            return switch (type.kind()) {
                case INTEGER, DECIMAL -> isSmallWhole(text) ? Long.valueOf(text) : decimal(new BigDecimal(text));
                case DATE, DATETIME, INSTANT -> TimeKeys.fetched(type, text);
                case BOOLEAN, TEXT, BINARY, UUID -> compared(type, text, dialect);
                default -> text;
            };
        } catch (NumberFormatException notFinite) {
            return null;
        }
    }

    /** The id that a counter must pass for this key: an unsigned one beyond a long uses the counter up. */
    public static long asId(@Nullable Object key) {
        if (key instanceof BigInteger big && big.signum() > 0) {
            return Long.MAX_VALUE;
        }
        return key instanceof Long id ? id : Long.MIN_VALUE;
    }

    private static boolean fits(long number, ColumnType type) {
        long bits = type.length() <= 0 ? Long.SIZE : 8 * type.length();
        if (type.unsigned()) {
            return number >= 0 && (bits >= Long.SIZE || (number >> bits) == 0);
        }
        return bits >= Long.SIZE || (number >> (bits - 1)) == (number >> (Long.SIZE - 1));
    }

    /** Outside strict mode, MySQL stores the nearest number that the column has. */
    private static boolean fits(BigDecimal number, ColumnType type) {
        if (type.scale() < 0 || number.signum() == 0) {
            return true;
        }
        return number.scale() <= type.scale()
                && (type.length() == 0 || number.precision() - number.scale() <= type.length() - type.scale())
                && !(type.unsigned() && number.signum() < 0);
    }

    private static boolean isSmallWhole(String text) {
        int first = text.startsWith("-") ? 1 : 0;
        boolean small = text.length() > first && text.length() <= LONG_DIGITS;
        for (int i = first; small && i < text.length(); i++) {
            small = text.charAt(i) >= '0' && text.charAt(i) <= '9';
        }
        return small;
    }

    private static @Nullable Object number(String text) {
        if (isSmallWhole(text)) {
            return Long.valueOf(text);
        }
        return NUMBER.matcher(text).matches() ? new BigDecimal(text) : null;
    }

    private static @Nullable BigDecimal exact(Object value, Dialect dialect) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return BigDecimal.valueOf(((Number) value).longValue());
        }
        if (value instanceof BigInteger big) {
            return new BigDecimal(big);
        }
        if (value instanceof BigDecimal decimal) {
            return Math.abs(decimal.scale()) > 1000 ? null : decimal;
        }
        if (value instanceof Double real) {
            return real == Math.rint(real) && Math.getExponent(real) < EXACT_IN_DOUBLE
                    ? BigDecimal.valueOf(real.longValue())
                    : null;
        }
        if (!(value instanceof String text) || !NUMBER.matcher(text).matches()) {
            return null;
        }
        BigDecimal parsed = new BigDecimal(text);
        return dialect.has(Feature.COMPARES_TEXT_AS_DOUBLE)
                        && parsed.unscaledValue().bitLength() >= EXACT_IN_DOUBLE
                ? null
                : parsed;
    }

    private static @Nullable Object whole(@Nullable BigDecimal number) {
        Object key = decimal(number);
        return key instanceof BigDecimal ? null : key;
    }

    private static @Nullable Object decimal(@Nullable BigDecimal number) {
        if (number != null && number.scale() == 0 && number.precision() <= LONG_DIGITS) {
            return number.longValue();
        }
        BigDecimal bare = number == null ? null : number.stripTrailingZeros();
        if (bare == null || bare.scale() > 0) {
            return bare;
        }
        BigInteger big = bare.toBigInteger();
        return big.bitLength() < Long.SIZE ? (Object) big.longValue() : big;
    }

    private static @Nullable String text(ColumnType type, Object value) {
        if (!(value instanceof String || value instanceof Character)) {
            return null;
        }
        String text = value.toString();
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ' && isPadded(type)) {
            end--;
        }
        return text.substring(0, end);
    }

    private static boolean isPadded(ColumnType type) {
        String name = type.sql().toLowerCase(Locale.ROOT);
        return name.startsWith("char(")
                || name.startsWith("character(")
                || name.startsWith("binary(")
                || name.equals("bpchar");
    }

    private static @Nullable Object uuid(Object value) {
        if (value instanceof String text) {
            return UUID_TEXT.matcher(text).matches() ? UUID.fromString(text) : null;
        }
        return value instanceof UUID ? value : null;
    }

    private static byte @Nullable [] bytes(Object value, Dialect dialect) {
        if (dialect.has(Feature.HEX_TEXT_IS_BYTES)
                && value instanceof String text
                && text.matches("\\\\x(\\p{XDigit}{2})*+")) {
            return HexFormat.of().parseHex(text, 2, text.length());
        }
        return value instanceof byte[] bytes ? bytes : null;
    }

    private static @Nullable Boolean truth(Object value) {
        String text = value.toString();
        boolean spelt = text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false");
        return spelt ? Boolean.valueOf(text) : null;
    }
}
