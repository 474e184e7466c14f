package io.shardjdbc.internal.server.protocol;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** Gives a value back MySQL's own spelling, where a JDBC driver or a sum in Java has changed it. */
final class ValueSpelling {
    /** MySQL writes a number without an exponent if its first digit is no further than this from the point. */
    private static final int PLAIN_DIGITS = 15;

    private ValueSpelling() {}

    /** As a string, MariaDB's driver moves a time that the JVM's zone skips. */
    static @Nullable String dateTime(ResultSet row, int index, int decimals) throws SQLException {
        LocalDateTime time;
        try {
            time = row.getObject(index, LocalDateTime.class);
        } catch (SQLException | DateTimeException zeroMonthOrDay) {
            time = null;
        }
        if (time == null) {
            return withFraction(row.getString(index), decimals);
        }
        String text = time.toString().replace('T', ' ');
        return withFraction(time.getSecond() == 0 && time.getNano() == 0 ? text + ":00" : text, decimals);
    }

    static @Nullable String withFraction(@Nullable String time, int decimals) {
        if (time == null || decimals >= ColumnDefinition.NO_FIXED_DECIMALS) {
            return time;
        }
        String padded = time + (time.contains(".") ? "" : ".") + "0".repeat(decimals);
        return padded.substring(0, padded.indexOf('.') + (decimals == 0 ? 0 : decimals + 1));
    }

    static @Nullable String year(@Nullable String text, long length) {
        return text == null ? null : "0".repeat((int) Math.max(0, length - text.length())) + text;
    }

    static @Nullable String real(@Nullable String text, int decimals) {
        if (text == null) {
            return null;
        } else if (decimals < ColumnDefinition.NO_FIXED_DECIMALS) {
            boolean spelt = !text.contains("E") && text.length() - text.indexOf('.') == decimals + 1;
            return spelt
                    ? text
                    : new BigDecimal(text)
                            .setScale(decimals, RoundingMode.HALF_EVEN)
                            .toPlainString();
        } else if (!text.endsWith(".0") && !text.contains("E")) {
            return text;
        }
        BigDecimal number = new BigDecimal(text).stripTrailingZeros();
        int exponent = number.precision() - number.scale() - 1;
        return exponent >= -PLAIN_DIGITS && (exponent < PLAIN_DIGITS || number.scale() > 0)
                ? number.toPlainString()
                : number.scaleByPowerOfTen(-exponent).toPlainString() + "e" + exponent;
    }
}
