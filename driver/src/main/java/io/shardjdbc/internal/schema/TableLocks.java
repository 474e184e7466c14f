package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * MySQL's {@code LOCK TABLES}, as dump scripts send it. The nodes' own table locks would forbid two-phase commits, so the
 * session holds the tables' fences instead. That keeps every other session out, also under a READ lock.
 * Unlisted tables in the same statement get the default node's READ locks, on the connection that holds the fences: on the
 * session's own, they would close every shard to it.
 */
final class TableLocks {
    private static final Logger LOG = LoggerFactory.getLogger(TableLocks.class);

    private final Catalog catalog;
    private final Map<Session, RunningDdl> held = new ConcurrentHashMap<>();

    /** The sessions whose own connection to the default node may hold its table locks. */
    private final Set<Session> lockingOnNode =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    /** @param unlisted as written, each with its kind of lock */
    private record WantedLocks(List<TableLayout> managed, List<String> unlisted) {}

    TableLocks(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Runs LOCK TABLES or UNLOCK TABLES. Returns false if the statement is left for the default node. */
    boolean run(Tokens tokens, Session session, Supplier<RunningDdl> change) throws SQLException {
        unlock(session);
        if (lockingOnNode.remove(session)) {
            session.implicitCommit();
            unlockOnNode(session);
            session.implicitCommit();
        } else if (tokens.is(0, "UNLOCK") && session.isPinned()) {
            // It may hold the lock of a FLUSH TABLES, whose end commits nothing.
            unlockOnNode(session);
        }
        if (tokens.is(0, "UNLOCK")) {
            return tokens.size() == 2 && tokens.isAny(1, "TABLE", "TABLES");
        }
        WantedLocks wanted = wanted(tokens, session);
        if (wanted == null) {
            lockingOnNode.add(session);
            return false;
        }
        session.implicitCommit();
        lock(wanted, session, change.get());
        return true;
    }

    /** What a LOCK TABLES names; null if the default node can take it, or has an error for it. */
    private @Nullable WantedLocks wanted(Tokens tokens, Session session) throws SQLException {
        List<TableLayout> managed = new ArrayList<>();
        List<Span> unlisted = new ArrayList<>();
        for (Span item : tokens.split(new Span(2, tokens.size()), ",")) {
            Name name = new TokenCursor(tokens, item).name();
            if (name != null && catalog.layout().isLogicalSchema(name.qualifier()) && catalog.isManaged(name.name())) {
                if (catalog.table(name.name(), session) == null) {
                    return null;
                }
                managed.add(catalog.layout().of(name.name()));
            } else {
                unlisted.add(item);
            }
        }
        if (managed.isEmpty()) {
            return null;
        } else if (unlisted.stream().anyMatch(item -> tokens.find(item, "WRITE") >= 0)) {
            throw Errors.refused("Beside a managed table, LOCK TABLES can lock an unlisted one only for READ."
                    + " Use a transaction with SELECT ... FOR UPDATE.");
        }
        return new WantedLocks(managed, unlisted.stream().map(tokens::text).toList());
    }

    /** Takes over {@code change}, and keeps it until the locks are released. */
    private void lock(WantedLocks wanted, Session session, RunningDdl change) throws SQLException {
        List<TableLayout> tables = wanted.managed;
        held.put(session, change);
        try {
            change.locks.fence(tables.stream().map(TableLayout::name).toList(), true);
            Records records = change.records();
            for (TableLayout table : tables) {
                if (View.find(records, catalog.layout(), table.name()) == null) {
                    change.databases.awaitWriters(change.databases.found(table));
                }
            }
            catalog.giveOwnView(session, change.locks.fenced());
            if (!wanted.unlisted.isEmpty()) {
                change.run(new DdlStep(
                        catalog.layout().defaultNode(), "LOCK TABLES " + String.join(", ", wanted.unlisted)));
            }
            session.onClose(() -> releaseQuietly(session));
        } catch (SQLException e) {
            releaseQuietly(session);
            throw e;
        }
    }

    private void unlockOnNode(NodeAccess access) throws SQLException {
        access.on(catalog.layout().defaultNode(), connection -> {
            Queries.execute(connection, "UNLOCK TABLES");
            return true;
        });
    }

    @Nullable
    RunningDdl heldBy(Session session) {
        return held.get(session);
    }

    /** Commits, as MySQL does, if the session had locks. */
    private void unlock(Session session) throws SQLException {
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
            SqlAction.attempt(() -> unlockOnNode(change), LOG, "Could not release the locks on unlisted tables");
            catalog.endOwnView(session);
            SqlAction.attempt(change::close, LOG, "Could not release table locks; they end with their connection");
        }
    }
}
