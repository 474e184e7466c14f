package io.shardjdbc.benchmark.harness;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;

/** The JDBC calls that every contender makes in the same way. */
public final class Jdbc {
    private static final int BATCH = 10_000;

    private Jdbc() {}

    /** Prepares, binds, reads all and closes. Returns a digest that does not depend on the order of rows. */
    public static long query(Connection connection, String sql, long... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            return digest(statement.executeQuery());
        }
    }

    /** As {@link #query}, through a plain Statement. */
    public static long queryText(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return digest(statement.executeQuery(sql));
        }
    }

    public static long update(Connection connection, String sql, long... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            return statement.executeUpdate();
        }
    }

    /** Fills a table with the rows numbered from 1 to {@code count}, and brings its statistics up to date. */
    public static void load(Engine engine, Connection connection, String table, int count, IntFunction<List<?>> row)
            throws SQLException {
        insert(connection, table, count, row);
        Sql.execute(connection, (engine.isMySqlFamily() ? "ANALYZE TABLE " : "VACUUM ANALYZE ") + table);
    }

    /** As {@link #load}, but leaves the statistics alone. */
    public static void insert(Connection connection, String table, int count, IntFunction<List<?>> row)
            throws SQLException {
        String marks = String.join(", ", Collections.nCopies(row.apply(1).size(), "?"));
        connection.setAutoCommit(false);
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO " + table + " VALUES (" + marks + ")")) {
            for (int number = 1; number <= count; number++) {
                List<?> values = row.apply(number);
                for (int i = 0; i < values.size(); i++) {
                    insert.setObject(i + 1, values.get(i));
                }
                insert.addBatch();
                if (number % BATCH == 0 || number == count) {
                    insert.executeBatch();
                    connection.commit();
                }
            }
        }
        connection.setAutoCommit(true);
    }

    /** A key from 1 to {@code count}; successive numbers give keys far apart. */
    public static long key(int number, int count) {
        return 1 + number * 7919L % count;
    }

    /** Returns the answer if it is the expected one. */
    public static long expect(long expected, long answer) {
        if (answer != expected) {
            throw new IllegalStateException("Expected the answer " + expected + " but got " + answer);
        }
        return answer;
    }

    private static void bind(PreparedStatement statement, long[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setLong(i + 1, parameters[i]);
        }
    }

    /** Every query of the benchmark gives a number and then a string. */
    private static long digest(ResultSet result) throws SQLException {
        try (result) {
            long digest = 0;
            while (result.next()) {
                digest += digest(result.getLong(1), result.getString(2));
            }
            return digest;
        }
    }

    /** What a row adds to the digest of its result. */
    public static long digest(long number, String text) {
        return (2 * number + 1) * text.hashCode();
    }
}
