package io.shardjdbc.internal.dialect.staging;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves values between nodes without changing them. A value in transit is the database's own text for it, or its
 * bytes; it is selected by {@link #fetch}, taken by {@link #read}, and given back by {@link #bind} at a
 * {@link #placeholder}. Neither the JVM's time zone nor the driver's conversions touch it.
 */
public interface StagingDialect {
    static StagingDialect of(Dialect dialect) {
        return switch (dialect) {
            case MYSQL -> MySqlStaging.MYSQL;
            case MARIADB -> MySqlStaging.MARIADB;
            case POSTGRESQL -> PostgresStaging.INSTANCE;
            case H2 -> H2Staging.INSTANCE;
        };
    }

    /** A column of staged rows. Its name is quoted, and it is {@code notNull} only where that changes an answer. */
    record Field(String name, ColumnType type, boolean notNull) {
        public Field(String name, ColumnType type) {
            this(name, type, false);
        }
    }

    /** SQL with its parameters, each a String or a String[]. */
    record Inline(String sql, List<Object> parameters) {}

    /** Where a table for one statement is made. */
    enum TableScope {
        /** On a connection that is in no transaction, or in one that a temporary table cannot keep from preparing. */
        AUTOCOMMIT,
        /** Inside the application's transaction, which must neither end nor lose the right to prepare. */
        TRANSACTION
    }

    String fetch(String expression, ColumnType type);

    @Nullable
    Object read(ResultSet row, int column, ColumnType type) throws SQLException;

    default String placeholder(ColumnType type) {
        return "?";
    }

    void bind(PreparedStatement statement, int index, ColumnType type, @Nullable Object value) throws SQLException;

    /** Runs a write that has a placeholder for each value of each row. */
    default void write(Connection connection, String sql, List<ColumnType> types, List<@Nullable Object[]> rows)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bindAll(statement, types, rows);
            statement.executeUpdate();
        }
    }

    /** As {@link #write}, for a query that gives one count. */
    default long count(Connection connection, String sql, List<ColumnType> types, List<@Nullable Object[]> rows)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bindAll(statement, types, rows);
            try (ResultSet result = statement.executeQuery()) {
                return result.next() ? result.getLong(1) : 0;
            }
        }
    }

    private void bindAll(PreparedStatement statement, List<ColumnType> types, List<@Nullable Object[]> rows)
            throws SQLException {
        int index = 1;
        for (@Nullable Object[] row : rows) {
            for (int i = 0; i < row.length; i++) {
                bind(statement, index++, types.get(i), row[i]);
            }
        }
    }

    /** What to select, for each expression, so that {@link #describe} can tell its type. */
    String description(String expression);

    /** The type of the n-th described expression, counted from 0. */
    ColumnType describe(ResultSet row, int n) throws SQLException;

    /** A {@linkplain #describe described} type, widened if it would cut the value. Refuses a value that none holds. */
    default ColumnType holding(ColumnType type, Object value) throws SQLException {
        return type;
    }

    /** Whether a date, with or without a time, is the same after {@link #inline}, whatever the session's settings. */
    default boolean keepsDateInline(Field field, String date) {
        return true;
    }

    /** The start of an INSERT, up to the table's name, that takes every value which such a table may already hold. */
    default String insertAsStored() {
        return "INSERT INTO ";
    }

    /** As {@link #insertAsStored()} for these rows, but if it can be, so that a value which does not fit is an error. */
    default String insertAsStored(List<Field> fields, List<@Nullable Object[]> rows) {
        return insertAsStored();
    }

    /**
     * A query for whether the server would write a temporary table's rows to its replication log, unless they are
     * rolled back; null if it never does.
     */
    default @Nullable String logsStagedRows() {
        return null;
    }

    /** Whether rows with a column of this type can be part of a statement's text and parameters. */
    boolean fitsInline(ColumnType type);

    /** Whether they can where no table is to be had, even if the column's type is then only a close one. */
    default boolean fitsInlineAtNeed(ColumnType type) {
        return fitsInline(type);
    }

    /** How many bytes of rows one statement takes. Once escaped, they must fit in a packet of a few megabytes. */
    default long inlineBytes() {
        return 1 << 20;
    }

    /** A query that yields the rows, and needs no privilege and no write. */
    Inline inline(List<Field> fields, List<@Nullable Object[]> rows);

    /** As {@link #inline}, for a statement that joins them to the result of joining other such rows. */
    default Inline inlineAmongMany(List<Field> fields, List<@Nullable Object[]> rows) {
        return inline(fields, rows);
    }

    /** The refusal that stands for the error of reading a table twice, or else the error itself. */
    default SQLException explain(SQLException error) {
        return error;
    }

    /** A primary key among the definitions starts with PRIMARY KEY, or with CONSTRAINT and a name without quotes. */
    String createTable(String name, List<String> definitions, TableScope scope);

    /** The definitions that index these fields from the start. */
    default List<String> indexDefinitions(List<Field> indexed) {
        return List.of();
    }

    /** The type of a column that numbers rows as they arrive; null where a table with no key keeps that order. */
    default @Nullable String arrivalOrder() {
        return null;
    }

    /** What to run once the rows are in. */
    default List<String> afterLoading(String table, List<Field> indexed) {
        return List.of();
    }

    /** Removes the table, or at least its rows, without ending a transaction. */
    String dropTable(String name, TableScope scope);

    /** A condition that the column holds the very value bound at its one placeholder, NULL included. */
    String identical(String column, ColumnType type);

    /** The WHERE clause that confines an UPDATE or DELETE to one of the rows that meet a condition. */
    String oneRowWhere(String table, String condition);
}
