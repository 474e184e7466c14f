package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of a text that has no plan: the default node gets it, unless it may name a managed table. */
public record Unplannable(Tokens tokens, Catalog catalog, Session session) {
    /** The first managed name that stands where a table could, and is not wholly on the default node. */
    public static @Nullable String namedTable(Tokens tokens, Catalog catalog) {
        boolean onlyLocks = tokens.is(0, "LOCK");
        return tokens.parsed()
                .possibleTables()
                .map(path -> tokens.name(path.last()))
                .filter(name -> catalog.isManaged(name)
                        && !(onlyLocks && catalog.layout().of(name).isLocal()))
                .findFirst()
                .orElse(null);
    }

    void refuseIfItNamesTable() throws SQLException {
        boolean hasQuery = tokens.hasAnywhere("SELECT");
        String table = tokens.isAny(0, "CALL", "{") && !hasQuery ? null : namedTable(tokens, catalog);
        if (table != null) {
            throw Errors.refused(("%s cannot be used on %s, since it would reach only one node. Use SELECT, INSERT,"
                            + " UPDATE or DELETE.")
                    .formatted(tokens.parsed().verb(), table));
        }
    }

    void refuseIfItNamesTable(UnreadableException unreadable) throws SQLException {
        String table = namedTable(tokens, catalog);
        if (table != null) {
            rethrowSyntaxError();
            throw Errors.refused(("The driver cannot tell how this statement uses %s: it does not know the syntax %s."
                            + " Write it as a plain SELECT, INSERT, UPDATE or DELETE.")
                    .formatted(table, unreadable.getMessage()));
        }
    }

    /** The database parses before it looks for tables, and EXPLAIN runs nothing. */
    private void rethrowSyntaxError() throws SQLException {
        if (tokens.hasOutsideBrackets(";")) {
            return;
        }
        Edits models = new Edits(tokens);
        for (int at = 0; at < tokens.size(); at++) {
            TableLayout table = tokens.isName(at) ? catalog.layout().configured(tokens.name(at)) : null;
            if (table != null && tokens.has(Feature.PARSER_FINDS_TABLES)) {
                models.replace(Span.of(at), table.model().quotedName());
            }
        }
        try {
            session.withHelper(catalog.layout().defaultNode(), helper -> {
                try (PreparedStatement explain = helper.connection().prepareStatement("EXPLAIN " + models.apply())) {
                    for (int i = 1; i <= tokens.parameterCount(); i++) {
                        explain.setInt(i, 0);
                    }
                    return helper.run(explain, explain::execute);
                }
            });
        } catch (SQLException e) {
            if (new QueryDialect(tokens.syntax().dialect()).isSyntaxError(e)) {
                throw e;
            }
        }
    }
}
