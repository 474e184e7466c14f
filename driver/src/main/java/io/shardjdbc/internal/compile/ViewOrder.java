package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.plan.bind.Schema;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * MariaDB moves a view's ORDER BY to the block that reads it, but ignores that of a derived table. This does the same for
 * the views of one block.
 */
final class ViewOrder {
    /** Makes the server keep a derived table's order. */
    private static final String NO_LIMIT = " LIMIT 18446744073709551615";

    private static final String[] SET_OPERATORS = {"UNION", "INTERSECT", "EXCEPT", "ALL", "DISTINCT"};

    private final Tokens tokens;
    private final Select reader;
    private final Schema schema;
    private boolean ordered;
    private String moved = "";

    ViewOrder(Tokens tokens, Select reader, Schema schema) {
        this.tokens = tokens;
        this.reader = reader;
        this.schema = schema;
        this.ordered = !reader.tail().orderBy().isEmpty();
    }

    /** The text of the derived table. */
    String keep(Tokens query, From.Named mention) throws SQLException, UnreadableException {
        Select view = ((Query) query.parsed().outline()).lone();
        if (!tokens.has(Feature.DROPS_PLAIN_DERIVED_ORDER)
                || view == null
                || view.tail().orderBy().isEmpty()
                || view.tail().limit() != null
                || ordered
                || !showsOrder()) {
            return query.sql();
        }
        ordered = true;
        List<String> keys = new ArrayList<>();
        for (Tail.Order key : view.tail().orderBy()) {
            String column = column(query, view, key.expression());
            if (column == null) {
                return new Edits(query)
                        .insertAfter(
                                view.tail().span().last() - view.tail().lock().size(), NO_LIMIT)
                        .apply();
            }
            keys.add(tokens.syntax().quote(mention.visibleName()) + "."
                    + tokens.syntax().quote(column) + " " + query.text(key.direction()));
        }
        moved = " ORDER BY " + String.join(", ", keys) + " ";
        return query.sql();
    }

    /** Call once the block's views have their aliases, which may end where the ORDER BY begins. */
    void addTo(Edits edits) {
        if (!moved.isEmpty()) {
            edits.insertAfter(reader.tail().span().from() - 1, moved);
        }
    }

    private boolean showsOrder() throws SQLException {
        for (int at = reader.itemList().from(); at < reader.itemList().to(); at++) {
            if (Expressions.isCall(tokens, at) && schema.function(tokens.name(at)) == FunctionKind.AGGREGATE) {
                return false;
            }
        }
        return !reader.items().isEmpty()
                && !reader.distinct()
                && reader.groupBy().isEmpty()
                && !tokens.isAny(reader.span().from() - 1, SET_OPERATORS)
                && !tokens.isAny(reader.span().to(), SET_OPERATORS);
    }

    /** The view's column that is this sort key, if it has one. */
    private static @Nullable String column(Tokens query, Select view, Span key) {
        for (int i = 0; i < view.items().size(); i++) {
            Select.Item item = view.items().get(i);
            boolean byName = key.size() == 1
                    && (query.is(key.from(), String.valueOf(i + 1))
                            || (query.isName(key.from())
                                    && query.name(key.from()).equalsIgnoreCase(item.alias())));
            if (byName || query.text(key).equals(query.text(item.expression()))) {
                return item.alias();
            }
        }
        return null;
    }
}
