package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.cache.Caching;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.SQLException;
import java.util.Collection;

/** Keeps cached results and counts true when rows change beneath the engine. */
public final class Caches {
    private Caches() {}

    /** Fails before the work if a table is cached or counted, and Redis is down. */
    public static <T> T changing(Catalog catalog, Collection<String> tables, SqlSupplier<T> work) throws SQLException {
        Layout layout = catalog.layout();
        if (tables.stream().noneMatch(table -> Caching.watches(layout.of(table).config()))) {
            return work.get();
        }
        try (Transactions transactions = new Transactions(catalog);
                Caching caching = Caching.open(catalog, transactions, null)) {
            transactions.awaitFirstRecovery();
            return caching.changing(tables, work);
        }
    }
}
