package io.shardjdbc.internal.server.guard;

import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Keywords, in a form that a switch or a set can take. */
public final class Words {
    private Words() {}

    /** The unquoted word in capitals; empty for any other token, and past either end. */
    public static String at(Tokens tokens, int token) {
        return tokens.is(token, TokenKind.WORD) ? tokens.text(token).toUpperCase(Locale.ROOT) : "";
    }

    public static Set<String> setOf(String words) {
        return Set.copyOf(List.of(words.strip().split("\\s+", -1)));
    }
}
