package io.shardjdbc.internal.cli.sql;

import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Collects input until it makes whole statements. A statement ends at a semicolon outside strings, comments and
 * parentheses or, after MySQL's {@code DELIMITER //}, at a line that ends with that delimiter.
 */
public final class StatementSplitter {
    /** A statement's text, and the line of the input on which its first word stands. */
    public record Found(String sql, int line) {}

    private static final String SEMICOLON = ";";
    private static final Pattern DELIMITER = Pattern.compile("(?i)\\s*delimiter\\s+(\\S+)\\s*");

    private final StringBuilder pending = new StringBuilder();
    private String delimiter = SEMICOLON;
    private int pendingLine = 1;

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

    boolean isBetweenStatements(Syntax syntax) throws SQLException {
        Tokens tokens = Tokens.of(pending.toString(), syntax);
        return tokens.size() == 0 && tokens.isWellFormed();
    }

    void discard() {
        drop(pending.length());
    }

    private List<Found> cutAtSemicolons(Syntax syntax) throws SQLException {
        // Tokens leaves out a final semicolon, so a word is put after it.
        Tokens tokens = Tokens.of(pending + "\nend", syntax);
        List<Found> found = new ArrayList<>();
        int taken = 0;
        for (int i = 0; i < tokens.size(); i = tokens.after(i)) {
            if (tokens.is(i, SEMICOLON)) {
                take(tokens.start(i) - taken, tokens.end(i) - taken, syntax).ifPresent(found::add);
                taken = tokens.end(i);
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
    }

    private int lineEnds(int length) {
        return (int) pending.chars().limit(length).filter(c -> c == '\n').count();
    }
}
