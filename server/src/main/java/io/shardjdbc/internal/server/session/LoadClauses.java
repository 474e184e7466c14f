package io.shardjdbc.internal.server.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.server.guard.CanonicalText;
import io.shardjdbc.internal.server.guard.Denials;
import io.shardjdbc.internal.server.guard.Words;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a LOAD DATA LOCAL says.
 *
 * @param table as it is written
 * @param targets the tokens of columns and variables; empty for all columns
 * @param assignments the items after SET
 */
record LoadClauses(
        Tokens tokens,
        String file,
        boolean replaces,
        String table,
        @Nullable String charset,
        DelimitedRows.Delimiters delimiters,
        long skippedLines,
        List<Integer> targets,
        List<Span> assignments) {

    /** Starts after LOAD DATA. */
    static LoadClauses read(TokenCursor in) throws SQLException {
        Tokens tokens = in.tokens;
        in.takeAny("LOW_PRIORITY", "CONCURRENT");
        if (!in.take("LOCAL", "INFILE")) {
            throw Denials.of("reading the nodes' files. Use LOAD DATA LOCAL");
        }
        String file = string(in);
        boolean replaces = in.take("REPLACE");
        in.take("IGNORE");
        Name table = in.take("INTO", "TABLE") ? in.name() : null;
        expect(table != null, in);
        String charset = in.take("CHARACTER", "SET") || in.take("CHARSET")
                ? in.seesName() ? tokens.name(in.next()) : string(in)
                : null;
        DelimitedRows.Delimiters delimiters = delimiters(in);
        long skipped = 0;
        if (in.take("IGNORE")) {
            expect(!in.isDone(), in);
            skipped = (long) StatementLimits.number(tokens.text(in.next()));
            expect(in.takeAny("LINES", "ROWS"), in);
        }
        List<Integer> targets = new ArrayList<>();
        for (Span target : in.sees("(") ? tokens.split(in.bracketed(), ",") : List.<Span>of()) {
            expect(target.size() == 1, in);
            targets.add(target.from());
        }
        List<Span> assignments = in.take("SET") ? tokens.split(in.rest(), ",") : List.of();
        expect(
                assignments.isEmpty()
                        ? in.isDone()
                        : assignments.stream()
                                .allMatch(item -> item.size() > 2 && tokens.isAny(item.from() + 1, "=", ":=")),
                in);
        return new LoadClauses(
                tokens,
                file,
                replaces,
                tokens.text(Objects.requireNonNull(table).span()),
                charset,
                delimiters,
                skipped,
                targets,
                assignments);
    }

    private static DelimitedRows.Delimiters delimiters(TokenCursor in) throws SQLException {
        Map<String, String> fields = in.takeAny("FIELDS", "COLUMNS") ? options(in) : Map.of();
        Map<String, String> lines = in.take("LINES") ? options(in) : Map.of();
        DelimitedRows.Delimiters delimiters = new DelimitedRows.Delimiters(
                fields.getOrDefault("TERMINATED", "\t"),
                fields.getOrDefault("ENCLOSED", ""),
                fields.getOrDefault("ESCAPED", in.tokens.syntax().backslashEscapes() ? "\\" : ""),
                lines.getOrDefault("STARTING", ""),
                lines.getOrDefault("TERMINATED", "\n"));
        if (delimiters.fieldEnd().isEmpty()
                || delimiters.lineEnd().isEmpty()
                || delimiters.quote().length() > 1
                || delimiters.escape().length() > 1) {
            throw Errors.refused(
                    "LOAD DATA needs terminators for fields and lines, and one character at most to enclose or escape.");
        }
        return delimiters;
    }

    private static Map<String, String> options(TokenCursor in) throws SQLException {
        Map<String, String> options = new HashMap<>();
        while (in.take("OPTIONALLY") || in.sees("TERMINATED", "ENCLOSED", "ESCAPED", "STARTING")) {
            String name = Words.at(in.tokens, in.next());
            expect(in.take("BY"), in);
            options.put(name, string(in));
        }
        return options;
    }

    private static String string(TokenCursor in) throws SQLException {
        expect(!in.isDone(), in);
        String text = in.tokens.text(in.at());
        if (text.matches("(?i)0x(\\p{XDigit}{2})++|x'(\\p{XDigit}{2})*+'")) {
            in.next();
            return new String(HexFormat.of().parseHex(text.substring(2).replace("'", "")), UTF_8);
        }
        expect(in.tokens.isPlainString(in.at()), in);
        return in.tokens.string(in.next());
    }

    private static void expect(boolean condition, TokenCursor in) throws SQLException {
        if (!condition) {
            throw CanonicalText.syntaxError(
                    "LOAD DATA cannot go on with " + (in.isDone() ? "nothing" : in.tokens.text(in.at())));
        }
    }
}
