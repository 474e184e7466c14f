package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Takes the logical database's own name off the names that it qualifies, since no node knows that name. */
final class DatabaseQualifiers {
    private static final String[] BEFORE_TABLE = {"FROM", "JOIN", "INTO", "UPDATE", "TABLE", "EXISTS", "REFERENCES"};

    private DatabaseQualifiers() {}

    /** @param database the configuration's name for the database, if it has one */
    static Tokens remove(Tokens tokens, @Nullable String database) throws SQLException {
        if (database == null) {
            return tokens;
        }
        Edits edits = null;
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.is(at + 1, ".") && names(tokens, at, database) && isQualifier(tokens, at, database)) {
                edits = (edits == null ? new Edits(tokens) : edits).replace(new Span(at, at + 2), " ");
            }
        }
        return edits == null ? tokens : edits.result();
    }

    /** In {@code shop.id}, shop may also be a table or an alias, but only if the statement has one of that name. */
    private static boolean isQualifier(Tokens tokens, int at, String database) {
        return !tokens.is(at - 1, ".")
                && (tokens.is(at + 3, ".")
                        || (tokens.isAny(at - 1, BEFORE_TABLE) && !tokens.is(at + 3, ")"))
                        || !tokens.all()
                                .anyMatch(other -> !tokens.is(other + 1, ".") && names(tokens, other, database)));
    }

    private static boolean names(Tokens tokens, int at, String database) {
        return tokens.isName(at) && tokens.name(at).equalsIgnoreCase(database);
    }
}
