package io.shardjdbc.internal.dialect.ids;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Errors;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * The AUTO_INCREMENT counters of the MySQL family: one row of {@code shard_ids} per logical table, holding the largest
 * id given out. Every method wants a connection in autocommit, so that a row is locked for one statement only.
 *
 * <p>A counter stops at {@link Long#MAX_VALUE}, which also stands for the unsigned ids beyond it, and then gives no more.
 */
public final class CounterTable {
    /** Starts the name of a counter that is a MyCat sequence. */
    public static final String NAMED = "MYCATSEQ_";

    private static final int FORMAT = 1;
    private static final int NO_SUCH_TABLE = 1146;
    private static final int OUT_OF_RANGE = 1690;
    private static final String CREATE = "CREATE TABLE IF NOT EXISTS %s (table_name VARBINARY(256) PRIMARY KEY,"
            + " last_id BIGINT NOT NULL, format SMALLINT NOT NULL) ENGINE=InnoDB";
    private static final String ROW = " WHERE table_name = ? AND format = " + FORMAT;

    /** LAST_INSERT_ID(x) sends x back with the update count, which saves a second round trip. */
    private static final String DRAW = "UPDATE %s SET last_id = LAST_INSERT_ID((last_id + ? - ?) DIV ? * ? + ?)" + ROW
            + " AND @@auto_increment_increment = ? AND @@auto_increment_offset = ?";

    private final String name;
    private final String drawSql;

    private record Series(long increment, long offset) {}

    /** The settings seen last. A draw checks them itself, and only a miss costs more round trips. */
    private volatile Series expected = new Series(1, 1);

    /** The database's name comes quoted. */
    public CounterTable(String database) {
        this.name = database + ".shard_ids";
        this.drawSql = DRAW.formatted(name);
    }

    /** The next ids in the connection's own series, or none if the table has no counter. */
    public long[] draw(Connection connection, String table, int count) throws SQLException {
        long[] ids = draw(connection, table, count, expected);
        if (ids.length > 0 || last(connection, table).isEmpty()) {
            return ids;
        }
        long[] settings = NumberQuery.query(
                connection, "SELECT @@auto_increment_increment UNION ALL SELECT @@auto_increment_offset");
        Series series = new Series(settings[0], settings[1]);
        expected = series;
        return draw(connection, table, count, series);
    }

    private long[] draw(Connection connection, String table, int count, Series series) throws SQLException {
        long increment = series.increment();
        long offset = (series.offset() - 1) % increment + 1;
        long beyondFirst = (count - 1) * increment;
        try (PreparedStatement update = connection.prepareStatement(drawSql, Statement.RETURN_GENERATED_KEYS)) {
            Object[] values = {
                increment, offset, increment, increment, offset + beyondFirst, table, increment, series.offset()
            };
            for (int i = 0; i < values.length; i++) {
                update.setObject(i + 1, values[i]);
            }
            if (update.executeUpdate() == 0) {
                return new long[0];
            }
            try (ResultSet key = update.getGeneratedKeys()) {
                key.next();
                long first = key.getLong(1) - beyondFirst;
                long[] ids = new long[count];
                Arrays.setAll(ids, i -> first + i * increment);
                return ids;
            }
        } catch (SQLException e) {
            if (e.getErrorCode() == OUT_OF_RANGE) {
                throw Errors.limit("Cannot generate an id for " + table + ": generated ids end at " + Long.MAX_VALUE
                        + ", which it has reached. Give the id explicitly.");
            }
            ignoreMissingTable(e);
            return new long[0];
        }
    }

    /** Moves the counter up to the id if it is below. False if the table has no counter. */
    public boolean raise(Connection connection, String table, long id) throws SQLException {
        // With useAffectedRows, a counter that is high enough already counts 0 too.
        return update(connection, "UPDATE " + name + " SET last_id = GREATEST(last_id, ?)" + ROW, id, table) > 0
                || last(connection, table).isPresent();
    }

    /** Makes the table of counters unless it is there, which takes no right to create if it is. */
    public void create(Connection connection) throws SQLException {
        try {
            Queries.any(connection, "SELECT 1 FROM " + name + " WHERE 1 = 0");
        } catch (SQLException e) {
            ignoreMissingTable(e);
            update(connection, CREATE.formatted(name));
        }
    }

    /** Makes the counter. If another process was quicker, the higher value stays. */
    public void start(Connection connection, String table, long last) throws SQLException {
        put(connection, table, last, "GREATEST(last_id, VALUES(last_id))");
    }

    /** Makes the counter or moves it, backwards too. */
    public void set(Connection connection, String table, long last) throws SQLException {
        put(connection, table, last, "VALUES(last_id)");
    }

    private void put(Connection connection, String table, long last, String ifPresent) throws SQLException {
        String sql =
                "INSERT INTO " + name + " VALUES (?, ?, " + FORMAT + ") ON DUPLICATE KEY UPDATE last_id = " + ifPresent;
        if (update(connection, sql, table, last) == 0) {
            update(connection, CREATE.formatted(name));
            update(connection, sql, table, last);
        }
    }

    public void remove(Connection connection, String table) throws SQLException {
        update(connection, "DELETE FROM " + name + " WHERE table_name = ?", table);
    }

    public OptionalLong last(Connection connection, String table) throws SQLException {
        String sql = "SELECT last_id, format FROM " + name + " WHERE table_name = ?";
        try {
            return Queries.list(connection, sql, row -> lastId(row, table), table).stream()
                    .mapToLong(Long::longValue)
                    .findFirst();
        } catch (SQLException e) {
            ignoreMissingTable(e);
            return OptionalLong.empty();
        }
    }

    /** The {@link #NAMED} counters, each with its last id. */
    public Map<String, Long> named(Connection connection) throws SQLException {
        String sql = "SELECT last_id, format, table_name FROM " + name + " WHERE LOCATE(?, table_name) = 1";
        Map<String, Long> counters = new TreeMap<>();
        try {
            Queries.forEach(
                    connection, sql, row -> counters.put(row.getString(3), lastId(row, row.getString(3))), NAMED);
        } catch (SQLException e) {
            ignoreMissingTable(e);
        }
        return counters;
    }

    private static long lastId(ResultSet row, String table) throws SQLException {
        if (row.getInt(2) != FORMAT) {
            throw Errors.configuration("The id counter of " + table + " has format " + row.getInt(2)
                    + ", which this release does not know. Upgrade the driver.");
        }
        return row.getLong(1);
    }

    /** The largest id that these physical tables' own counters have passed, which deleted rows may have had. */
    public static long passedBy(Connection connection, List<String> tables) throws SQLException {
        // MySQL would answer from statistics up to a day old. MariaDB skips a comment with this version.
        Queries.execute(connection, "/*!80003 SET SESSION information_schema_stats_expiry = 0 */");
        String sql = "SELECT LEAST(MAX(AUTO_INCREMENT) - 1, " + Long.MAX_VALUE + ") FROM information_schema.TABLES"
                + " WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME IN (?" + ", ?".repeat(tables.size() - 1) + ")";
        return Arrays.stream(NumberQuery.query(connection, sql, tables.toArray()))
                .max()
                .orElse(0);
    }

    private static int update(Connection connection, String sql, Object... parameters) throws SQLException {
        try {
            return Queries.update(connection, sql, parameters);
        } catch (SQLException e) {
            ignoreMissingTable(e);
            return 0;
        }
    }

    private static void ignoreMissingTable(SQLException e) throws SQLException {
        if (e.getErrorCode() != NO_SUCH_TABLE) {
            throw e;
        }
    }
}
