package io.shardjdbc.internal.failover;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.commit.SumGaps;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.error.Each;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Looks up the index entries of a table's latest rows, which are taken to be those with the highest primary keys. Statements
 * wait for it, so it does not read all of a large table.
 */
record EntryCheck(Databases databases, Transactions transactions, Table table) {
    private static final int ROWS_PER_KEY = 20_000;
    private static final int ROWS_PER_QUERY = 100;

    /** A row that is deleted and inserted again may seem to be there both before and after a moment without its entry. */
    private static final int CONFIRMATIONS = 3;

    boolean findsRowWithoutEntry() throws SQLException {
        List<Shard> shards = databases.withRows(table.layout());
        for (UniqueKey key : table.uniqueKeys()) {
            for (Shard shard : key.indexTable() == null || key.entryKey().isEmpty() ? List.<Shard>of() : shards) {
                List<@Nullable Object[]> rows =
                        latest(shard, key, Math.max(ROWS_PER_KEY / shards.size(), ROWS_PER_QUERY));
                for (int from = 0; from < rows.size(); from += ROWS_PER_QUERY) {
                    List<@Nullable Object[]> some = rows.subList(from, Math.min(from + ROWS_PER_QUERY, rows.size()));
                    if (entries(key, some) < some.size() && Each.any(some, row -> lacksEntry(shard, key, row))) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private boolean lacksEntry(Shard shard, UniqueKey key, @Nullable Object[] row) throws SQLException {
        List<@Nullable Object[]> one = Collections.singletonList(row);
        for (int i = 0; i < CONFIRMATIONS; i++) {
            // The entry may be in a branch that is decided, and not yet committed.
            if (entries(key, one) > 0
                    || Each.any(key.index().parts(), part -> !new SumGaps(transactions).outlastsPrepared(part.node()))
                    || entries(key, one) > 0
                    || count(shard, key, one) == 0) {
                return false;
            }
        }
        return true;
    }

    private List<@Nullable Object[]> latest(Shard shard, UniqueKey key, int limit) throws SQLException {
        List<Column> columns = key.entryKey();
        UniqueKey primary = table.primaryKey();
        String sql = "SELECT %s FROM %s WHERE %s ORDER BY %s LIMIT %d"
                .formatted(
                        Each.join(columns, ", ", column -> values().fetch(quoted(column), column.type())),
                        shard.qualifiedName() + " latest",
                        Each.join(columns, " AND ", column -> quoted(column) + " IS NOT NULL"),
                        Each.join(
                                primary != null && primary.plain() ? primary.columns() : columns,
                                ", ",
                                column -> "latest." + quoted(column) + " DESC"),
                        limit);
        return shard.node()
                .withControl(connection -> Queries.list(connection, sql, result -> {
                    @Nullable Object[] row = new Object[columns.size()];
                    for (int i = 0; i < row.length; i++) {
                        row[i] = values().read(result, i + 1, columns.get(i).type());
                    }
                    return row;
                }));
    }

    private long entries(UniqueKey key, List<@Nullable Object[]> rows) throws SQLException {
        long found = 0;
        for (Shard part : key.index().parts()) {
            found += count(part, key, rows);
        }
        return found;
    }

    private long count(Shard physical, UniqueKey key, List<@Nullable Object[]> rows) throws SQLException {
        List<Column> columns = key.entryKey();
        String match =
                Each.join(columns, " AND ", column -> quoted(column) + " = " + values().placeholder(column.type()));
        String sql = "SELECT COUNT(*) FROM " + physical.qualifiedName() + " WHERE "
                + String.join(" OR ", Collections.nCopies(rows.size(), match));
        return physical.node()
                .withControl(connection -> values().count(connection, sql, Each.map(columns, Column::type), rows));
    }

    private StagingDialect values() {
        return StagingDialect.of(databases.layout().dialect());
    }

    private String quoted(Column column) {
        return databases.layout().syntax().quote(column.name());
    }
}
