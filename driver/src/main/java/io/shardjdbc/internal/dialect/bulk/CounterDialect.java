package io.shardjdbc.internal.dialect.bulk;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.TableShape;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads and sets the counter behind one physical table's AUTO_INCREMENT, serial or identity column. */
public record CounterDialect(Dialect dialect) {
    /** Whether central ids are drawn from the model shard's own counter. */
    public boolean modelCountsForAll() {
        return dialect == Dialect.POSTGRESQL;
    }

    /** Whether a row with an id of its own moves the counter past that id. */
    public boolean followsRows() {
        return dialect.isMySqlFamily();
    }

    /** Returns the id that a physical table would give next, or 0 if it has no counter of its own. */
    public BigInteger next(Connection connection, String table, TableShape shape) throws SQLException {
        TableShape.IdCounter counter = ownCounter(shape);
        if (counter == null) {
            return BigInteger.ZERO;
        }
        List<String> next = switch (dialect) {
            case MYSQL, MARIADB ->
                Queries.column(
                        connection,
                        "SELECT AUTO_INCREMENT FROM information_schema.TABLES"
                                + " WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ?",
                        table);
            case POSTGRESQL -> Queries.column(connection, nextOf(counter));
            case H2 ->
                Queries.column(
                        connection,
                        "SELECT IDENTITY_BASE FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = CURRENT_SCHEMA"
                                + " AND TABLE_NAME = ? AND IS_IDENTITY = 'YES'",
                        table);
        };
        return new BigInteger(Objects.requireNonNullElse(next.get(0), "0"));
    }

    private static String nextOf(TableShape.IdCounter counter) {
        return "SELECT last_value + is_called::int * " + counter.increment() + " FROM " + counter.sequence();
    }

    /**
     * PostgreSQL lets a table have several counters, of which {@link #next} reads the first. Returns the statements that put
     * the others of a copy where they are now.
     */
    public List<String> restartsOfOthers(Connection connection, String quotedCopy, TableShape shape)
            throws SQLException {
        List<String> statements = new ArrayList<>();
        for (TableShape.ColumnShape field : shape.fields()) {
            TableShape.IdCounter counter = field.counter();
            if (dialect == Dialect.POSTGRESQL
                    && counter != null
                    && counter.ownName() != null
                    && !counter.equals(ownCounter(shape))) {
                String sql = "SELECT format('SELECT setval(pg_get_serial_sequence(%L, %L), %s, false)', ?, ?, ?)";
                statements.addAll(Queries.column(
                        connection, sql, quotedCopy, field.name(), Queries.value(connection, nextOf(counter))));
            }
        }
        return statements;
    }

    /** Makes a physical table's next id at least {@code least}, and higher than that of any row. */
    public void advance(
            Connection connection, String table, String qualified, TableShape shape, String id, BigInteger least)
            throws SQLException {
        TableShape.IdCounter counter = ownCounter(shape);
        if (counter == null) {
            return;
        }
        String column = dialect.quote(id);
        String largest = Queries.value(connection, "SELECT MAX(" + column + ") FROM " + qualified);
        BigInteger next = least.max(next(connection, table, shape));
        if (largest != null && !followsRows() && counter.increment() > 0) {
            next = next.max(new BigInteger(largest).add(BigInteger.valueOf(counter.increment())));
        }
        Queries.execute(
                connection,
                switch (dialect) {
                    case MYSQL, MARIADB -> "ALTER TABLE " + qualified + " AUTO_INCREMENT = " + next;
                    case POSTGRESQL -> "ALTER SEQUENCE " + counter.sequence() + " RESTART WITH " + next;
                    case H2 -> "ALTER TABLE " + qualified + " ALTER COLUMN " + column + " RESTART WITH " + next;
                });
    }

    /** A default that draws from some other sequence is not the table's own counter. */
    private TableShape.@Nullable IdCounter ownCounter(TableShape shape) {
        for (TableShape.ColumnShape field : shape.fields()) {
            TableShape.IdCounter counter = field.counter();
            if (counter != null
                    && (dialect == Dialect.POSTGRESQL ? counter.ownName() != null : counter.sequence() == null)) {
                return counter;
            }
        }
        return null;
    }
}
