package io.shardjdbc.internal.server.guard;

import io.shardjdbc.internal.sql.Assignment;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables whose values a write may read. Its count, its errors and its time tell of those, so as in MySQL it needs
 * SELECT on them. Any name that could be a column is taken for one.
 */
final class TestedTables {
    /** Reserved, so no column has one of these names without quotes. */
    private static final Set<String> NOT_COLUMNS = Words.setOf("""
            NULL TRUE FALSE DEFAULT AND OR NOT IS CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP""");

    private TestedTables() {}

    static List<String> of(Tokens tokens) {
        Outline outline;
        try {
            outline = tokens.parsed().mayHaveOutline() ? tokens.parsed().outline() : null;
        } catch (UnreadableException e) {
            // Every table in such a statement needs SELECT.
            return List.of();
        }
        List<String> tables = new ArrayList<>();
        if (outline instanceof Insert insert && readsColumns(tokens, insert.assignments())) {
            tables.add(insert.target().name());
        } else if (outline instanceof Change change
                && (!(change.rows().from() instanceof From.Named)
                        || namesColumn(tokens, change.rows().where())
                        || tokens.hasOutsideBrackets("ORDER", "BY")
                        || tokens.hasOutsideBrackets("PORTION")
                        || readsColumns(tokens, change.assignments()))) {
            addAll(change.rows().from(), tables);
        }
        return tables;
    }

    private static boolean readsColumns(Tokens tokens, List<Assignment> assignments) {
        return assignments.stream()
                .map(Assignment::value)
                .anyMatch(value -> value == null || namesColumn(tokens, value));
    }

    private static boolean namesColumn(Tokens tokens, Span expression) {
        return expression.anyMatch(at -> tokens.isName(at)
                && !tokens.is(at + 1, "(")
                && !(tokens.are(at - 2, "VALUES", "(")
                        && tokens.is(at + 1, ")")
                        && tokens.is(0, "INSERT")
                        && !tokens.hasAnywhere("SELECT"))
                && !tokens.is(at, "_binary")
                && (tokens.is(at - 1, ".") || !NOT_COLUMNS.contains(Words.at(tokens, at))));
    }

    private static void addAll(@Nullable From from, List<String> tables) {
        if (from instanceof From.Join join) {
            addAll(join.left(), tables);
            addAll(join.right(), tables);
        } else if (from instanceof From.Named table) {
            tables.add(table.name());
        }
    }
}
