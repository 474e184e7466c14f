package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes, fills and drops the tables that enforce unique keys across shards. An index table is recorded only once it is
 * complete, and its name follows from its definition, so any change to the key calls for a new one. The caller keeps
 * writers away meanwhile.
 */
public record IndexTables(Databases databases) {
    private static final Pattern GRANT = Pattern.compile("GRANT \\w+ (?:\\(\"?(.+?)\"?\\) )?ON ");

    static String name(Syntax syntax, String table, UniqueKey key, Column shardKey) {
        String head = table + "," + key.name() + "," + key.entryKey().size() + ",";
        if (key.computed() != null) {
            // PostgreSQL prints an expression by the session's settings. But there no one statement replaces an index.
            head += syntax.has(Feature.INDEX_CLAUSES) ? key.computed().formula().terms() + "," : "computed,";
        }
        String definition = key.entryColumns(shardKey).stream()
                .map(column -> column.name() + " " + column.type().declaration())
                .collect(Collectors.joining(",", head, ""));
        // It is in its table's schema, so that grants on all of a schema's tables cover both or neither.
        String schema = table.substring(0, table.indexOf('.') + 1);
        return syntax.fold(schema + MadeUpNames.INDEX + MadeUpNames.cut(MadeUpNames.bare(table), 32) + "_"
                + MadeUpNames.digest(definition));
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
            if (!key.isEnforceable()) {
                throw Errors.refused(
                        ("The key %s of %s cannot hold across shards: it lacks the shard key %s, and is deferrable or an"
                                        + " exclusion. Add %3$s to it, make it an ordinary unique key, or set unique: per-shard on the table.")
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
            List<Column> entry = key.entryColumns(table.key());
            Shard index = physical(name(databases.layout().syntax(), table.name(), key, table.key()));
            databases.drop(index);
            databases.execute(index.node(), creation(table, key, index));
            if (key.computed() != null) {
                databases.execute(index.node(), addition(table, key, index.qualifiedName(), index.bareName()));
            }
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
            Fields record = Fields.NONE.with("table", table.name()).with("key", key.name());
            record = key.plain() ? record : record.with("computed", true);
            try {
                for (Shard shard : filled) {
                    new RowTransfer(databases, shard, entry, key.entryKey()).insertInto(index);
                }
            } catch (SQLException e) {
                if (!databases.access().inTransaction()) {
                    databases.drop(index);
                }
                throw ErrorNames.inIndexTable(e, index.name(), record);
            }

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
        for (Column column : key.entryColumns(table.key())) {
            String nullability = key.entryKey().contains(column) ? " NOT NULL" : " NULL";
            elements.add(syntax.quote(column.name()) + " " + column.type().declaration() + nullability);
        }
        String columns = Each.join(key.entryKey(), ", ", column -> syntax.quote(column.name()));
        String ownName = syntax.quote(index.bareName() + syntax.fold(key.plain() ? ErrorNames.INDEX_KEY : "_pkey"));
        if (!key.entryKey().isEmpty()) {
            boolean primary = key.primary() || !key.plain();
            elements.add(databases.ddl().indexTableKey(syntax.quote(key.name()), ownName, primary, columns));
        }
        return elements + databases.ddl().ownTableOptions();
    }

    /** The statement that gives one of the driver's tables the same key. {@code bareName} must be unique in its schema. */
    public String addition(Table table, UniqueKey key, String quotedName, String bareName) throws SQLException {
        TablePart part = declaration(table, key);
        String name = databases.ddl().sharesNames(part.kind()) ? bareName + ErrorNames.INDEX_KEY : key.name();
        String sql = part.sql(databases.layout().syntax().quote(name), quotedName);
        return part.inline() ? "ALTER TABLE " + quotedName + " ADD " + sql : sql;
    }

    /** The key as the database has it, with its collations and operator classes. */
    public TablePart declaration(Table table, UniqueKey key) throws SQLException {
        Shard source = databases.modelOrFirst(table.layout(), databases.found(table.layout()));
        return Objects.requireNonNull(Each.find(
                databases.definition(source, false).parts(),
                part -> (part.kind() == PartKind.KEY || part.kind() == PartKind.INDEX)
                        && MadeUpNames.logical(part.name(), table.name(), source.name())
                                .equals(key.name())));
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
                List<Column> entry = Stream.concat(key.entryKey().stream(), Stream.of(table.key()))
                        .distinct()
                        .toList();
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
