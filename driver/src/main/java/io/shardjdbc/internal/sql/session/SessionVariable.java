package io.shardjdbc.internal.sql.session;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.Locale;

/**
 * A variable that a statement sets.
 *
 * @param local whether the change ends with the transaction
 */
public record SessionVariable(String name, boolean local) {
    public static boolean isUsers(Tokens tokens, int at) {
        return tokens.is(at, TokenKind.VARIABLE)
                && tokens.text(at).startsWith("@")
                && !tokens.text(at).startsWith("@@");
    }

    /** A user's variable with its @, without quotes, and in one letter case, since the server ignores that. */
    public static String usersName(Tokens tokens, int at) {
        String name = tokens.text(at).substring(1);
        if (name.length() >= 2 && "'\"`".indexOf(name.charAt(0)) >= 0) {
            String mark = name.substring(0, 1);
            name = name.substring(1, name.length() - 1).replace(mark + mark, mark);
        }
        boolean caseless = tokens.syntax().has(Feature.CASELESS_USER_VARIABLES);
        return "@" + (caseless ? name.toLowerCase(Locale.ROOT) : tokens.syntax().fold(name));
    }
}
