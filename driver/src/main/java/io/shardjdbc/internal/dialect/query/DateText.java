package io.shardjdbc.internal.dialect.query;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the dates that MySQL stores and no calendar has, such as 1980-00-00. */
public final class DateText {
    /** From the binary protocol, MariaDB's driver gives such a DATE nowhere but in its error. */
    private static final Pattern UNDECODED = Pattern.compile("value '([-\\d]{10})' cannot be decoded as Date");

    private DateText() {}

    /** As {@code getString}, for a column of any type. */
    public static @Nullable String read(ResultSet row, int column) throws SQLException {
        try {
            return row.getString(column);
        } catch (SQLException e) {
            Matcher date = UNDECODED.matcher(String.valueOf(e.getMessage()));
            if (!date.find()) {
                throw e;
            }
            return date.group(1);
        }
    }
}
