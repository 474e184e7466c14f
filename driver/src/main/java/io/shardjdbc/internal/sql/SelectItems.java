package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import java.util.ArrayList;
import java.util.List;

/** Finds the items of every select list in any statement, for rewrites that must not change a column's label. */
public final class SelectItems {
    private static final String[] LIST_ENDS = {
        "FROM", "INTO", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "UNION", "INTERSECT", "EXCEPT", ")", ";"
    };

    private static final int LONGEST_LABEL = 255;

    private SelectItems() {}

    /** The items after each SELECT and RETURNING, at any depth. */
    public static List<Span> of(Tokens tokens) {
        List<Span> items = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.isAny(i, "SELECT", "RETURNING")) {
                int from = tokens.seek(i + 1, tokens.size(), at -> !isModifier(tokens, at));
                int to = tokens.seek(from, tokens.size(), at -> endsList(tokens, at));
                items.addAll(tokens.split(new Span(from, to), ","));
            }
        }
        return items;
    }

    private static boolean isModifier(Tokens tokens, int token) {
        return tokens.isAny(token, "ALL", "DISTINCT", "DISTINCTROW")
                || (tokens.has(Feature.SELECT_MODIFIERS) && tokens.isAny(token, QueryReader.MODIFIERS));
    }

    private static boolean endsList(Tokens tokens, int token) {
        return tokens.isAny(token, LIST_ENDS) && !tokens.isAny(token - 1, ".", "AS", "DISTINCT", "WITHIN");
    }

    /** Gives an item that lacks an alias the label that MySQL makes of its text, before that text is changed. */
    public static void labelByText(Tokens tokens, Span item, Edits edits) {
        String text = tokens.text(item);
        String label = text.substring(0, Math.min(text.length(), LONGEST_LABEL));
        edits.insertAfter(item.last(), " AS " + tokens.syntax().quote(label) + " ");
    }

    /** Whether an alias can be added to the item. In doubt it has one already, since two would be an error. */
    public static boolean lacksAlias(Tokens tokens, Span item) {
        int last = item.last();
        if (item.isEmpty() || tokens.is(last, "*")) {
            return false;
        }
        if (item.size() == 1 || !(tokens.isName(last) || tokens.is(last, TokenKind.STRING))) {
            return true;
        }
        boolean afterOperator = tokens.is(last - 1, TokenKind.SYMBOL) && !tokens.isAny(last - 1, ")", "]");
        return afterOperator || tokens.is(last - 1, "FOR") || tokens.isAny(last, "END", "NULL");
    }
}
