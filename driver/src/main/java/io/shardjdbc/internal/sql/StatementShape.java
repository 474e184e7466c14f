package io.shardjdbc.internal.sql;

/**
 * A statement without the literals that cannot change its plan, so that statements of one shape share a plan. They
 * have the same tokens at the same indexes, which lets a plan be rendered from the text of any of them.
 *
 * <p>Literals anywhere in a select list, GROUP BY, HAVING or ORDER BY stay: they make labels and types, are
 * positions, or must match one another. So does the spacing there, which MySQL keeps in a label.
 */
public final class StatementShape {
    private enum LiteralZone {
        /** Literals stay, in its subqueries too. */
        RESULT,
        /** Literals stay, since a table function's arguments give its types. */
        TABLES,
        VALUES
    }

    private static final String[] BEFORE_RESULT = {"SELECT", "GROUP", "ORDER", "HAVING", "WINDOW", "RETURNING"};
    private static final String[] BEFORE_VALUES = {"WHERE", "ON", "LIMIT", "OFFSET", "FETCH", "SET"};

    private final Tokens tokens;
    private final StringBuilder shape;

    private StatementShape(Tokens tokens) {
        this.tokens = tokens;
        this.shape = new StringBuilder(Math.min(tokens.sql().length() + 32, 1024));
    }

    public static String of(Tokens tokens) {
        StatementShape shape = new StatementShape(tokens);
        shape.append(0, tokens.size(), LiteralZone.TABLES, false);
        return shape.shape.toString();
    }

    private void append(int from, int to, LiteralZone initially, boolean fixed) {
        LiteralZone clause = initially;
        for (int at = from; at < to; at++) {
            TokenKind kind = tokens.kind(at);
            if (clause == LiteralZone.VALUES && kind == TokenKind.NUMBER) {
                shape.append('0');
            } else if (clause == LiteralZone.VALUES && tokens.isPlainString(at) && !Keywords.isClock(tokens, at)) {
                shape.append("''");
            } else {
                shape.append(
                        tokens.sql(),
                        clause == LiteralZone.RESULT ? tokens.end(at - 1) : tokens.start(at),
                        tokens.end(at));
            }
            shape.append(' ');
            if (kind == TokenKind.WORD && !fixed && !tokens.is(at - 1, ".")) {
                clause = clauseAfter(at, clause);
            } else if (kind == TokenKind.SYMBOL && tokens.opens(at) && tokens.closer(at) > at) {
                append(at + 1, tokens.closer(at), clause, fixed || clause == LiteralZone.RESULT);
                at = tokens.closer(at) - 1;
            }
        }
    }

    private LiteralZone clauseAfter(int word, LiteralZone current) {
        if (tokens.isAny(word, BEFORE_RESULT)) {
            return LiteralZone.RESULT;
        }
        if (tokens.isAny(word, "FROM", "JOIN", "UNION") && !tokens.is(word - 1, "DISTINCT")) {
            return LiteralZone.TABLES;
        }
        boolean values = tokens.isAny(word, BEFORE_VALUES)
                || (tokens.is(word, "VALUES") && tokens.isAny(0, "INSERT", "REPLACE") && !tokens.is(word - 1, "("));
        return values && !tokens.is(word - 1, "DISTINCT") ? LiteralZone.VALUES : current;
    }
}
