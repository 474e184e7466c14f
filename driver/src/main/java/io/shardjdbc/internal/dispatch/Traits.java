package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.ids.IdUse;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Who runs a text, and what must happen around it. Told from its tokens alone, once. */
public record Traits(Kind kind, @Nullable IdUse ids, boolean leavesState, boolean mentionsCatalog) {
    static final Traits ORDINARY = new Traits(Kind.PLANNED, null, false, false);

    public enum Kind {
        /** Several statements. */
        SCRIPT,
        WRITING_CTES,
        FINAL_TABLE,
        EXPLAIN_ROUTE,
        SESSION,
        SCHEMA,
        CATALOG,
        /** Asks about the statement before it. */
        DIAGNOSTIC,
        /** Has the server run SQL from a string. */
        DYNAMIC,
        PLANNED
    }

    static Traits of(Tokens tokens, Cluster cluster) throws SQLException {
        Kind kind = kind(tokens, cluster);
        return switch (kind) {
            case PLANNED, SESSION ->
                new Traits(
                        kind,
                        IdUse.of(tokens),
                        kind == Kind.PLANNED && Session.leavesState(tokens),
                        cluster.catalogQueries.mentions(tokens));
            case CATALOG -> new Traits(kind, IdUse.of(tokens), false, false);
            default -> new Traits(kind, null, kind == Kind.DYNAMIC, false);
        };
    }

    private static Kind kind(Tokens tokens, Cluster cluster) throws SQLException {
        return switch (tokens.parsed().kind()) {
            case SCRIPT -> Kind.SCRIPT;
            case EXPLAIN_ROUTE -> Kind.EXPLAIN_ROUTE;
            case DYNAMIC -> Kind.DYNAMIC;
            case SESSION -> Diagnostics.areRead(tokens) ? Kind.DIAGNOSTIC : Kind.SESSION;
            case DDL -> cluster.schemaChanges.handles(tokens) ? Kind.SCHEMA : ordinary(tokens, cluster);
            case QUERY, WRITE -> ofRows(tokens, cluster);
            case SHOW, EXPLAIN, OPAQUE -> ordinary(tokens, cluster);
        };
    }

    private static Kind ofRows(Tokens tokens, Cluster cluster) throws SQLException {
        if (WritingCtes.applies(tokens, cluster.catalog())) {
            return Kind.WRITING_CTES;
        }
        if (FinalTable.of(tokens, cluster.catalog()) != null) {
            return Kind.FINAL_TABLE;
        }
        // SELECT ... INTO may make a listed table.
        return cluster.schemaChanges.handles(tokens) ? Kind.SCHEMA : ordinary(tokens, cluster);
    }

    private static Kind ordinary(Tokens tokens, Cluster cluster) throws SQLException {
        if (Diagnostics.areRead(tokens)) {
            return Kind.DIAGNOSTIC;
        }
        return cluster.catalogQueries.handles(tokens) ? Kind.CATALOG : Kind.PLANNED;
    }
}
