package io.shardjdbc.internal.server.guard;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.server.protocol.ClientCharset;
import io.shardjdbc.internal.server.protocol.ServerError;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Rewrites a statement so that every lexer on its way finds the same tokens. A node's driver looks for parameters and
 * escapes by rules of its own, and the node has quirks that ours lacks. So comments go, tokens that could be read as one
 * are set apart, and what cannot be mended is refused. Strings whose bytes would not survive UTF-8 are spelt in hexadecimal.
 */
public final class CanonicalText {
    private static final Pattern NUMBER_OR_NAME = Pattern.compile("(?s)(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?\\d++)?"
            + "|0x\\p{XDigit}++|0b[01]++|(?!0[xXbBoO])\\d++(?![eE][+-]?\\d)[^.]++");

    private static final Pattern OPTIMIZER_HINT =
            Pattern.compile("(?i)\\s*/\\*\\+(?!.*(SET_VAR|RESOURCE_GROUP))[\\w (),@.]*+\\*/\\s*");

    private static final String SYMBOLS = "(),.;=<>!+-*/%&|^~:";

    /** Java takes these for ASCII letters when it ignores case, and MySQL does not. */
    private static final Pattern LOOKS_LIKE_ASCII = Pattern.compile("[\u0130\u0131\u017f\u212a]");

    /** After these a string is a value, and may have any spelling. */
    private static final Set<String> BEFORE_VALUE = Set.of(
            "SELECT", "LIKE", "WHEN", "THEN", "ELSE", "CASE", "AND", "OR", "BETWEEN", "BINARY", "REGEXP", "RLIKE");

    private final Tokens tokens;
    private final StringBuilder text = new StringBuilder(0);

    /** How much of the original is in {@code text}. */
    private int copied;

    private CanonicalText(Tokens tokens) {
        this.tokens = tokens;
    }

    /** The same object if the text needs no change. */
    public static Tokens of(Tokens written, ClientCharset charset) throws SQLException {
        if (!written.isWellFormed()) {
            throw syntaxError("a string, comment or parenthesis is not closed");
        }
        Tokens plain = new CanonicalText(written).rewrite();
        return ClientCharset.isAscii(plain.sql()) ? plain : withExactBytes(plain, charset);
    }

    private Tokens rewrite() throws SQLException {
        int end = 0;
        for (int at = 0; at < tokens.size(); at++) {
            gap(at, end);
            token(at);
            end = tokens.end(at);
        }
        if (!isBlank(end, tokens.sql().length())) {
            replace(end, tokens.sql().length(), "");
        }
        if (copied == 0 && text.isEmpty()) {
            return tokens;
        }
        text.append(tokens.sql(), copied, tokens.sql().length());
        StringBuilder hints = new StringBuilder();
        for (String hint : tokens.hints()) {
            if (hint.contains("/*")) {
                throw syntaxError("a hint holds the start of a comment");
            }
            hints.append("/* " + (hint.regionMatches(true, 0, "mycat:", 0, "mycat:".length()) ? "" : "shard: ") + hint
                    + " */ ");
        }
        return Tokens.of(hints.append(text).toString(), tokens.syntax());
    }

    private void gap(int at, int start) {
        int end = tokens.start(at);
        if (start == end ? runsTogether(at) : !isBlank(start, end) && !isOptimizerHint(start, end)) {
            replace(start, end, " ");
        }
    }

    private boolean isBlank(int start, int end) {
        for (int i = start; i < end; i++) {
            if (" \t\r\n".indexOf(tokens.sql().charAt(i)) < 0) {
                return false;
            }
        }
        return true;
    }

    private boolean isOptimizerHint(int start, int end) {
        return OPTIMIZER_HINT.matcher(tokens.sql()).region(start, end).matches();
    }

    /** MySQL drops {@code 1.e} before a bracket, and its drivers see comments in {@code --1} and {@code //}. */
    private boolean runsTogether(int at) {
        return tokens.is(at - 1, TokenKind.NUMBER)
                ? !tokens.is(at, TokenKind.SYMBOL)
                : (tokens.is(at - 1, "-") && tokens.sql().charAt(tokens.start(at)) == '-')
                        || tokens.are(at - 1, "/", "/");
    }

    private void token(int at) throws SQLException {
        char first = tokens.sql().charAt(tokens.start(at));
        switch (tokens.kind(at)) {
            case SYMBOL -> symbol(at, first);
            case WORD, NUMBER -> word(at, first);
            case QUOTED_NAME, VARIABLE -> {
                if (tokens.text(at).contains("\\")) {
                    throw Errors.refused("The server takes no name with a backslash in it: " + tokens.text(at));
                }
            }
            case STRING, PARAMETER -> {}
        }
    }

    private void word(int at, char first) throws SQLException {
        if (first <= '9'
                && first != '$'
                && !isDigits(at)
                && !NUMBER_OR_NAME.matcher(tokens.text(at)).matches()) {
            throw syntaxError("put a space after the number in " + tokens.text(at) + ", or quote it if it is a name");
        }
        String word = tokens.text(at);
        if (!ClientCharset.isAscii(word) && LOOKS_LIKE_ASCII.matcher(word).find()) {
            replace(tokens.start(at), tokens.end(at), "`" + word + "`");
        }
    }

    private boolean isDigits(int at) {
        for (int i = tokens.start(at); i < tokens.end(at); i++) {
            if (tokens.sql().charAt(i) < '0' || tokens.sql().charAt(i) > '9') {
                return false;
            }
        }
        return true;
    }

    /** To MySQL, ODBC's <code>{word expression}</code> is that expression. A node's driver would splice it. */
    private void symbol(int at, char first) throws SQLException {
        if (first == '{'
                && tokens.isAny(at + 1, "fn", "oj", "d", "t", "ts")
                && tokens.start(at + 1) == tokens.end(at)) {
            String type = switch (Words.at(tokens, at + 1)) {
                case "D" -> "DATE";
                case "T" -> "TIME";
                case "TS" -> "TIMESTAMP";
                default -> "";
            };
            replace(tokens.start(at), tokens.end(at + 1), "(" + type);
        } else if (first == '}') {
            replace(tokens.start(at), tokens.end(at), ")");
        } else if (first == '\\' && tokens.is(at + 1, "N") && tokens.start(at + 1) == tokens.end(at)) {
            replace(tokens.start(at), tokens.end(at + 1), " NULL ");
        } else if (SYMBOLS.indexOf(first) < 0) {
            throw syntaxError("unexpected " + tokens.text(at));
        }
    }

    private void replace(int start, int end, String replacement) {
        text.append(tokens.sql(), copied, start).append(replacement);
        copied = end;
    }

    private static Tokens withExactBytes(Tokens tokens, ClientCharset charset) throws SQLException {
        boolean takesValues = tokens.parsed().isQueryOrWrite() || tokens.isAny(0, "SET", "CALL", "DO", "EXECUTE");
        LabelledEdits edits = new LabelledEdits(tokens);
        for (int at = 0; at < tokens.size(); at++) {
            if (!tokens.isPlainString(at)
                    || !charset.changesInUtf8(tokens.text(at))
                    || tokens.is(at + 1, TokenKind.STRING)) {
                continue;
            }
            String before = Words.at(tokens, at - 1);
            if (before.startsWith("_")) {
                edits.replace(Span.of(at), " " + ClientCharset.hex(charset.encode(tokens.string(at))) + " ");
            } else if (takesValues
                    && (BEFORE_VALUE.contains(before)
                            || (tokens.is(at - 1, TokenKind.SYMBOL) && !tokens.is(at - 1, ")")))) {
                edits.replace(Span.of(at), " " + charset.literal(tokens.string(at)) + " ");
            }
        }
        Tokens exact = edits.result();
        if (ClientCharset.hasRawBytes(exact.sql())) {
            throw ServerError.INVALID_TEXT.of("The statement has bytes that are not " + charset.sqlName()
                    + " outside its values. Use SET NAMES, or write them as X'...'.");
        }
        return exact;
    }

    public static SQLException syntaxError(String problem) {
        return ServerError.SYNTAX.of("You have an error in your SQL syntax: " + problem + ".");
    }
}
