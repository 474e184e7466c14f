package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.cache.offload.Offload;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.plan.bind.Schema;
import io.shardjdbc.internal.session.Session;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Answers the planner's questions about one statement, as one session sees the catalog. */
final class SessionSchema implements Schema {
    private final Catalog catalog;
    private final FunctionKinds functions;
    private final Session session;
    private boolean missedTable;

    SessionSchema(Catalog catalog, FunctionKinds functions, Session session) {
        this.catalog = catalog;
        this.functions = functions;
        this.session = session;
    }

    @Override
    public @Nullable Table table(List<String> qualifier, String name) throws SQLException {
        if (!catalog.layout().isLogicalSchema(qualifier)) {
            return null;
        }
        Table table = catalog.table(name, session);
        missedTable |= table == null && catalog.isManaged(name);
        if (table != null) {
            Offload.requireListed(catalog, table);
        }
        return table;
    }

    @Override
    public FunctionKind function(String name) throws SQLException {
        return functions.of(name);
    }

    /** Whether a managed table did not exist. It may at any moment, so the plan must not be kept. */
    boolean missedTable() {
        return missedTable;
    }
}
