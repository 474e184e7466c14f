package io.shardjdbc.sql;

/**
 * A statement without the literals that cannot change its plan, so that statements of one shape share a plan. They
 * have the same tokens at the same indexes, which lets a plan be rendered from the text of any of them.
 *
 * <p>Literals anywhere in a select list, GROUP BY, HAVING or ORDER BY stay: they make labels and types, are
 * positions, or must match one another.
 */
public final class Shape {
    private Shape() {}

    public static String of(Tokens tokens) {
        StringBuilder shape = new StringBuilder(Math.min(tokens.sql().length() + 32, 1024));
        append(tokens, 0, tokens.size(), false, false, shape);
        return shape.toString();
    }

    private static void append(Tokens tokens, int from, int to, boolean fixed, boolean initially, StringBuilder shape) {
        boolean dropping = initially;
        for (int at = from; at < to; at++) {
            TokenKind kind = tokens.kind(at);
            if (dropping && kind == TokenKind.NUMBER) {
                shape.append('0');
            } else if (dropping && tokens.isPlainString(at)) {
                shape.append("''");
            } else {
                shape.append(tokens.sql(), tokens.start(at), tokens.end(at));
            }
            shape.append(' ');
            if (kind == TokenKind.WORD && !fixed && !tokens.is(at - 1, ".")) {
                dropping = dropping ? !keepsLiterals(tokens, at) : dropsLiterals(tokens, at);
            } else if (kind == TokenKind.SYMBOL && tokens.opens(at) && tokens.closer(at) > at) {
                boolean query = at == 0 || tokens.isAny(at - 1, "AS", "UNION", "ALL");
                append(tokens, at + 1, tokens.closer(at), fixed || (!dropping && !query), dropping, shape);
                at = tokens.closer(at) - 1;
            }
        }
    }

    private static boolean keepsLiterals(Tokens tokens, int at) {
        return tokens.isAny(at, "SELECT", "GROUP", "ORDER", "HAVING", "WINDOW", "RETURNING")
                || (tokens.is(at, "VALUES") && tokens.is(at - 1, "("));
    }

    private static boolean dropsLiterals(Tokens tokens, int at) {
        return tokens.isAny(at, "WHERE", "LIMIT", "SET")
                || (tokens.is(at, "FROM") && !tokens.is(at - 1, "DISTINCT"))
                || (tokens.is(at, "VALUES") && tokens.isAny(0, "INSERT", "REPLACE"))
                || tokens.are(at, "FETCH", "FIRST");
    }
}
