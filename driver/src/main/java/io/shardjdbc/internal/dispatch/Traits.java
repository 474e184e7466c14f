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
        if (Scripts.isOne(tokens)) {
            return new Traits(Kind.SCRIPT, null, false, false);
        }
        if (tokens.are(0, "EXPLAIN", "ROUTE") && tokens.size() > 2) {
            return new Traits(Kind.EXPLAIN_ROUTE, null, false, false);
        }
        if (WritingCtes.applies(tokens, cluster.catalog())) {
            return new Traits(Kind.WRITING_CTES, null, false, false);
        }
        if (FinalTable.of(tokens, cluster.catalog()) != null) {
            return new Traits(Kind.FINAL_TABLE, null, false, false);
        }
        if (cluster.schemaChanges.handles(tokens)) {
            return new Traits(Kind.SCHEMA, null, false, false);
        }
        if (DynamicSql.applies(tokens)) {
            return new Traits(Kind.DYNAMIC, null, true, false);
        }
        if (Diagnostics.areRead(tokens)) {
            return new Traits(Kind.DIAGNOSTIC, null, false, false);
        }
        if (cluster.catalogQueries.handles(tokens)) {
            return new Traits(Kind.CATALOG, IdUse.of(tokens), false, false);
        }
        boolean session = Session.handles(tokens);
        return new Traits(
                session ? Kind.SESSION : Kind.PLANNED,
                IdUse.of(tokens),
                !session && Session.leavesState(tokens),
                cluster.catalogQueries.mentions(tokens));
    }
}
