package io.shardjdbc.internal.cli.redis;

import java.util.Locale;

/** Words a number of rows. */
final class HashRows {
    private HashRows() {}

    static String count(long rows) {
        return String.format(Locale.ROOT, rows == 1 ? "%d row" : "%,d rows", rows);
    }
}
