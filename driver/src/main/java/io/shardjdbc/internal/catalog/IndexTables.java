package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Makes, fills and drops the tables that enforce unique keys across shards. An index table is recorded only once it is
 * complete, and its name follows from its definition, so any change to the key calls for a new one. The caller keeps
 * writers away meanwhile.
 */
public record IndexTables(Databases databases) {
    private static final Pattern GRANT = Pattern.compile("GRANT \\w+ (?:\\(\"?(.+?)\"?\\) )?ON ");

    static String name(Syntax syntax, String table, String keyName, List<Column> keyColumns, Column shardKey) {
        String definition = stored(keyColumns, shardKey).stream()
                .map(column -> column.name() + " " + column.type().declaration())
                .collect(Collectors.joining(",", table + "," + keyName + "," + keyColumns.size() + ",", ""));
        return syntax.fold(MadeUpNames.INDEX + MadeUpNames.cut(table, 32) + "_" + MadeUpNames.digest(definition));
    }

    private static List<Column> stored(List<Column> keyColumns, Column shardKey) {
        List<Column> columns = new ArrayList<>(keyColumns);
        if (!columns.contains(shardKey)) {
            columns.add(shardKey);
        }
        return columns;
    }

    /** The keys that need an index table and have none. */
    public static List<UniqueKey> missing(Table table) {
        return table.uniqueKeys().stream()
                .filter(key -> key.indexTable() == null && table.needsIndexTable(key))
                .toList();
    }

    /** Refuses a key that no index table can enforce. */
    public static void requireEnforceable(Table table) throws SQLException {
        for (UniqueKey key : missing(table)) {
            if (!key.plain()) {
                throw Errors.refused(
                        ("The key %s of %s cannot hold across shards: it lacks the shard key %s, and is partial,"
                                        + " deferrable, an exclusion, or on a prefix or an expression."
                                        + " Add %3$s to it, make it a plain"
                                        + " key, or set unique: per-shard on the table.")
                                .formatted(key.name(), table.name(), table.key().name()));
            }
        }
    }

    /** Builds what is missing from the rows in {@code filled}. A duplicate fails with the database's own error. */
    public void build(Table table, List<Shard> filled) throws SQLException {
        requireEnforceable(table);
        if (!missing(table).isEmpty()) {
            databases.awaitWriters(filled);
        }
        for (UniqueKey key : missing(table)) {
            List<Column> entry = stored(key.columns(), table.key());
            Shard index =
                    physical(name(databases.layout().syntax(), table.name(), key.name(), key.columns(), table.key()));
            databases.drop(index);
            databases.execute(index.node(), creation(table, key, index));
            for (String sql : databases.handOver(index, table.model())) {
                databases.execute(index.node(), sql);
            }
            for (TablePart part : databases.definition(table.model(), false).parts()) {
                // A grant on a column holds for the index table if that has the column.
                String sql = part.sql("", index.qualifiedName());
                if (part.kind() == PartKind.SETTING && isGrantOn(sql, entry)) {
                    databases.execute(index.node(), sql);
                }
            }
            try {
                for (Shard shard : filled) {
                    new RowTransfer(databases, shard, entry, key.columns()).insertInto(index);
                }
            } catch (SQLException e) {
                if (!databases.access().inTransaction()) {
                    databases.drop(index);
                }
                throw ErrorNames.inIndexTable(e, index.name(), table.name(), key.name());
            }
            Fields record = Fields.NONE.with("table", table.name()).with("key", key.name());
            databases.store().put(RecordKind.INDEX, index.name(), record);
        }
    }

    private static boolean isGrantOn(String sql, List<Column> columns) {
        Matcher grant = GRANT.matcher(sql);
        return grant.lookingAt()
                && (grant.group(1) == null
                        || columns.stream().anyMatch(column -> column.name().equals(grant.group(1))));
    }

    /** Gives the table's index tables its owner. */
    public void followOwner(TableLayout table) throws SQLException {
        Shard model = table.model();
        for (Shard index : of(table)) {
            String name = index.qualifiedName();
            for (String sql : databases.inspect(model.node(), inspector -> inspector.sameOwner(model.name(), name))) {
                databases.execute(model.node(), sql);
            }
        }
    }

    private String creation(Table table, UniqueKey key, Shard index) throws SQLException {
        Syntax syntax = databases.layout().syntax();
        StringJoiner elements = new StringJoiner(", ", "CREATE TABLE " + index.qualifiedName() + " (", ")");
        for (Column column : stored(key.columns(), table.key())) {
            String nullability = key.columns().contains(column) ? " NOT NULL" : " NULL";
            elements.add(syntax.quote(column.name()) + " " + column.type().declaration() + nullability);
        }
        String columns = Each.join(key.columns(), ", ", column -> syntax.quote(column.name()));
        String ownName = syntax.quote(index.name() + syntax.fold(ErrorNames.INDEX_KEY));
        elements.add(databases.ddl().indexTableKey(syntax.quote(key.name()), ownName, key.primary(), columns));
        return elements + databases.ddl().ownTableOptions();
    }

    /** The recorded index tables that the table, as it now is, has no use for. */
    public List<String> unused(Table table) throws SQLException {
        List<String> unused = new ArrayList<>(databases.records().indexTables(table.name()));
        table.uniqueKeys().stream().filter(table::needsIndexTable).forEach(key -> unused.remove(key.indexTable()));
        return unused;
    }

    /** Drops the index tables of tables that are now {@code unique: per-shard}. Returns a line for each. */
    public static List<String> dropUnwanted(Catalog catalog, boolean dryRun) throws SQLException {
        List<String> report = new ArrayList<>();
        Records records = catalog.committedRecords();
        for (TableLayout table : catalog.layout().tables()) {
            List<String> unwanted = table.config().globalUnique() ? List.of() : records.indexTables(table.name());
            if (!dryRun && !unwanted.isEmpty()) {
                catalog.changing(table, false, (databases, locks) -> {
                    locks.fence(List.of(table.name()), true);
                    new IndexTables(databases).drop(unwanted);
                    catalog.announce();
                    return true;
                });
            }
            unwanted.forEach(name -> report.add((dryRun ? "would drop " : "dropped ") + name));
        }
        return report;
    }

    public void drop(List<String> indexTables) throws SQLException {
        for (String name : indexTables) {
            databases.store().remove(RecordKind.INDEX, name);
            databases.drop(physical(name));
        }
    }

    /** Drops all of a table's index tables and builds those that it needs from its rows. */
    public void rebuild(TableLayout table) throws SQLException {
        drop(databases.records().indexTables(table.name()));
        build(new TableAssembler(databases).require(table), databases.withRows(table));
    }

    /** Removes the entries of one shard's rows. */
    public void purge(Table table, Shard shard) throws SQLException {
        for (UniqueKey key : table.uniqueKeys()) {
            if (key.indexTable() != null) {
                List<Column> entry = stored(key.columns(), table.key());
                new RowTransfer(databases, shard, entry, entry).deleteFrom(physical(key.indexTable()), entry);
            }
        }
    }

    /** The table's recorded index tables. */
    public List<Shard> of(TableLayout table) throws SQLException {
        return databases.records().indexTables(table.name()).stream()
                .map(this::physical)
                .toList();
    }

    public Shard physical(String indexTable) {
        return databases.layout().physical(Shard.NO_ROWS, databases.layout().defaultNode(), indexTable);
    }
}
