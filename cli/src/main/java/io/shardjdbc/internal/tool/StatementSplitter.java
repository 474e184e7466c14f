package io.shardjdbc.internal.tool;

import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Collects input until it makes whole statements. A statement ends at a semicolon outside strings, comments,
 * parentheses and {@code BEGIN ATOMIC ... END} or, after MySQL's {@code DELIMITER //}, at a line that ends with that delimiter.
 */
public final class StatementSplitter {
    /** A statement's text, and the line of the input on which its first word stands. */
    public record Found(String sql, int line) {}

    private static final String SEMICOLON = ";";
    private static final Pattern DELIMITER = Pattern.compile("(?i)\\s*delimiter\\s+(\\S+)\\s*");

    private final StringBuilder pending = new StringBuilder();
    private String delimiter = SEMICOLON;
    private int pendingLine = 1;

    /** How much of the pending text has been looked through, and how many brackets and blocks are open there. */
    private int scanned;

    private int depth;
    private boolean inBody;

    /** Takes a line with its line end. The syntax is asked for each time, because a statement may change it. */
    public List<Found> add(String line, Syntax syntax) throws SQLException {
        Matcher command = DELIMITER.matcher(line);
        if (command.matches() && isBetweenStatements(syntax)) {
            delimiter = command.group(1);
            pending.append(line);
            discard();
            return List.of();
        }
        pending.append(line);
        if (delimiter.equals(SEMICOLON)) {
            return line.contains(SEMICOLON) ? cutAtSemicolons(syntax) : List.of();
        }
        if (!line.stripTrailing().endsWith(delimiter)) {
            return List.of();
        }
        int end = pending.lastIndexOf(delimiter);
        return Tokens.of(pending.substring(0, end), syntax).isWellFormed()
                ? take(end, pending.length(), syntax).stream().toList()
                : List.of();
    }

    /** At the end of the input: a last statement needs no semicolon. */
    public Optional<Found> rest(Syntax syntax) throws SQLException {
        return take(pending.length(), pending.length(), syntax);
    }

    public boolean isBetweenStatements(Syntax syntax) throws SQLException {
        Tokens tokens = Tokens.of(pending.toString(), syntax);
        return tokens.size() == 0 && tokens.isWellFormed();
    }

    public void discard() {
        drop(pending.length());
    }

    /** Lines that were read past the splitter. */
    public void skipLines(int count) {
        pendingLine += count;
    }

    /** Reads only what is new, since a dump's INSERT may have thousands of lines with a semicolon in a string. */
    private List<Found> cutAtSemicolons(Syntax syntax) throws SQLException {
        // Tokens leaves out a final semicolon, so a word is put after it. A string that is still open takes that in.
        String fresh = pending.substring(scanned);
        Tokens tokens = Tokens.of(fresh + "\nx", syntax);
        List<Found> found = new ArrayList<>();
        int offset = scanned;
        for (int i = 0; i < tokens.size() && tokens.end(i) <= fresh.length(); i++) {
            scanned = offset + tokens.end(i);
            if (tokens.opens(i) || tokens.are(i, "BEGIN", "ATOMIC") || (inBody && tokens.is(i, "CASE"))) {
                inBody |= tokens.is(i, "BEGIN");
                depth++;
            } else if (depth > 0 && (tokens.isAny(i, ")", "]", "}") || (inBody && tokens.is(i, "END")))) {
                depth--;
            } else if (depth == 0 && tokens.is(i, SEMICOLON)) {
                offset = -tokens.end(i);
                take(scanned - 1, scanned, syntax).ifPresent(found::add);
            }
        }
        return found;
    }

    private Optional<Found> take(int end, int next, Syntax syntax) throws SQLException {
        String sql = pending.substring(0, end);
        Tokens tokens = Tokens.of(sql, syntax);
        int line = pendingLine + lineEnds(tokens.size() == 0 ? 0 : tokens.start(0));
        drop(next);
        // A comment that is never closed has swallowed statements, which the database should get to complain of.
        return tokens.size() == 0 && tokens.isWellFormed()
                ? Optional.empty()
                : Optional.of(new Found(sql.strip(), line));
    }

    private void drop(int length) {
        pendingLine += lineEnds(length);
        pending.delete(0, length);
        scanned = 0;
        depth = 0;
        inBody = false;
    }

    private int lineEnds(int length) {
        return (int) pending.chars().limit(length).filter(c -> c == '\n').count();
    }
}
