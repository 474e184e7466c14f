package io.shardjdbc.benchmark.applications;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** One thread's connection and source of input. It prepares and closes a statement for each use, as frameworks do. */
final class Terminal {
    private static final int MOST_ATTEMPTS = 100;
    private static final int MYSQL_LOCK_TIMEOUT = 1205;

    /** A serialization failure, and PostgreSQL's deadlock and lock timeout. */
    private static final Set<String> CONFLICTS = Set.of("40001", "40P01", "55P03");

    interface Transaction {
        /** False to roll back. */
        boolean run() throws SQLException;
    }

    /** A row of a result, with columns counted from 0. */
    record Found(List<Object> values) {
        long number(int column) {
            return ((Number) values.get(column)).longValue();
        }

        BigDecimal decimal(int column) {
            return (BigDecimal) values.get(column);
        }

        String text(int column) {
            return (String) values.get(column);
        }
    }

    /** An answer that one database would not have given. */
    static final class WrongAnswer extends SQLException {
        WrongAnswer(String expectation) {
            super("It is not true that " + expectation);
        }
    }

    private final Connection connection;
    private final int index;
    private SplittableRandom random = new SplittableRandom(0);
    private long repeats;

    Terminal(Connection connection, int index) {
        this.connection = connection;
        this.index = index;
    }

    static void require(boolean holds, String expectation) throws WrongAnswer {
        if (!holds) {
            throw new WrongAnswer(expectation);
        }
    }

    /** Counted from 0. */
    int index() {
        return index;
    }

    /** Gives every contender the same input for the operation of this number. */
    void begin(long operation) {
        random = new SplittableRandom(operation);
    }

    /** Both bounds count. */
    int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    boolean inPercentOfCases(int percent) {
        return random.nextInt(100) < percent;
    }

    /** From 1 to {@code count}, by Zipf's law: a number is drawn about twice as often as its double. */
    int popular(int count) {
        return (int) Math.pow(count + 1, random.nextDouble());
    }

    /** How many transactions met a conflict and ran again. */
    long repeats() {
        return repeats;
    }

    void setAutoCommit(boolean on) throws SQLException {
        connection.setAutoCommit(on);
    }

    /** Turns autocommit off and leaves it so. Returns whether the transaction was committed. */
    boolean transact(Transaction transaction) throws SQLException {
        connection.setAutoCommit(false);
        for (int attempt = 1; ; attempt++) {
            try {
                if (!transaction.run()) {
                    connection.rollback();
                    return false;
                }
                connection.commit();
                return true;
            } catch (SQLException e) {
                connection.rollback();
                if (!isConflict(e) || attempt == MOST_ATTEMPTS) {
                    throw e;
                }
                repeats++;
            }
        }
    }

    List<Found> rows(String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            try (ResultSet result = statement.executeQuery()) {
                int width = result.getMetaData().getColumnCount();
                List<Found> rows = new ArrayList<>();
                while (result.next()) {
                    Object[] values = new Object[width];
                    for (int i = 0; i < width; i++) {
                        values[i] = result.getObject(i + 1);
                    }
                    rows.add(new Found(Arrays.asList(values)));
                }
                return rows;
            }
        }
    }

    Found row(String sql, Object... parameters) throws SQLException {
        List<Found> rows = rows(sql, parameters);
        requireOne(rows.size(), sql);
        return rows.get(0);
    }

    int write(String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            return statement.executeUpdate();
        }
    }

    void writeOne(String sql, Object... parameters) throws SQLException {
        requireOne(write(sql, parameters), sql);
    }

    /** Returns the generated id, which is the table's first column. */
    long insert(String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql, Statement.RETURN_GENERATED_KEYS)) {
            bind(statement, parameters);
            requireOne(statement.executeUpdate(), sql);
            try (ResultSet keys = statement.getGeneratedKeys()) {
                require(keys.next(), "an insert gives its id");
                return keys.getLong(1);
            }
        }
    }

    /** Each entry writes one row. */
    void batch(String sql, List<Object[]> entries) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (Object[] entry : entries) {
                bind(statement, entry);
                statement.addBatch();
            }
            for (int count : statement.executeBatch()) {
                requireOne(count == Statement.SUCCESS_NO_INFO ? 1 : count, sql);
            }
        }
    }

    private static void requireOne(int rows, String sql) throws WrongAnswer {
        if (rows != 1) {
            throw new WrongAnswer("there is one row, rather than " + rows + ", for " + sql);
        }
    }

    private static void bind(PreparedStatement statement, Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            if (parameters[i] instanceof Integer number) {
                statement.setInt(i + 1, number);
            } else if (parameters[i] instanceof Long number) {
                statement.setLong(i + 1, number);
            } else if (parameters[i] instanceof String text) {
                statement.setString(i + 1, text);
            } else {
                statement.setObject(i + 1, parameters[i]);
            }
        }
    }

    private static boolean isConflict(@Nullable Throwable error) {
        return error instanceof SQLException e
                && (CONFLICTS.contains(String.valueOf(e.getSQLState()))
                        || e.getErrorCode() == MYSQL_LOCK_TIMEOUT
                        || isConflict(e.getCause()));
    }
}
