package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.rows.Binding;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A read that takes no locks, and whose result depends only on these parts, the session's settings and the tables.
 *
 * @param variant whatever else shapes the result, such as a limit on its rows
 */
public record CachedRead(String sql, List<Binding> parameters, String variant, List<TableKeys> tables) {
    private static final Pattern MOVING_TIME = Pattern.compile("(?i)\\b(now|today|tomorrow|yesterday)\\b");
    private static final int LONGEST_TIME = 64;

    /** Whether a literal or a parameter could be one of the words that PostgreSQL reads as a time. */
    public static boolean mayNameMovingTime(String text) {
        return text.length() <= LONGEST_TIME && MOVING_TIME.matcher(text).find();
    }
}
