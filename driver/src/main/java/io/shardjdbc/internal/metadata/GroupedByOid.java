package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.sql.Blocks;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * PostgreSQL lets a query that groups by a catalog's oid select the row's other columns. A derived table has no primary
 * key to allow that, so those columns are added to GROUP BY, which changes no group.
 */
final class GroupedByOid {
    private GroupedByOid() {}

    static void complete(Tokens tokens, Edits edits) {
        try {
            for (Blocks.BlockTables block : tokens.parsed().blocks()) {
                for (From.Named table : block.tables()) {
                    if (table.name().startsWith("pg_")) {
                        complete(tokens, block.select(), table.visibleName(), edits);
                    }
                }
            }
        } catch (UnreadableException ignored) {
            // The database rejects the query if it needed this.
        }
    }

    private static void complete(Tokens tokens, Select select, String alias, Edits edits) {
        List<Span> keys = tokens.split(select.groupBy(), ",");
        if (keys.stream()
                .noneMatch(key ->
                        key.size() == 3 && isColumnOf(tokens, key.from(), alias) && tokens.is(key.last(), "oid"))) {
            return;
        }
        Set<String> columns = new LinkedHashSet<>();
        for (Span part :
                List.of(select.itemList(), select.having(), select.tail().span())) {
            for (int i = part.from(); i < part.to(); i++) {
                if (isColumnOf(tokens, i, alias)) {
                    columns.add(tokens.text(new Span(i, i + 3)));
                }
            }
        }
        columns.forEach(column -> edits.insertAfter(select.groupBy().last(), ", " + column));
    }

    private static boolean isColumnOf(Tokens tokens, int token, String alias) {
        return tokens.isName(token)
                && tokens.name(token).equals(alias)
                && tokens.is(token + 1, ".")
                && tokens.isName(token + 2);
    }
}
