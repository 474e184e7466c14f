package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.rules.TextFold;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

record MySqlSchema(Dialect dialect) implements SchemaDialect {
    /** Access to a database, table, column or operation is denied, or the server or transaction is read-only. */
    private static final Set<Integer> DENIED = Set.of(1044, 1142, 1143, 1227, 1290, 1419, 1792, 1836);

    /** No such table, when dropped or read; no such routine. */
    private static final Set<Integer> MISSING = Set.of(1051, 1146, 1305);

    private static final int TABLE_DEFINITION_CHANGED = 1412;
    private static final int MYSQL_READS_SHORT_REFERENCES = 90_000;

    private static final Pattern NEVER_ROUNDED = Pattern.compile("(varchar|[a-z]*text|[a-z]*int|enum)(\\(.*)?");

    @Override
    public Inspector inspect(Connection connection, @Nullable String schema) {
        return new MySqlInspector(dialect, connection);
    }

    @Override
    public boolean sharesNames(PartKind kind) {
        return kind == PartKind.FOREIGN_KEY
                || kind == PartKind.TRIGGER
                || (kind == PartKind.CHECK && dialect == Dialect.MYSQL);
    }

    @Override
    public String foreignKeyName(String table, List<String> columns, int attempt) {
        return table + "_ibfk_" + attempt;
    }

    @Override
    public ForeignKey.KeyAction defaultAction() {
        return dialect == Dialect.MYSQL ? ForeignKey.KeyAction.NO_ACTION : ForeignKey.KeyAction.RESTRICT;
    }

    @Override
    public String renamedForeignKey(String name, String oldTable, String newTable) {
        return name.startsWith(oldTable + "_ibfk_") ? newTable + name.substring(oldTable.length()) : name;
    }

    @Override
    public boolean readsShortReferences(int version) {
        return dialect != Dialect.MYSQL || version >= MYSQL_READS_SHORT_REFERENCES;
    }

    @Override
    public boolean canRefer(ColumnType child, ColumnType parent) {
        boolean sameRange = child.length() == parent.length() && child.unsigned() == parent.unsigned();
        return child.kind() == parent.kind()
                && Objects.equals(child.collation(), parent.collation())
                && (child.kind() != ColumnType.Kind.INTEGER || sameRange);
    }

    @Override
    public String foreignKeyIndex(String table, String nameOrEmpty, String columns, boolean real) {
        return "ALTER TABLE " + table + " ADD INDEX " + nameOrEmpty + " (" + columns + ")";
    }

    @Override
    public String foreignKeyChecksQuery() {
        return "SELECT 1 FROM DUAL WHERE @@foreign_key_checks";
    }

    @Override
    public Optional<TextFold> textFold(String collation, boolean customEquality) {
        return dialect == Dialect.MYSQL ? TextFold.ofMySqlCollation(collation) : TextFold.ofMariaDbCollation(collation);
    }

    /** The variable came with MySQL 8.4, and MariaDB skips a comment with this version. */
    @Override
    public boolean wantsExactParentKey(Connection connection) throws SQLException {
        return Queries.any(
                connection, "SELECT 1 FROM DUAL WHERE FALSE /*!80400 OR @@restrict_fk_on_non_standard_key */");
    }

    @Override
    public String renameTable(String table, String newName) {
        return "RENAME TABLE " + table + " TO " + newName;
    }

    @Override
    public @Nullable String renamePart(String table, PartKind kind, String name, String qualifiedName, String newName) {
        return kind == PartKind.INDEX ? "ALTER TABLE " + table + " RENAME INDEX " + name + " TO " + newName : null;
    }

    @Override
    public String dropPart(String table, PartKind kind, String name, String qualifiedName) {
        String what = switch (kind) {
            case COLUMN -> "COLUMN";
            case KEY, INDEX -> "INDEX";
            case FOREIGN_KEY -> "FOREIGN KEY";
            default -> "CONSTRAINT";
        };
        return kind == PartKind.TRIGGER
                ? "DROP TRIGGER " + name
                : "ALTER TABLE " + table + " DROP " + what + " " + name;
    }

    @Override
    public @Nullable String restoreColumn(String table, String column, TablePart earlier, TablePart now) {
        String earlierType = type(earlier);
        boolean neverRounded = NEVER_ROUNDED.matcher(earlierType).matches()
                && NEVER_ROUNDED.matcher(type(now)).matches();
        return neverRounded || earlierType.equals(type(now))
                ? "ALTER TABLE " + table + " MODIFY " + earlier.sql(column, table)
                : null;
    }

    private static String type(TablePart column) {
        return column.sql("", "").strip().split(" ", 2)[0];
    }

    /** MariaDB's message names no table, so the key itself has the user's name. InnoDB clusters by it all the same. */
    @Override
    public String indexTableKey(String keyName, String ownName, boolean primary, String columns) {
        return (primary || dialect == Dialect.MYSQL ? "PRIMARY KEY" : "UNIQUE KEY " + keyName) + " (" + columns + ")";
    }

    /** A secondary index would not have the locks of rows that are being updated. */
    @Override
    public List<String> awaitWriters(String table) {
        return List.of("SELECT COUNT(*) FROM " + table + " USE INDEX () LOCK IN SHARE MODE");
    }

    /** MariaDB remembers which transaction made an index only until it reloads the table, as it does for these. */
    @Override
    public List<String> openToOlderSnapshots(String table) {
        return dialect == Dialect.MARIADB
                ? List.of(
                        "ALTER TABLE " + table + " ADD COLUMN shard_reload INT AS (1) VIRTUAL",
                        "ALTER TABLE " + table + " DROP COLUMN shard_reload")
                : List.of();
    }

    @Override
    public String exactText(int length) {
        return (length == 0 ? "LONGTEXT" : "VARCHAR(" + length + ")") + " CHARACTER SET utf8mb4 COLLATE utf8mb4_bin";
    }

    @Override
    public String ownTableOptions() {
        return " ENGINE=InnoDB";
    }

    @Override
    public boolean tryLock(Connection connection, String name, boolean forTransaction) throws SQLException {
        return "1".equals(Queries.value(connection, "SELECT GET_LOCK(?, 0)", name));
    }

    @Override
    public void unlock(Connection connection, String name) throws SQLException {
        Queries.value(connection, "SELECT RELEASE_LOCK(?)", name);
    }

    @Override
    public List<String> tryLockEach(Connection connection, List<String> names) throws SQLException {
        return LockNames.passing(connection, "GET_LOCK(?, 0) = 1", names);
    }

    @Override
    public List<String> locked(Connection connection, List<String> names) throws SQLException {
        return LockNames.passing(connection, "IS_USED_LOCK(?) IS NOT NULL", names);
    }

    @Override
    public boolean isDenied(SQLException error) {
        return DENIED.contains(error.getErrorCode());
    }

    @Override
    public boolean isMissingObject(SQLException error) {
        return MISSING.contains(error.getErrorCode());
    }

    @Override
    public int longestName() {
        return 64;
    }

    @Override
    public boolean lowersTableNames(Connection connection) throws SQLException {
        return "1".equals(Queries.value(connection, "SELECT @@lower_case_table_names"));
    }

    @Override
    public List<String> scratchKey() {
        return List.of("shard_row BIGINT AUTO_INCREMENT PRIMARY KEY");
    }

    @Override
    public boolean mayBeHiddenKey(String column) {
        return dialect == Dialect.MYSQL && column.equalsIgnoreCase("my_row_id");
    }

    @Override
    public boolean isNewerThanSnapshot(SQLException error) {
        return error.getErrorCode() == TABLE_DEFINITION_CHANGED;
    }

    @Override
    public void executeInMode(Connection connection, String sqlMode, String sql) throws SQLException {
        String usual = Queries.value(connection, "SELECT @@sql_mode");
        Queries.update(connection, "SET sql_mode = ?", sqlMode);
        try {
            Queries.execute(connection, sql);
        } finally {
            Queries.update(connection, "SET sql_mode = ?", usual);
        }
    }
}
