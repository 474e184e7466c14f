package io.shardjdbc.internal.rules;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a key as text or as a number, in one way for all of its Java types. */
public final class RuleKeys {
    private static final Pattern INTEGER = Pattern.compile("[+-]?[0-9]+");
    private static final DateTimeFormatter TO_SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
    private static final BigDecimal LOWEST = BigDecimal.valueOf(Long.MIN_VALUE);
    private static final BigDecimal HIGHEST = BigDecimal.valueOf(Long.MAX_VALUE);

    /** PostgreSQL's limit. Writing out a number such as 1e999999999 would exhaust the heap. */
    private static final int MOST_DIGITS = 131_072;

    private RuleKeys() {}

    /**
     * Returns the canonical text: plain digits without trailing zeros, the string itself, {@code
     * yyyy-MM-dd}, {@code yyyy-MM-dd HH:mm:ss} (an instant in UTC), or lower-case hexadecimal for bytes.
     */
    public static String text(Object key) {
        if (key instanceof String text) {
            return text;
        } else if (key instanceof BigDecimal number) {
            BigDecimal shortest = number.stripTrailingZeros();
            return Math.abs(shortest.scale()) > MOST_DIGITS ? shortest.toString() : shortest.toPlainString();
        } else if (key instanceof LocalDateTime time) {
            return TO_SECONDS.format(time);
        } else if (key instanceof Instant instant) {
            return TO_SECONDS.format(instant.atOffset(ZoneOffset.UTC));
        } else if (key instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        }
        return key.toString();
    }

    /** Returns the integer that the text spells with an optional sign and ASCII digits, or null. */
    public static @Nullable BigInteger integer(String text) {
        return text.length() <= MOST_DIGITS && INTEGER.matcher(text).matches() ? new BigInteger(text) : null;
    }

    /** Returns the key as a 64-bit integer, or null if it is not one. */
    public static @Nullable Long int64(Object key) {
        if (key instanceof Long number) {
            return number;
        }
        BigInteger number = integer(text(key));
        return number != null && number.bitLength() < Long.SIZE ? number.longValue() : null;
    }

    /** Returns the key as a number if it has a numeric type, or null. Text does not sort as numbers do. */
    static @Nullable BigDecimal number(@Nullable Object key) {
        if (key instanceof BigDecimal number) {
            return number;
        }
        return key instanceof Long || key instanceof BigInteger || key instanceof Integer
                ? new BigDecimal(key.toString())
                : null;
    }

    /** Returns the least 64-bit integer that a lower bound admits; a bound that is no number admits all. */
    static long lowest(@Nullable Object bound) {
        BigDecimal number = number(bound);
        return number == null ? Long.MIN_VALUE : round(number, RoundingMode.CEILING);
    }

    /** Returns the greatest 64-bit integer that an upper bound admits; a bound that is no number admits all. */
    static long highest(@Nullable Object bound) {
        BigDecimal number = number(bound);
        return number == null ? Long.MAX_VALUE : round(number, RoundingMode.FLOOR);
    }

    private static long round(BigDecimal number, RoundingMode mode) {
        BigDecimal clamped = number.max(LOWEST).min(HIGHEST);
        boolean fraction = clamped.precision() <= clamped.scale();
        // Any fraction rounds as a tenth does, and 1e-999999999 would take minutes to rescale.
        return (fraction ? BigDecimal.valueOf(clamped.signum(), 1) : clamped)
                .setScale(0, mode)
                .longValue();
    }
}
