package io.shardjdbc.internal.ids;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.dialect.ids.IdDialect;
import io.shardjdbc.internal.session.Session;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Knows which of the database's own objects draw ids, until the catalog changes. Thread-safe. */
final class IdDrawingObjects {
    private static final int MOST_TABLES = 10_000;

    private static final class KnownAtVersion {
        final long catalogVersion;
        final Map<String, IdDialect.OnInsert> byTable = new ConcurrentHashMap<>();
        volatile @Nullable Set<String> functions;

        KnownAtVersion(long catalogVersion) {
            this.catalogVersion = catalogVersion;
        }
    }

    private final Catalog catalog;
    private final IdDialect dialect;
    private volatile KnownAtVersion known = new KnownAtVersion(-1);

    IdDrawingObjects(Catalog catalog, IdDialect dialect) {
        this.catalog = catalog;
        this.dialect = dialect;
    }

    boolean mayDraw(String function, Session session) throws SQLException {
        KnownAtVersion now = current();
        Set<String> functions = now.functions;
        if (functions == null) {
            functions = session.on(catalog.layout().defaultNode(), dialect::drawingFunctions);
            now.functions = functions;
        }
        return functions.contains(function);
    }

    /** @param table as the statement spells it */
    IdDialect.OnInsert onInsert(String table, Session session) throws SQLException {
        KnownAtVersion now = current();
        IdDialect.OnInsert found = now.byTable.get(table);
        if (found == null) {
            found = session.on(catalog.layout().defaultNode(), connection -> dialect.onInsert(connection, table));
            now.byTable.put(table, found);
        }
        return found;
    }

    private KnownAtVersion current() throws SQLException {
        long version = catalog.version();
        KnownAtVersion now = known;
        if (now.catalogVersion != version || now.byTable.size() > MOST_TABLES) {
            now = new KnownAtVersion(version);
            known = now;
        }
        return now;
    }
}
