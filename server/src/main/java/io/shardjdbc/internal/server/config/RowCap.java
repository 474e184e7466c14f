package io.shardjdbc.internal.server.config;

import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.util.Locale;
import java.util.Set;

/**
 * MyCat's {@code sqlMaxLimit}.
 *
 * @param rows 0 for no limit
 * @param exempt tables, in lower case
 */
public record RowCap(int rows, Set<String> exempt) {
    public static final RowCap NONE = new RowCap(0, Set.of());

    /** The most rows of a query that has no LIMIT, or 0. A dump asks with SQL_NO_CACHE, and must not be cut short. */
    public int of(Tokens query) {
        Select select;
        try {
            select = query.parsed().outline() instanceof Query outline ? outline.lone() : null;
        } catch (UnreadableException e) {
            return 0;
        }
        boolean capped = select != null
                && select.from() instanceof From.Named table
                && !exempt.contains(table.name().toLowerCase(Locale.ROOT))
                && query.find(select.head(), "SQL_NO_CACHE") < 0;
        return capped ? rows : 0;
    }
}
