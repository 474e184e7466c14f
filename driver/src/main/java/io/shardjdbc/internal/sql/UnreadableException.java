package io.shardjdbc.internal.sql;

/** The statement's structure is not one that we know. It may still be valid SQL. The message says where. */
public final class UnreadableException extends Exception {
    private static final long serialVersionUID = 1;

    UnreadableException(Tokens tokens, int token) {
        this(describe(tokens, token));
    }

    UnreadableException(String where) {
        super(where);
    }

    // Literals are left out: messages reach logs.
    private static String describe(Tokens tokens, int token) {
        if (token >= tokens.size()) {
            return "at its end";
        }
        String place = "at character " + (tokens.start(token) + 1);
        return tokens.isName(token) ? place + " (" + tokens.text(token) + ")" : place;
    }
}
