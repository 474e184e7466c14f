package io.shardjdbc.cli.redis;

import java.util.Locale;

/** Words a number of rows. */
final class Rows {
    private Rows() {}

    static String count(long rows) {
        return String.format(Locale.ROOT, rows == 1 ? "%d row" : "%,d rows", rows);
    }
}
