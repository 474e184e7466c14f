package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.SqlAction;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * MySQL's {@code LOCK TABLES}, as dump scripts send it. The nodes' own table locks would forbid two-phase commits, so the
 * session holds the tables' fences instead. That keeps every other session out, also under a READ lock.
 */
final class TableLocks {
    private static final Logger LOG = LoggerFactory.getLogger(TableLocks.class);

    private final Catalog catalog;
    private final Map<Session, RunningDdl> held = new ConcurrentHashMap<>();

    TableLocks(Catalog catalog) {
        this.catalog = catalog;
    }

    /** The managed tables that a LOCK TABLES names; none if the default node can take it, or has an error for it. */
    List<TableLayout> tables(Tokens tokens, Session session) throws SQLException {
        List<TableLayout> managed = new ArrayList<>();
        List<Span> items = tokens.split(new Span(2, tokens.size()), ",");
        for (Span item : items) {
            Name name = new TokenCursor(tokens, item).name();
            if (name != null && catalog.layout().isLogicalSchema(name.qualifier()) && catalog.isManaged(name.name())) {
                if (catalog.table(name.name(), session) == null) {
                    return List.of();
                }
                managed.add(catalog.layout().of(name.name()));
            }
        }
        if (!managed.isEmpty() && managed.size() < items.size()) {
            throw Errors.refused("LOCK TABLES cannot lock managed and unlisted tables together."
                    + " Use a transaction with SELECT ... FOR UPDATE.");
        }
        return managed;
    }

    /** Takes over {@code change}, and keeps it until the locks are released. */
    void lock(List<TableLayout> tables, Session session, RunningDdl change) throws SQLException {
        held.put(session, change);
        try {
            change.locks.fence(tables.stream().map(TableLayout::name).toList(), true);
            for (TableLayout table : tables) {
                change.databases.awaitWriters(change.databases.found(table));
            }
            catalog.giveOwnView(session, change.locks.fenced());
            session.onClose(() -> releaseQuietly(session));
        } catch (SQLException e) {
            releaseQuietly(session);
            throw e;
        }
    }

    @Nullable
    RunningDdl heldBy(Session session) {
        return held.get(session);
    }

    /** Commits, as MySQL does, if the session had locks. */
    void unlock(Session session) throws SQLException {
        if (held.containsKey(session)) {
            try {
                session.implicitCommit();
            } finally {
                releaseQuietly(session);
            }
        }
    }

    private void releaseQuietly(Session session) {
        RunningDdl change = held.remove(session);
        if (change != null) {
            catalog.endOwnView(session);
            SqlAction.attempt(change::close, LOG, "Could not release table locks; they end with their connection");
        }
    }
}
