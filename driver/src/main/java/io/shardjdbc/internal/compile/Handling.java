package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.ids.IdUse;
import org.jspecify.annotations.Nullable;

/** Who runs a text, and what must happen around it. Chosen once for each text. */
public record Handling(Handler kind, @Nullable IdUse ids, boolean leavesState, boolean mentionsCatalog) {
    static final Handling ORDINARY = new Handling(Handler.PLANNED, null, false, false);

    public enum Handler {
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

    /** Whether the text needs nothing done before or after its plan. */
    public boolean isPlain() {
        return kind == Handler.PLANNED && !leavesState && !mentionsCatalog && (ids == null || !ids.reads());
    }
}
