package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.rules.TextFold;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What DDL can do on one kind of database, and how it is spelt. Names passed in are quoted. */
public interface SchemaDialect {

    static SchemaDialect of(Dialect dialect) {
        return switch (dialect) {
            case MYSQL, MARIADB -> new MySqlSchema(dialect);
            case POSTGRESQL -> new PostgresSchema();
            case H2 -> new H2Schema();
        };
    }

    Inspector inspect(Connection connection, @Nullable String schema);

    /** Whether DDL is part of the transaction. Elsewhere it commits the transaction, and cannot be rolled back. */
    default boolean isTransactional() {
        return false;
    }

    /** Whether two tables of a schema cannot both have a part of this kind under one name. */
    boolean sharesNames(PartKind kind);

    /** The name that the database gives a table's n-th unnamed foreign key, counted from 1. */
    String foreignKeyName(String table, List<String> columns, int attempt);

    /** The action of a foreign key that states none. */
    ForeignKey.KeyAction defaultAction();

    /** Whether a foreign key must name just the columns of a unique key, in that key's order. */
    default boolean wantsExactParentKey(Connection connection) throws SQLException {
        return false;
    }

    /** The name of a foreign key once its table has been renamed. */
    default String renamedForeignKey(String name, String oldTable, String newTable) {
        return name;
    }

    /** Whether REFERENCES counts in a column's definition, and may leave out the parent's columns. */
    default boolean readsShortReferences(int version) {
        return true;
    }

    /** Whether a foreign key may tie columns of these types. */
    boolean canRefer(ColumnType child, ColumnType parent);

    /** Makes the index that a foreign key gets if its columns begin none. Null if the driver need not make one. */
    default @Nullable String foreignKeyIndex(String table, String nameOrEmpty, String columns, boolean real) {
        return null;
    }

    /** A query that gives a row while the session checks foreign keys; null if it always does. */
    default @Nullable String foreignKeyChecksQuery() {
        return null;
    }

    /** Which texts are equal in a column; empty if that is not known. */
    Optional<TextFold> textFold(String collation, boolean customEquality);

    String renameTable(String table, String newName);

    /** Null where the part can only be dropped and made again. */
    @Nullable
    String renamePart(String table, PartKind kind, String name, String qualifiedName, String newName);

    String dropPart(String table, PartKind kind, String name, String qualifiedName);

    /** Gives a column, as it is {@code now}, its earlier declaration; null if values might not come back as they were. */
    @Nullable
    String restoreColumn(String table, String column, TablePart earlier, TablePart now);

    /** The key of a table that indexes another's unique key, such that a duplicate is reported under a known name. */
    String indexTableKey(String keyName, String ownName, boolean primary, String columns);

    /** Statements that return once every transaction that wrote to the table has ended. */
    List<String> awaitWriters(String table);

    /** Statements that let a transaction whose snapshot is older than the table read it, where it could not. */
    default List<String> openToOlderSnapshots(String table) {
        return List.of();
    }

    /** The session's variables that decide where a bare name leads. */
    default List<String> searchPathVariables() {
        return List.of();
    }

    /** In the unit that the database counts in. */
    default int nameLength(String name) {
        return name.length();
    }

    /** The greatest {@link #nameLength} of a table. */
    int longestName();

    /** Whether the server stores every table's name in lower case, even a quoted one. */
    default boolean lowersTableNames(Connection connection) throws SQLException {
        return false;
    }

    /** The elements that give a scratch table a primary key, where a server may demand one. */
    default List<String> scratchKey() {
        return List.of();
    }

    /** Whether a transaction could not read a table because it was made after the transaction's snapshot. */
    default boolean isNewerThanSnapshot(SQLException error) {
        return false;
    }

    /** Runs a statement under the {@link TablePart#sqlMode} that it was written in. */
    default void executeInMode(Connection connection, String sqlMode, String sql) throws SQLException {
        Queries.execute(connection, sql);
    }

    /** Whether the name is that of a system column which tells the physical table. */
    default boolean identifiesTable(String column) {
        return false;
    }

    /** Whether a table may have a primary key of this name, made by the server and shown in no catalog. */
    default boolean mayBeHiddenKey(String column) {
        return false;
    }

    /** Whether a bare TRUNCATE restarts the table's sequence. */
    default boolean truncateRestartsIds(Connection connection) throws SQLException {
        return false;
    }

    /** A text type for the driver's own tables that compares exactly; of any length if {@code length} is 0. */
    String exactText(int length);

    /** What follows the columns of the driver's own tables. */
    String ownTableOptions();

    /**
     * Takes a lock that every process sees, if it is free.
     *
     * @param forTransaction it ends with the transaction; otherwise with {@link #unlock} or the connection
     */
    boolean tryLock(Connection connection, String name, boolean forTransaction) throws SQLException;

    void unlock(Connection connection, String name) throws SQLException;

    /** Takes those of the locks that are free, for as long as the connection lasts, and returns them. */
    List<String> tryLockEach(Connection connection, List<String> names) throws SQLException;

    default boolean isLocked(Connection connection, String name) throws SQLException {
        return !locked(connection, List.of(name)).isEmpty();
    }

    /** Those of the locks that some other connection holds. */
    List<String> locked(Connection connection, List<String> names) throws SQLException;

    /** The account or the server does not allow this. */
    boolean isDenied(SQLException error);

    /** The statement named a table, or another object, that is not there. */
    boolean isMissingObject(SQLException error);
}
