package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.compile.Handling;
import io.shardjdbc.internal.compile.Handling.Handler;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.ids.IdUse;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.session.LeftoverState;
import java.sql.SQLException;

/** Chooses who runs a text, by its kind and by whether its tables are managed. */
record HandlerChoice(Tokens tokens, Cluster cluster) {
    Handling handling() throws SQLException {
        Handler kind = kind();
        return switch (kind) {
            case PLANNED, SESSION, DYNAMIC ->
                new Handling(
                        kind,
                        IdUse.of(tokens),
                        kind != Handler.SESSION && LeftoverState.isLeftBy(tokens),
                        cluster.catalogQueries.mentions(tokens));
            case CATALOG -> new Handling(kind, IdUse.of(tokens), false, false);
            default -> new Handling(kind, null, false, false);
        };
    }

    private Handler kind() throws SQLException {
        return switch (tokens.parsed().kind()) {
            case SCRIPT -> Handler.SCRIPT;
            case EXPLAIN_ROUTE -> Handler.EXPLAIN_ROUTE;
            case DYNAMIC -> Handler.DYNAMIC;
            case SESSION -> tokens.parsed().readsDiagnostics() ? Handler.DIAGNOSTIC : Handler.SESSION;
            case DDL -> cluster.schemaChanges.handles(tokens) ? Handler.SCHEMA : ordinary();
            case QUERY, WRITE -> ofRows();
            case OPAQUE -> DynamicSql.usesName(tokens) ? Handler.DYNAMIC : ordinary();
            case SHOW, EXPLAIN -> ordinary();
        };
    }

    private Handler ofRows() throws SQLException {
        if (WritingCtes.applies(tokens, cluster.catalog())) {
            return Handler.WRITING_CTES;
        }
        if (FinalTable.of(tokens, cluster.catalog()) != null) {
            return Handler.FINAL_TABLE;
        }
        // SELECT ... INTO may make a listed table.
        return cluster.schemaChanges.handles(tokens) ? Handler.SCHEMA : ordinary();
    }

    private Handler ordinary() throws SQLException {
        if (tokens.parsed().readsDiagnostics() || CountedPage.applies(tokens)) {
            return Handler.DIAGNOSTIC;
        }
        return cluster.catalogQueries.handles(tokens) ? Handler.CATALOG : Handler.PLANNED;
    }
}
