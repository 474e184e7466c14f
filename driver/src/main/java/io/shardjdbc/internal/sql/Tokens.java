package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A statement's tokens, without comments and without a final semicolon. Immutable. */
public final class Tokens {
    public static final int MAX_LENGTH = 16 * 1024 * 1024;
    public static final int MAX_NESTING = 500;
    private static final TokenKind[] KINDS = TokenKind.values();

    private final String sql;
    private final Syntax syntax;
    private final byte[] kinds;
    private final int[] starts;
    private final int[] ends;
    private final int size;
    private final List<String> hints;

    /** For an opening bracket, the index of its partner; for a parameter, its position. */
    private final int[] links;

    private int parameterCount;
    private boolean wellFormed;

    /** Threads that race to make it get equal ones. */
    private @Nullable ParsedStatement parsed;

    private Tokens(Lexer lexer, Syntax syntax) throws SQLException {
        this.sql = lexer.sql;
        this.syntax = syntax;
        this.kinds = lexer.kinds;
        this.starts = lexer.starts;
        this.ends = lexer.ends;
        this.hints = lexer.hints;
        this.wellFormed = lexer.complete;
        int count = lexer.size;
        while (count > 0 && kind(count - 1) == TokenKind.SYMBOL && sql.charAt(starts[count - 1]) == ';') {
            count--;
        }
        this.size = count;
        this.links = new int[count];
        link();
    }

    public static Tokens of(String sql, Syntax syntax) throws SQLException {
        if (sql.length() > MAX_LENGTH) {
            throw Errors.limit("The statement has %d characters, and the limit is %d. Bind large values as parameters."
                    .formatted(sql.length(), MAX_LENGTH));
        }
        return new Tokens(new Lexer(sql, syntax), syntax);
    }

    private void link() throws SQLException {
        // While a bracket is open, its link holds the one around it, so the stack needs no array of its own.
        int open = -1;
        int depth = 0;
        for (int i = 0; i < size; i++) {
            if (kind(i) == TokenKind.PARAMETER) {
                int digits = ends[i] - starts[i] - 1;
                boolean numbered = digits > 0 && digits < 6;
                links[i] = numbered ? Integer.parseInt(sql, starts[i] + 1, ends[i], 10) - 1 : parameterCount;
                parameterCount = Math.max(parameterCount, links[i] + 1);
            } else if (opens(i)) {
                if (++depth > MAX_NESTING) {
                    throw Errors.limit("The statement nests parentheses more than " + MAX_NESTING + " deep.");
                }
                links[i] = open;
                open = i;
            } else if (kind(i) == TokenKind.SYMBOL && ")]}".indexOf(sql.charAt(starts[i])) >= 0) {
                wellFormed &= open >= 0;
                if (open >= 0) {
                    open = close(open, i);
                    depth--;
                }
            }
        }
        wellFormed &= open < 0;
        while (open >= 0) {
            open = close(open, size - 1);
        }
    }

    private int close(int open, int closer) {
        int outer = links[open];
        links[open] = closer;
        return outer;
    }

    /** The text, with the marks of the conditional comments that MySQL would run blanked out. */
    public String sql() {
        return sql;
    }

    public Syntax syntax() {
        return syntax;
    }

    public ParsedStatement parsed() {
        ParsedStatement known = parsed;
        if (known == null) {
            known = new ParsedStatement(this);
            parsed = known;
        }
        return known;
    }

    public boolean has(Feature feature) {
        return syntax.has(feature);
    }

    public int size() {
        return size;
    }

    public Span all() {
        return new Span(0, size);
    }

    /** False if a string, comment or bracket is left open, or a bracket closes nothing. */
    public boolean isWellFormed() {
        return wellFormed;
    }

    public TokenKind kind(int token) {
        return KINDS[kinds[token]];
    }

    public boolean is(int token, TokenKind kind) {
        return token >= 0 && token < size && kind(token) == kind;
    }

    public int start(int token) {
        return starts[token];
    }

    public int end(int token) {
        return ends[token];
    }

    public String text(int token) {
        return sql.substring(starts[token], ends[token]);
    }

    public String text(Span span) {
        return span.isEmpty() ? "" : sql.substring(starts[span.from()], ends[span.last()]);
    }

    /** Whether the token is this keyword, in any letter case, or this symbol. False past either end. */
    public boolean is(int token, String wordOrSymbol) {
        return token >= 0
                && token < size
                && ends[token] - starts[token] == wordOrSymbol.length()
                && mayBeAlike(sql.charAt(starts[token]), wordOrSymbol.charAt(0))
                && sql.regionMatches(true, starts[token], wordOrSymbol, 0, wordOrSymbol.length());
    }

    /** Rules out most words without the cost of Unicode's case mappings. */
    private static boolean mayBeAlike(char first, char second) {
        return (first | second) > 127 || (first | ' ') == (second | ' ');
    }

    /** The short forms make no array, on a path that every plain statement takes. */
    public boolean isAny(int token, String first, String second) {
        return is(token, first) || is(token, second);
    }

    public boolean isAny(int token, String first, String second, String third) {
        return is(token, first) || is(token, second) || is(token, third);
    }

    public boolean isAny(int token, String... alternatives) {
        for (String each : alternatives) {
            if (is(token, each)) {
                return true;
            }
        }
        return false;
    }

    /** Whether these words follow one another from the token on. */
    public boolean are(int token, String... words) {
        for (int i = 0; i < words.length; i++) {
            if (!is(token + i, words[i])) {
                return false;
            }
        }
        return true;
    }

    public boolean isName(int token) {
        return is(token, TokenKind.WORD) || is(token, TokenKind.QUOTED_NAME);
    }

    /** The name as the database stores it. */
    public String name(int token) {
        return kind(token) == TokenKind.WORD ? syntax.fold(text(token)) : Quoted.name(text(token), syntax);
    }

    /** Every name in the span, whatever it stands for. */
    public Stream<String> names(Span span) {
        return IntStream.range(span.from(), span.to()).filter(this::isName).mapToObj(this::name);
    }

    /** A string literal's content. Exact only if {@link #isPlainString}. */
    public String string(int token) {
        return Quoted.string(text(token), syntax);
    }

    /** Whether the token is a string of characters with no prefix that changes how it is read. */
    public boolean isPlainString(int token) {
        return is(token, TokenKind.STRING) && Quoted.isPlain(text(token), syntax);
    }

    /** Whether the token is an opening parenthesis, bracket or brace. */
    public boolean opens(int token) {
        return is(token, TokenKind.SYMBOL) && "([{".indexOf(sql.charAt(starts[token])) >= 0;
    }

    /** The partner of an opening bracket; the last token if it has none. */
    public int closer(int open) {
        return links[open];
    }

    /** What stands between an opening bracket and its partner. */
    public Span inside(int open) {
        return new Span(open + 1, links[open]);
    }

    /** The entries of the list that opens here. */
    public List<Span> entries(int open) {
        return split(inside(open), ",");
    }

    /** The next token at the same depth. */
    public int after(int token) {
        return (opens(token) ? links[token] : token) + 1;
    }

    /** Whether the span is one pair of parentheses with its content. */
    public boolean isParenthesised(Span span) {
        return span.size() >= 2 && is(span.from(), "(") && links[span.from()] == span.last();
    }

    /** Where these words first follow one another outside brackets, or -1. */
    public int find(Span within, String... words) {
        for (int i = within.from(); i + words.length <= within.to(); i = after(i)) {
            if (are(i, words)) {
                return i;
            }
        }
        return -1;
    }

    /** Whether these words follow one another outside brackets. A whole query may stand in some. */
    public boolean hasOutsideBrackets(String... words) {
        return find(all(), words) >= 0;
    }

    /** Whether these words follow one another anywhere, also in brackets. */
    public boolean hasAnywhere(String... words) {
        return all().anyMatch(at -> are(at, words));
    }

    /** The first token outside brackets that passes the test, or else the first that is not before {@code end}. */
    public int seek(int from, int end, IntPredicate test) {
        int at = from;
        while (at < end && !test.test(at)) {
            at = after(at);
        }
        return at;
    }

    /** The parts between the separators that stand outside brackets. An empty span has no parts. */
    public List<Span> split(Span span, String separator) {
        List<Span> parts = new ArrayList<>();
        int from = span.from();
        for (int i = from; i < span.to(); i = after(i)) {
            if (is(i, separator)) {
                parts.add(new Span(from, i));
                from = i + 1;
            }
        }
        if (!span.isEmpty()) {
            parts.add(new Span(from, span.to()));
        }
        return parts;
    }

    public int parameterCount() {
        return parameterCount;
    }

    /** A parameter's position, from 0. */
    public int parameterIndex(int token) {
        return links[token];
    }

    /** What follows {@code shard:} in each comment that starts with it. */
    public List<String> hints() {
        return hints;
    }

    /** The text cut at semicolons, each part with the comments before it. Routine bodies are not recognised. */
    public List<String> statements() {
        return split(all(), ";").stream()
                .filter(part -> !part.isEmpty())
                .map(part -> sql.substring(part.from() == 0 ? 0 : ends[part.from() - 1], ends[part.last()]))
                .toList();
    }

    /** The statement without comments and layout, which may differ when it is sent again. */
    public String wording() {
        return String.join(" ", IntStream.range(0, size()).mapToObj(this::text).toList());
    }
}
