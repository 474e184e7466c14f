package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.sql.Assignment;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Splices;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps the rules of a column that is GENERATED AS IDENTITY. Its shards take any value, since the driver supplies them. */
record GeneratedIds(Analysis analysis, Table table) {
    void requireKept(List<Assignment> assignments) throws SQLException {
        for (Assignment assignment : assignments) {
            if (isIdentity(assignment.column().last())) {
                requireDefault(
                        assignment.value() != null
                                ? assignment.value()
                                : valueInRow(assignment.column().from()));
            }
        }
    }

    /** Whether an insert with these options sets aside the ids that it gives. Those of a serial column stay. */
    boolean areDiscardedBy(int options) {
        Identity identity = table.identity();
        return analysis.tokens.are(options, "OVERRIDING", "USER")
                && identity != null
                && identity.sequence() != null
                && identity.column().defaultSql() == null;
    }

    /** Checks the actions of a MERGE, and takes out the ids that OVERRIDING USER VALUE sets aside. */
    void followInMerge(Change merge, Splices splices) throws SQLException {
        Tokens tokens = analysis.tokens;
        int end =
                merge.returning().isEmpty() ? tokens.size() : merge.returning().from();
        for (int at = tokens.find(tokens.all(), "THEN"); at >= 0 && at < end; at = tokens.after(at)) {
            if (tokens.are(at, "THEN", "INSERT")) {
                followInsert(at + 2, splices);
            } else if (tokens.isAny(at, "SET", ",")) {
                int name = tokens.is(at + 2, ".") ? at + 3 : at + 1;
                if (isIdentity(name) && tokens.is(name + 1, "=")) {
                    requireDefault(Span.of(name + 2));
                } else if (tokens.is(name, "(") && position(name) >= 0) {
                    requireDefault(valueInRow(name));
                }
            }
        }
    }

    private void followInsert(int from, Splices splices) throws SQLException {
        Tokens tokens = analysis.tokens;
        Identity identity = table.identity();
        boolean listed = tokens.is(from, "(");
        int options = listed ? tokens.after(from) : from;
        int values = tokens.is(options, "OVERRIDING") ? options + 3 : options;
        if (identity == null || !tokens.are(values, "VALUES", "(")) {
            return;
        }
        int position = listed ? position(from) : identity.column().position();
        List<Span> row = tokens.entries(values + 1);
        if (position < 0 || position >= row.size()) {
            return;
        }
        if (areDiscardedBy(options)) {
            splices.overwrite(row.get(position), Template.of(" DEFAULT"));
        } else if (values == options) {
            requireDefault(row.get(position));
        }
    }

    /** The identity's value in {@code (a, b) = (x, y)}, given a token of the list of columns; null in any other form. */
    private @Nullable Span valueInRow(int token) {
        Tokens tokens = analysis.tokens;
        int open = token;
        while (tokens.isName(open) || tokens.is(open, ",")) {
            open--;
        }
        int position = tokens.is(open, "(") ? position(open) : -1;
        int row = position < 0 ? -1 : tokens.after(open) + (tokens.is(tokens.after(open) + 1, "ROW") ? 2 : 1);
        return tokens.is(row, "(") && position < tokens.entries(row).size()
                ? tokens.entries(row).get(position)
                : null;
    }

    /** Where a parenthesised list of columns has the identity; -1 if it does not. */
    private int position(int open) {
        return analysis.tokens.entries(open).stream()
                .map(name -> isIdentity(name.last()))
                .toList()
                .indexOf(true);
    }

    private boolean isIdentity(int token) {
        Identity identity = table.identity();
        return identity != null
                && analysis.tokens.isName(token)
                && identity.column().equals(table.column(analysis.tokens.name(token)));
    }

    /** {@code value} is null if it is not one expression. */
    void requireDefault(@Nullable Span value) throws SQLException {
        Identity identity = table.identity();
        if (identity != null && identity.always() && (value == null || !analysis.tokens.is(value.from(), "DEFAULT"))) {
            throw analysis.dialect.identityIsGenerated(identity.column().name());
        }
    }
}
