package io.shardjdbc.internal.cli.sql;

import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.tool.Figures;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's {@code COPY ... FROM stdin} with the rows that follow it in a script. They go in as INSERTs, which the
 * driver can route, and in one transaction. A quoted value has no type of its own, so its column reads it as COPY would.
 */
final class CopyBlock {
    private static final String END = "\\.";
    private static final String NULL = "\\N";
    private static final String ESCAPES = "bfnrtv";
    private static final String ESCAPED = "\b\f\n\r\t\013";
    private static final Pattern SEPARATOR = Pattern.compile("\\\\.|(\t)", Pattern.DOTALL);
    private static final Pattern ESCAPE =
            Pattern.compile("\\\\(?:([0-7]{1,3})|x(\\p{XDigit}{1,2})|(.))", Pattern.DOTALL);
    private static final int ROWS_PER_INSERT = 1000;
    private static final int CHARACTERS_PER_INSERT = 1 << 20;

    private final ScriptLines lines;
    private final SqlSession session;
    private final int line;
    private final String insert;
    private final int width;

    static boolean begins(Tokens tokens) {
        return tokens.is(0, "COPY") && tokens.hasOutsideBrackets("FROM", "STDIN");
    }

    /** @param line on which the statement stands */
    CopyBlock(Tokens tokens, int line, ScriptLines lines, SqlSession session) throws SQLException {
        this.lines = lines;
        this.session = session;
        this.line = line;
        TokenCursor words = new TokenCursor(tokens, 1);
        Name table = words.name();
        Span columns = words.parenthesised();
        String target = tokens.text(words.since(1));
        if (table == null || !words.take("FROM", "STDIN") || !words.isDone()) {
            throw Errors.refused("COPY is read only in the text format that pg_dump writes. Leave its options out.");
        }
        this.insert = "INSERT INTO " + target + " OVERRIDING SYSTEM VALUE VALUES ";
        this.width = session.columnTypes(tokens.text(table.span()), columns == null ? "*" : tokens.text(columns))
                .size();
    }

    /** Reads to the end of the rows. An error names its lines. */
    void load() throws SQLException, IOException {
        boolean alone = !session.inTransaction();
        if (alone) {
            session.execute("BEGIN");
        }
        long started = System.nanoTime();
        long count = 0;
        List<String> rows = new ArrayList<>();
        int length = 0;
        for (String row = nextRow(); row != null; row = nextRow()) {
            rows.add(row);
            count++;
            length += row.length();
            if (rows.size() == ROWS_PER_INSERT || length > CHARACTERS_PER_INSERT) {
                send(rows, lines.number());
                length = 0;
            }
        }
        send(rows, lines.number() - 1);
        if (alone) {
            execute("COMMIT", line, lines.number());
        }
        session.printer().affected(count, started);
    }

    private void send(List<String> rows, int lastLine) throws SQLException {
        if (!rows.isEmpty()) {
            execute(insert + String.join(", ", rows), lastLine - rows.size() + 1, lastLine);
            rows.clear();
        }
    }

    private void execute(String sql, int firstLine, int lastLine) throws SQLException {
        try {
            session.execute(sql);
        } catch (SQLException e) {
            throw lines.located(e, firstLine, lastLine);
        }
    }

    /** As a row of VALUES; null after the last. */
    private @Nullable String nextRow() throws SQLException, IOException {
        String text = lines.next();
        if (text.isEmpty()) {
            throw malformed("the input ends before the " + END + " that closes this COPY", line);
        }
        text = text.lines().findFirst().orElseThrow();
        if (text.equals(END)) {
            return null;
        }
        List<String> fields = fields(text);
        if (fields.size() != width) {
            throw malformed(
                    "the row has " + Figures.count(fields.size(), "value") + " for " + Figures.count(width, "column"),
                    lines.number());
        }
        return "(" + Each.join(fields, ", ", this::literal) + ")";
    }

    private static List<String> fields(String row) {
        List<String> fields = new ArrayList<>();
        int from = 0;
        for (Matcher found = SEPARATOR.matcher(row); found.find(); ) {
            if (found.group(1) != null) {
                fields.add(row.substring(from, found.start()));
                from = found.end();
            }
        }
        fields.add(row.substring(from));
        return fields;
    }

    private String literal(String field) throws SQLException {
        if (field.equals(NULL)) {
            return "NULL";
        }
        String value = field.indexOf('\\') < 0 ? field : unescaped(field);
        lines.requireText(value.replace('\n', ' '), lines.number());
        return Literals.string(value, session.syntax());
    }

    /** An escape with digits stands for a byte, which may be part of a character. */
    private String unescaped(String field) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int from = 0;
        for (Matcher escape = ESCAPE.matcher(field); escape.find(); from = escape.end()) {
            bytes.writeBytes(lines.encode(field.substring(from, escape.start())));
            String other = escape.group(3);
            if (other == null) {
                String octal = escape.group(1);
                bytes.write(octal != null ? Integer.parseInt(octal, 8) : Integer.parseInt(escape.group(2), 16));
            } else if (ESCAPES.contains(other)) {
                bytes.write(ESCAPED.charAt(ESCAPES.indexOf(other)));
            } else {
                bytes.writeBytes(lines.encode(other));
            }
        }
        bytes.writeBytes(lines.encode(field.substring(from)));
        return lines.decode(bytes.toByteArray());
    }

    private SQLException malformed(String cause, int at) {
        return lines.located(Errors.of(cause, "22P04", 0), at);
    }
}
