package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.compile.Handling;
import io.shardjdbc.internal.compile.Handling.Kind;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.ids.IdUse;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.session.LeftoverState;
import java.sql.SQLException;

/** Chooses who runs a text, by its kind and by whether its tables are managed. */
record HandlerChoice(Tokens tokens, Cluster cluster) {
    Handling handling() throws SQLException {
        Kind kind = kind();
        return switch (kind) {
            case PLANNED, SESSION ->
                new Handling(
                        kind,
                        IdUse.of(tokens),
                        kind == Kind.PLANNED && LeftoverState.isLeftBy(tokens),
                        cluster.catalogQueries.mentions(tokens));
            case CATALOG -> new Handling(kind, IdUse.of(tokens), false, false);
            default -> new Handling(kind, null, kind == Kind.DYNAMIC, false);
        };
    }

    private Kind kind() throws SQLException {
        return switch (tokens.parsed().kind()) {
            case SCRIPT -> Kind.SCRIPT;
            case EXPLAIN_ROUTE -> Kind.EXPLAIN_ROUTE;
            case DYNAMIC -> Kind.DYNAMIC;
            case SESSION -> tokens.parsed().readsDiagnostics() ? Kind.DIAGNOSTIC : Kind.SESSION;
            case DDL -> cluster.schemaChanges.handles(tokens) ? Kind.SCHEMA : ordinary();
            case QUERY, WRITE -> ofRows();
            case SHOW, EXPLAIN, OPAQUE -> ordinary();
        };
    }

    private Kind ofRows() throws SQLException {
        if (WritingCtes.applies(tokens, cluster.catalog())) {
            return Kind.WRITING_CTES;
        }
        if (FinalTable.of(tokens, cluster.catalog()) != null) {
            return Kind.FINAL_TABLE;
        }
        // SELECT ... INTO may make a listed table.
        return cluster.schemaChanges.handles(tokens) ? Kind.SCHEMA : ordinary();
    }

    private Kind ordinary() throws SQLException {
        if (tokens.parsed().readsDiagnostics()) {
            return Kind.DIAGNOSTIC;
        }
        return cluster.catalogQueries.handles(tokens) ? Kind.CATALOG : Kind.PLANNED;
    }
}
