package io.shardjdbc.internal.cli.bulk;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.ids.CounterTable;
import io.shardjdbc.internal.dialect.ids.IdDialect;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.ids.Ids;
import io.shardjdbc.internal.node.Node;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Carries the position of a table's AUTO_INCREMENT, serial or identity column along with its rows. */
public final class Counters {
    private static final BigInteger LAST_CENTRAL_ID = BigInteger.valueOf(Long.MAX_VALUE);

    private Counters() {}

    /** Returns the id that a logical table would give next, or 0 if it generates none. It may use that id up. */
    public static BigInteger next(BulkConnections bench, Table table) throws SQLException {
        Dialect dialect = bench.dialect();
        Identity identity = table.identity();
        boolean central = table.layout().hasCentralIds();
        if (identity == null) {
            return BigInteger.ZERO;
        } else if (!central || dialect == Dialect.POSTGRESQL) {
            Shard shard = central ? table.model() : table.shard(0);
            return next(bench.connection(shard.node()), dialect, shard.name(), bench.shape(shard));
        }
        // The shards' own counters tell of the ids that the shared one has not seen, or cannot hold.
        BigInteger next = BigInteger.valueOf(lastShared(bench, table.name(), identity.sequence()))
                .add(BigInteger.ONE);
        TableShape shape = bench.shape(table.model());
        for (Shard shard : dialect.isMySqlFamily() ? bench.shards(table.layout()) : List.of(table.model())) {
            next = next.max(next(bench.connection(shard.node()), dialect, shard.name(), shape));
        }
        return next;
    }

    private static long lastShared(BulkConnections bench, String table, @Nullable String sequence) throws SQLException {
        Node defaultNode = bench.layout().defaultNode();
        if (sequence == null) {
            return new CounterTable(bench.dialect().quote(defaultNode.database()))
                    .last(bench.connection(defaultNode), table)
                    .orElse(0);
        }
        IdDialect ids = IdDialect.of(bench.dialect());
        try {
            return ids.next(bench.connection(defaultNode), sequence, 1)[0] - 1;
        } catch (SQLException e) {
            if (!ids.isMissingSequence(e)) {
                throw e;
            }
            return 0;
        }
    }

    /** Returns the id that a physical table would give next, or 0 if it has no counter of its own. */
    public static BigInteger next(Connection connection, Dialect dialect, String table, TableShape shape)
            throws SQLException {
        TableShape.Counter counter = ownCounter(dialect, shape);
        if (counter == null) {
            return BigInteger.ZERO;
        }
        Queries.RowReader<BigInteger> number = row -> new BigInteger(Objects.requireNonNullElse(row.getString(1), "0"));
        List<BigInteger> next = switch (dialect) {
            case MYSQL, MARIADB ->
                Queries.list(
                        connection,
                        "SELECT AUTO_INCREMENT FROM information_schema.TABLES"
                                + " WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ?",
                        number,
                        table);
            case POSTGRESQL ->
                Queries.list(
                        connection,
                        "SELECT last_value + is_called::int * " + counter.increment() + " FROM " + counter.sequence(),
                        number);
            case H2 ->
                Queries.list(
                        connection,
                        "SELECT IDENTITY_BASE FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = CURRENT_SCHEMA"
                                + " AND TABLE_NAME = ? AND IS_IDENTITY = 'YES'",
                        number,
                        table);
        };
        return next.get(0);
    }

    /** Makes the table's next id at least {@code next}, and higher than that of any row. */
    public static void advance(BulkConnections bench, Catalog catalog, Table table, BigInteger next)
            throws SQLException {
        Identity identity = table.identity();
        if (identity == null || table.config().autoId() != null) {
            return;
        }
        Ids ids = new Ids(catalog, bench.nodes());
        if (table.layout().hasCentralIds()) {
            ids.moveAboveRows(table);
            if (next.signum() > 0 && identity.sequence() == null) {
                ids.restart(table, next.min(LAST_CENTRAL_ID).longValue());
            } else if (next.signum() > 0) {
                // On H2 it is the driver's own, which is otherwise made at the first draw.
                bench.databases()
                        .execute(bench.layout().defaultNode(), "CREATE SEQUENCE IF NOT EXISTS " + identity.sequence());
                bench.databases()
                        .execute(
                                bench.layout().defaultNode(),
                                "ALTER SEQUENCE " + identity.sequence() + " RESTART WITH " + next);
                ids.moveAboveRows(table);
            }
        } else {
            advanceWhole(bench, table.shard(0), identity.column(), next);
        }
    }

    private static void advanceWhole(BulkConnections bench, Shard shard, Column id, BigInteger least)
            throws SQLException {
        Dialect dialect = bench.dialect();
        TableShape shape = bench.shape(shard);
        TableShape.Counter counter = ownCounter(dialect, shape);
        if (counter == null) {
            return;
        }
        Connection connection = bench.connection(shard.node());
        String column = dialect.quote(id.name());
        String largest = Queries.value(connection, "SELECT MAX(" + column + ") FROM " + shard.qualifiedName());
        BigInteger next = least.max(next(connection, dialect, shard.name(), shape));
        // MySQL's counter is never below the rows.
        if (largest != null && !dialect.isMySqlFamily() && counter.increment() > 0) {
            next = next.max(new BigInteger(largest).add(BigInteger.valueOf(counter.increment())));
        }
        Queries.execute(
                connection,
                switch (dialect) {
                    case MYSQL, MARIADB -> "ALTER TABLE " + shard.qualifiedName() + " AUTO_INCREMENT = " + next;
                    case POSTGRESQL -> "ALTER SEQUENCE " + counter.sequence() + " RESTART WITH " + next;
                    case H2 ->
                        "ALTER TABLE " + shard.qualifiedName() + " ALTER COLUMN " + column + " RESTART WITH " + next;
                });
    }

    /** A default that draws from some other sequence is not the table's own counter. */
    private static TableShape.@Nullable Counter ownCounter(Dialect dialect, TableShape shape) {
        for (TableShape.Field field : shape.fields()) {
            TableShape.Counter counter = field.counter();
            if (counter != null
                    && (dialect == Dialect.POSTGRESQL ? counter.ownName() != null : counter.sequence() == null)) {
                return counter;
            }
        }
        return null;
    }
}
