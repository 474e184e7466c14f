package io.shardjdbc.internal.dialect;

import io.shardjdbc.internal.error.Each;
import java.util.Collection;

/** Spells text as a literal, for the places where a parameter cannot stand. */
public final class Literals {
    private Literals() {}

    public static String string(String text, Syntax syntax) {
        String escaped = syntax.backslashEscapes() ? text.replace("\\", "\\\\") : text;
        return "'" + escaped.replace("'", "''") + "'";
    }

    /** A parenthesised list for IN, which must not be empty. */
    public static String list(Collection<String> texts, Syntax syntax) {
        return "(" + Each.join(texts, ", ", text -> string(text, syntax)) + ")";
    }
}
