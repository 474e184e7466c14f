package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.cache.offload.Offload;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.View;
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
    private @Nullable Records ownRecords;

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

    /** No I/O. */
    boolean mayBeView(String name) {
        return catalog.isManaged(name) && catalog.layout().configured(name) == null;
    }

    /** Null unless the name is that of a recorded view. Waits while it is being changed. */
    @Nullable
    View view(String name) throws SQLException {
        if (!mayBeView(name)) {
            return null;
        }
        Table real = catalog.table(name, session);
        return real == null || real.isView() ? View.find(records(), catalog.layout(), name) : null;
    }

    Records records() throws SQLException {
        if (ownRecords == null && catalog.hasUncommittedChanges(session)) {
            ownRecords = catalog.records(session);
        }
        return ownRecords == null ? catalog.lastRecords() : ownRecords;
    }

    /** Whether a managed table did not exist. It may at any moment, so the plan must not be kept. */
    boolean missedTable() {
        return missedTable;
    }
}
