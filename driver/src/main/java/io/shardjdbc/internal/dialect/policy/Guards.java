package io.shardjdbc.internal.dialect.policy;

import io.shardjdbc.internal.dialect.Dialect;
import org.jspecify.annotations.Nullable;

/** The pieces of a check that runs inside an UPDATE, and so under the row's lock. */
public final class Guards {
    private static final String NO_VALUE = "'shard: null'";

    private Guards() {}

    /**
     * An expression that fails, in any SQL mode, with the mark in its message. It can stand beside the column in a CASE,
     * and reads it so that it is not evaluated ahead of time.
     *
     * @param mark letters, digits and underscores
     */
    public static String failure(Dialect dialect, String mark, String column) {
        return switch (dialect) {
            case MYSQL, MARIADB ->
                "CASE WHEN 18446744073709551615 + LENGTH(CONCAT_WS('', '%s', %s)) = 0 THEN %2$s END"
                        .formatted(mark, column);
            case POSTGRESQL, H2 ->
                "CASE WHEN CAST(CONCAT('%s', CASE WHEN %s IS NULL THEN '' ELSE ' ' END) AS INTEGER) = 0 THEN %2$s END"
                        .formatted(mark, column);
        };
    }

    /** Whether an error is that of a {@link #failure}. Some drivers quote the statement, so the mark alone proves nothing. */
    public static boolean hasFailed(@Nullable String state, String message, String mark) {
        return switch (String.valueOf(state)) {
            case "22003", "22001" ->
                message.contains("18446744073709551615 + ")
                        && message.contains("'" + mark + "'")
                        && message.contains("is out of range in");
            case "22P02", "22018" -> message.contains("\"" + mark);
            default -> false;
        };
    }

    /** What goes before a value to make it text that is never NULL, so that two NULLs compare as equal. */
    public static String beforeComparable(Dialect dialect) {
        return switch (dialect) {
            case MYSQL, MARIADB -> "COALESCE(";
            case POSTGRESQL -> "COALESCE((CAST(";
            // H2 keeps the padding of a CHAR.
            case H2 -> "COALESCE(RTRIM(CAST(";
        };
    }

    public static String afterComparable(Dialect dialect) {
        return (dialect.isMySqlFamily() ? ", " : " AS VARCHAR)), ") + NO_VALUE + ")";
    }
}
