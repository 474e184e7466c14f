package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;

/** Takes the quotes and escapes off names and strings. */
final class Quoted {
    private static final String ESCAPES = "0bnrtZ";
    private static final String ESCAPED = "\0\b\n\r\t\032";

    private Quoted() {}

    static String name(String token, Syntax syntax) {
        String name = content(token, false);
        // H2 accepts MySQL's backquotes, but folds what is between them.
        return token.charAt(0) == '`' && syntax.has(Feature.BACKTICK_NAMES_FOLD) ? syntax.fold(name) : name;
    }

    static String string(String token, Syntax syntax) {
        if (token.charAt(0) == '$') {
            int tag = token.indexOf('$', 1) + 1;
            return token.substring(tag, Math.max(tag, token.length() - tag));
        }
        return content(token, syntax.backslashEscapes() || Character.toUpperCase(token.charAt(0)) == 'E');
    }

    static boolean isPlain(String token, Syntax syntax) {
        boolean richEscapes = syntax.backslashEscapes() && syntax.has(Feature.ESCAPE_STRINGS);
        return switch (token.charAt(0)) {
            case '$', '"' -> true;
            case '\'' -> !richEscapes || token.indexOf('\\') < 0;
            case 'E', 'e' -> token.indexOf('\\') < 0;
            default -> false;
        };
    }

    private static String content(String token, boolean backslashes) {
        int open = 0;
        while ("'\"`".indexOf(token.charAt(open)) < 0) {
            open++;
        }
        char mark = token.charAt(open);
        StringBuilder content = new StringBuilder(token.length());
        int at = open + 1;
        while (at < token.length() - 1) {
            char next = token.charAt(at++);
            if (next == mark) {
                at++;
            } else if (next == '\\' && backslashes) {
                next = token.charAt(at++);
                if (next == '%' || next == '_') {
                    content.append('\\');
                } else if (ESCAPES.indexOf(next) >= 0) {
                    next = ESCAPED.charAt(ESCAPES.indexOf(next));
                }
            }
            content.append(next);
        }
        return content.toString();
    }
}
