package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.error.Heap;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts text into tokens where the database would. It accepts anything: judging the text is the database's job. */
final class Lexer {
    private static final String HINT = "shard:";
    private static final Pattern MYCAT_HINT = Pattern.compile("(?i)/\\*[!#*]?\\s*(mycat:\\s*\\w+\\s*=)");
    private static final String OPERATOR_CHARACTERS = "+-*/<>=~!@#%^&|`";

    /** PostgreSQL has none longer. Without a bound, each sign of a long run would scan all the others. */
    private static final int LONGEST_OPERATOR = 64;

    private static final List<String> LONG_SYMBOLS =
            List.of("<=>", "->>", "<=", ">=", "<>", "!=", "<<", ">>", "&&", "||", ":=", "::", "->", "!~");

    /** Its kind, start, end and link, and a share of the arrays that have been outgrown. */
    private static final int BYTES_PER_TOKEN = 17;

    private final Syntax syntax;
    private final boolean hasConditionalComments;
    private final char[] text;
    private int at;
    private boolean inConditionalComment;

    String sql;
    /** Ordinals, since a statement may have millions of tokens. */
    byte[] kinds = new byte[32];

    int[] starts = new int[32];
    int[] ends = new int[32];
    int size;
    final List<String> hints = new ArrayList<>(0);

    /** False when the text ends inside a string, a quoted name or a comment. */
    boolean complete = true;

    Lexer(String sql, Syntax syntax) throws SQLException {
        this.sql = sql;
        this.syntax = syntax;
        this.hasConditionalComments = syntax.has(Feature.CONDITIONAL_COMMENTS);
        this.text = sql.toCharArray();
        boolean unwrapped = false;
        while (at < text.length) {
            if (text[at] <= ' ' || isWideSpace(text[at])) {
                at++;
            } else if (text[at] == '/'
                    && peek(1) == '*'
                    && peek(2) == '!'
                    && MYCAT_HINT.matcher(sql).region(at, text.length).lookingAt()) {
                // The server would run it as SQL.
                text[at + 2] = ' ';
                unwrapped = true;
            } else if (hasConditionalComments && unwrapConditionalComment()) {
                unwrapped = true;
            } else if (!skipComment()) {
                int start = at;
                add(token(), start);
            }
        }
        if (unwrapped) {
            this.sql = new String(text);
        }
    }

    @SuppressWarnings("EnumOrdinal") // They never leave the process.
    private void add(TokenKind kind, int start) throws SQLException {
        if (size == kinds.length) {
            // A little more than the rest of the text needs if it is like that so far, but no leap on a poor sample.
            int expected = (int) ((long) size * text.length / at);
            int capacity = Math.min(Math.max(expected + expected / 32 + 32, size + size / 8), 4 * size);
            Heap.require((long) capacity * BYTES_PER_TOKEN + 3L * text.length, "The statement", "Split it");
            kinds = Arrays.copyOf(kinds, capacity);
            starts = Arrays.copyOf(starts, capacity);
            ends = Arrays.copyOf(ends, capacity);
        }
        kinds[size] = (byte) kind.ordinal();
        starts[size] = start;
        ends[size++] = at;
    }

    private char peek(int ahead) {
        return at + ahead < text.length ? text[at + ahead] : '\0';
    }

    /** MySQL runs what stands in a conditional comment. Blanking the marks keeps any cut of the text valid. */
    private boolean unwrapConditionalComment() {
        int end;
        if (inConditionalComment && text[at] == '*' && peek(1) == '/') {
            end = at + 2;
        } else if (text[at] == '/' && peek(1) == '*') {
            boolean marksOwn = syntax.has(Feature.M_COMMENTS);
            int digits = at + (peek(2) == '!' ? 3 : 4);
            if (peek(2) != '!' && !(marksOwn && peek(2) == 'M' && peek(3) == '!')) {
                return false;
            }
            end = digits;
            while (end < text.length && end < digits + 6 && isDigit(text[end])) {
                end++;
            }
            if (end - digits < 5) {
                end = digits;
            }
            int version = end == digits ? 0 : Integer.parseInt(sql, digits, end, 10);
            boolean forMySqlOnly = marksOwn && peek(2) == '!' && version >= 50_700 && version <= 99_999;
            if (version > syntax.version() || forMySqlOnly) {
                return false;
            }
        } else {
            return false;
        }
        inConditionalComment = !inConditionalComment;
        Arrays.fill(text, at, end, ' ');
        at = end;
        return true;
    }

    private boolean skipComment() {
        char first = text[at];
        if ((first == '-' && peek(1) == '-' && (!syntax.has(Feature.HASH_COMMENTS) || peek(2) <= ' '))
                || (first == '#' && syntax.has(Feature.HASH_COMMENTS))
                || (first == '/' && peek(1) == '/' && syntax.has(Feature.SLASH_COMMENTS))) {
            while (at < text.length && text[at] != '\n' && (text[at] != '\r' || syntax.has(Feature.HASH_COMMENTS))) {
                at++;
            }
            return true;
        }
        if (first != '/' || peek(1) != '*') {
            return false;
        }
        int content = at + 2;
        at = content;
        for (int depth = 1; depth > 0; ) {
            if (at >= text.length) {
                complete = false;
                return true;
            }
            boolean nests = text[at] == '/' && peek(1) == '*' && syntax.has(Feature.NESTED_COMMENTS);
            int step = text[at] == '*' && peek(1) == '/' ? -1 : nests ? 1 : 0;
            depth += step;
            at += step == 0 ? 1 : 2;
        }
        String comment = sql.substring(content, at - 2).strip();
        if (comment.regionMatches(true, 0, HINT, 0, HINT.length())) {
            hints.add(comment.substring(HINT.length()).strip());
        }
        Matcher myCat = MYCAT_HINT.matcher(sql).region(content - 2, at);
        if (myCat.lookingAt()) {
            hints.add(sql.substring(myCat.start(1), at - 2).strip());
        }
        return true;
    }

    private TokenKind token() {
        char first = text[at];
        if (first == '\'' || (first == '"' && !syntax.ansiQuotes())) {
            return quoted(TokenKind.STRING, syntax.backslashEscapes());
        }
        if (first == '"' || (first == '`' && syntax.has(Feature.BACKTICK_NAMES))) {
            return quoted(TokenKind.QUOTED_NAME, false);
        }
        if (isDigit(first) || (first == '.' && isDigit(peek(1)) && !followsName())) {
            return number();
        }
        if (first == '$' && syntax.has(Feature.DOLLAR_QUOTES)) {
            return dollar();
        }
        if (isNamePart(first)) {
            return word();
        }
        if (first == '?') {
            return questionMark();
        }
        if (first == '@' && syntax.has(Feature.AT_VARIABLES)) {
            return variable();
        }
        return symbol();
    }

    private boolean followsName() {
        return size > 0 && ends[size - 1] == at && (isNamePart(text[at - 1]) || text[at - 1] == '`');
    }

    private TokenKind quoted(TokenKind kind, boolean backslashes) {
        char mark = text[at++];
        while (at < text.length) {
            char next = text[at++];
            if (next == '\\' && backslashes) {
                at++;
            } else if (next == mark) {
                if (peek(0) != mark) {
                    return kind;
                }
                at++;
            }
        }
        at = text.length;
        complete = false;
        return kind;
    }

    private TokenKind number() {
        int start = at;
        skipDigits();
        // After a dot, digits are part of a dotted name, and the next dot is not theirs.
        boolean afterDot = at > start && start > 0 && text[start - 1] == '.';
        if (peek(0) == '.' && !afterDot) {
            at++;
            skipDigits();
        }
        int sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
        if ((peek(0) == 'e' || peek(0) == 'E') && isDigit(peek(1 + sign))) {
            at += 1 + sign;
            skipDigits();
        }
        if (!isNamePart(peek(0))) {
            return TokenKind.NUMBER;
        }
        boolean radix = at == start + 1 && text[start] == '0' && "xXbBoO".indexOf(text[at]) >= 0;
        if (!radix && peek(0) != '_' && (!syntax.has(Feature.NAMES_START_WITH_DIGITS) || text[at - 1] == '.')) {
            return TokenKind.NUMBER;
        }
        skipName();
        // On MySQL a name may start with digits.
        return radix || !syntax.has(Feature.NAMES_START_WITH_DIGITS) ? TokenKind.NUMBER : TokenKind.WORD;
    }

    private TokenKind dollar() {
        int start = at++;
        if (isDigit(peek(0))) {
            skipDigits();
            return TokenKind.VARIABLE;
        }
        while (isNamePart(peek(0)) && peek(0) != '$') {
            at++;
        }
        if (peek(0) != '$') {
            return TokenKind.WORD;
        }
        String tag = sql.substring(start, ++at);
        int end = sql.indexOf(tag, at);
        complete &= end >= 0;
        at = end < 0 ? text.length : end + tag.length();
        return TokenKind.STRING;
    }

    private TokenKind word() {
        char first = Character.toUpperCase(text[at]);
        if (peek(1) == '\''
                && (first == 'N'
                        || first == 'X'
                        || first == 'B'
                        || (first == 'E' && syntax.has(Feature.ESCAPE_STRINGS)))) {
            at++;
            return quoted(TokenKind.STRING, first == 'E' || syntax.backslashEscapes());
        }
        if (first == 'U'
                && peek(1) == '&'
                && syntax.has(Feature.UNICODE_STRINGS)
                && (peek(2) == '\'' || peek(2) == '"')) {
            at += 2;
            return quoted(text[at] == '"' ? TokenKind.QUOTED_NAME : TokenKind.STRING, false);
        }
        skipName();
        return TokenKind.WORD;
    }

    private TokenKind questionMark() {
        at++;
        if (peek(0) == '?' && syntax.has(Feature.USER_OPERATORS)) {
            at += peek(1) == '|' || peek(1) == '&' ? 2 : 1;
            return TokenKind.SYMBOL;
        }
        if (syntax.has(Feature.NUMBERED_PARAMETERS)) {
            skipDigits();
        }
        return TokenKind.PARAMETER;
    }

    private TokenKind variable() {
        at += peek(1) == '@' ? 2 : 1;
        if (peek(0) == '\'' || peek(0) == '"' || peek(0) == '`') {
            return quoted(TokenKind.VARIABLE, false);
        }
        while (isNamePart(peek(0)) || peek(0) == '.') {
            at++;
        }
        return TokenKind.VARIABLE;
    }

    private TokenKind symbol() {
        if (syntax.has(Feature.USER_OPERATORS) && OPERATOR_CHARACTERS.indexOf(text[at]) >= 0) {
            return userOperator();
        }
        if ("<>-!&|:".indexOf(text[at]) >= 0) {
            for (String symbol : LONG_SYMBOLS) {
                if (sql.startsWith(symbol, at)) {
                    at += symbol.length();
                    return TokenKind.SYMBOL;
                }
            }
        }
        at++;
        return TokenKind.SYMBOL;
    }

    /** The longest run of operator characters, which may end in a sign only if it has a non-standard character. */
    private TokenKind userOperator() {
        int start = at;
        boolean standard = true;
        do {
            standard &= "+-*/<>=".indexOf(text[at++]) >= 0;
        } while (at - start < LONGEST_OPERATOR
                && OPERATOR_CHARACTERS.indexOf(peek(0)) >= 0
                && !sql.startsWith("--", at)
                && !sql.startsWith("/*", at));
        while (standard && at - start > 1 && (text[at - 1] == '+' || text[at - 1] == '-')) {
            at--;
        }
        return TokenKind.SYMBOL;
    }

    private void skipDigits() {
        while (isDigit(peek(0))) {
            at++;
        }
    }

    private void skipName() {
        while (isNamePart(peek(0))) {
            at++;
        }
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    private boolean isWideSpace(char c) {
        return c > 127 && syntax.has(Feature.WIDE_SPACES) && Character.isSpaceChar(c);
    }

    private boolean isNamePart(char c) {
        return (c >= 'a' && c <= 'z')
                || (c >= 'A' && c <= 'Z')
                || isDigit(c)
                || c == '_'
                || c == '$'
                || (c > 127 && !isWideSpace(c));
    }
}
