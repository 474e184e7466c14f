package io.shardjdbc.cli.bulk;

import io.shardjdbc.catalog.Catalog;
import io.shardjdbc.catalog.Column;
import io.shardjdbc.catalog.Identity;
import io.shardjdbc.catalog.Shard;
import io.shardjdbc.catalog.Table;
import io.shardjdbc.dialect.Dialect;
import io.shardjdbc.dialect.schema.Queries;
import io.shardjdbc.dialect.schema.Shape;
import io.shardjdbc.ids.Ids;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries the position of a table's AUTO_INCREMENT, serial or identity column along with its rows. */
public final class Counters {
    private Counters() {}

    /** Returns the id that a physical table would give next, or 0 if it has no counter of its own. */
    public static long next(Connection connection, Dialect dialect, String table, Shape shape) throws SQLException {
        Shape.Counter counter = ownCounter(dialect, shape);
        if (counter == null) {
            return 0;
        }
        Queries.RowReader<Long> number = row -> row.getLong(1);
        List<Long> next = switch (dialect) {
            case MYSQL, MARIADB ->
                Queries.list(
                        connection,
                        "SELECT CAST(LEAST(AUTO_INCREMENT, 9223372036854775807) AS SIGNED) FROM information_schema.TABLES"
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
    public static void advance(Workbench bench, Catalog catalog, Table table, long next) throws SQLException {
        Identity identity = table.identity();
        if (identity == null || table.config().autoId() != null) {
            return;
        }
        Ids ids = new Ids(catalog, bench.nodes());
        if (table.layout().hasCentralIds()) {
            ids.moveAboveRows(table);
            if (next > 0 && identity.sequence() == null) {
                ids.restart(table, next);
            } else if (next > 0) {
                // On H2 it is the driver's own, which is otherwise made at the first draw.
                bench.databases()
                        .execute(bench.layout().home(), "CREATE SEQUENCE IF NOT EXISTS " + identity.sequence());
                bench.databases()
                        .execute(
                                bench.layout().home(),
                                "ALTER SEQUENCE " + identity.sequence() + " RESTART WITH " + next);
                ids.moveAboveRows(table);
            }
        } else {
            advanceWhole(bench, table.shard(0), identity.column(), next);
        }
    }

    private static void advanceWhole(Workbench bench, Shard shard, Column id, long least) throws SQLException {
        Dialect dialect = bench.dialect();
        Shape shape = bench.shape(shard);
        Shape.Counter counter = ownCounter(dialect, shape);
        if (counter == null) {
            return;
        }
        Connection connection = bench.connection(shard.node());
        String column = dialect.quote(id.name());
        String largest = Queries.string(connection, "SELECT MAX(" + column + ") FROM " + shard.qualifiedName());
        BigInteger next = BigInteger.valueOf(Math.max(least, next(connection, dialect, shard.name(), shape)));
        if (largest != null && counter.increment() > 0) {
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
    private static Shape.@Nullable Counter ownCounter(Dialect dialect, Shape shape) {
        for (Shape.Field field : shape.fields()) {
            Shape.Counter counter = field.counter();
            if (counter != null
                    && (dialect == Dialect.POSTGRESQL ? counter.ownName() != null : counter.sequence() == null)) {
                return counter;
            }
        }
        return null;
    }
}
