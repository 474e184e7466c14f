package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.IndexRecord.Generation;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.dialect.write.EntryDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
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
 * complete, and its record's name follows from its definition, so any change to the key calls for a new one. The caller keeps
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
        return named(syntax, table, definition);
    }

    /** It is in its table's schema, so that grants on all of a schema's tables cover both or neither. */
    private static String named(Syntax syntax, String table, String digested) {
        String schema = table.substring(0, table.indexOf('.') + 1);
        return syntax.fold(schema + MadeUpNames.INDEX + MadeUpNames.cut(MadeUpNames.bare(table), 32) + "_"
                + MadeUpNames.digest(digested));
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
            IndexTable index = planned(table, key, "");
            IndexRecord record = IndexRecord.of(databases.layout(), table, key)
                    .with(Generation.CURRENT, index)
                    .placedFor(table.layout());
            create(table, key, index, table.model());
            try {
                fill(table, key, index, filled);
            } catch (SQLException e) {
                for (Shard part : databases.access().inTransaction() ? List.<Shard>of() : index.parts()) {
                    databases.drop(part);
                }
                throw ErrorNames.inIndexTable(e, index.parts().get(0).name(), record.fields());
            }
            record.save(databases);
        }
    }

    /**
     * A part on each of the table's nodes. A key that cannot be hashed gets one part, and not on the default node if that can be.
     * Among three or more nodes, the one that draws a table's ids has enough to do, and gets no part of their index.
     *
     * @param salt what tells its physical name from others of this key
     */
    IndexTable planned(Table table, UniqueKey key, String salt) throws SQLException {
        Layout layout = databases.layout();
        String name = name(layout.syntax(), table.name(), key, table.key());
        EntryHash hash = EntryHash.of(key, table.shape(), databases.ddl());
        List<Node> chosen = new ArrayList<>(Spreading.byName(table.nodes()));
        Identity identity = table.identity();
        if (!hash.spreads() && chosen.size() > 1) {
            chosen.remove(layout.defaultNode());
            chosen = List.of(Spreading.oneOf(chosen, name));
        } else if (chosen.size() > 2 && identity != null && key.columns().contains(identity.column())) {
            chosen.remove(new Counters(layout).nodeOf(table.name(), databases.records()));
        }
        String physical = salt.isEmpty() ? name : named(layout.syntax(), table.name(), name + salt);
        List<Shard> parts = Each.map(chosen, node -> layout.physical(Shard.NO_ROWS, node, physical));
        return new IndexTable(name, parts, hash, key.plain(), null);
    }

    /** @param source has the table's definition and grants */
    void create(Table table, UniqueKey key, IndexTable index, Shard source) throws SQLException {
        List<Column> entry = key.entryColumns(table.key());
        List<TablePart> definition = databases.definition(source, false).parts();
        for (Shard part : index.parts()) {
            List<String> statements = new ArrayList<>(List.of(creation(table, key, part, index.hasWriters())));
            if (key.computed() != null) {
                statements.add(addition(declaration(table, key, source), key, part.qualifiedName(), part.bareName()));
            }
            Shard owned = part.node() == source.node() ? source : table.prototype(part.node());
            statements.addAll(databases.handOver(part, owned));
            for (TablePart setting : definition) {
                // A grant on a column holds for the index table if that has the column.
                String sql = setting.sql("", part.qualifiedName());
                if (setting.kind() == PartKind.SETTING && isGrantOn(sql, entry)) {
                    statements.add(
                            index.hasWriters()
                                    ? sql.replaceFirst("^GRANT \\w+ \\(", "$0" + IndexTable.WRITER + ", ")
                                    : sql);
                }
            }
            databases.drop(part);
            databases.execute(part.node(), statements);
        }
    }

    /** As {@link #build}, for parts that are there and empty. */
    void fill(Table table, UniqueKey key, IndexTable index, List<Shard> filled) throws SQLException {
        for (Shard shard : filled) {
            new RowTransfer(databases, shard, key.entryColumns(table.key()), key.entryKey()).insertInto(index, "");
        }
    }

    /** Copies the entries of one of the key's present parts, except over those that are there. */
    void copy(Table table, UniqueKey key, Shard part, IndexTable to) throws SQLException {
        Layout layout = databases.layout();
        List<Column> columns = new ArrayList<>(key.entryColumns(table.key()));
        if (key.index().hasWriters()) {
            columns.add(writer(layout.syntax()));
        }
        String ending = new EntryDialect(layout.dialect())
                .keepingExisting(layout.syntax().quote(columns.get(0).name()));
        new RowTransfer(databases, part, columns, List.of()).insertInto(to, ending);
    }

    /** See {@link IndexTable#WRITER}. It has no position in the table. */
    private static Column writer(Syntax syntax) {
        ColumnType type = new ColumnType(ColumnType.Kind.INTEGER, "BIGINT", Long.BYTES, 0, false, null, null);
        return new Column(syntax.fold(IndexTable.WRITER), -1, type, false, "0", null, null, false);
    }

    /** Makes a key's index table as {@link #unrecorded}, empty. {@code source} has the table's definition and grants. */
    public Shard createUnrecorded(Table table, UniqueKey key, Shard source) throws SQLException {
        IndexTable index = IndexRecord.of(databases.layout(), table, key).read(Generation.CURRENT);
        create(table, key, index, source);
        return index.parts().get(0);
    }

    /** The one part, on the default node, of an index table that has the record {@link #recordOf}, under the part's name. */
    public Shard unrecorded(Table table, UniqueKey key) {
        return IndexRecord.of(databases.layout(), table, key)
                .parts(Generation.CURRENT)
                .get(0);
    }

    /** It is that of format 1, so {@link Spreading} will move the entries. */
    public Fields recordOf(Table table, UniqueKey key) {
        return IndexRecord.of(databases.layout(), table, key).fields();
    }

    private static boolean isGrantOn(String sql, List<Column> columns) {
        Matcher grant = GRANT.matcher(sql);
        return grant.lookingAt()
                && (grant.group(1) == null
                        || columns.stream().anyMatch(column -> column.name().equals(grant.group(1))));
    }

    /** Gives the table's index tables its owner. */
    public void followOwner(TableLayout table) throws SQLException {
        for (Shard part : of(table)) {
            String name = part.qualifiedName();
            String model = table.prototype(part.node()).name();
            for (String sql : databases.inspect(part.node(), inspector -> inspector.sameOwner(model, name))) {
                databases.execute(part.node(), sql);
            }
        }
    }

    private String creation(Table table, UniqueKey key, Shard index, boolean hasWriters) throws SQLException {
        Syntax syntax = databases.layout().syntax();
        StringJoiner elements = new StringJoiner(", ", "CREATE TABLE " + index.qualifiedName() + " (", ")");
        for (Column column : key.entryColumns(table.key())) {
            String nullability = key.entryKey().contains(column) ? " NOT NULL" : " NULL";
            elements.add(syntax.quote(column.name()) + " " + column.type().declaration() + nullability);
        }
        if (hasWriters) {
            elements.add(IndexTable.WRITER + " BIGINT DEFAULT 0 NOT NULL");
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
        return addition(declaration(table, key), key, quotedName, bareName);
    }

    private String addition(TablePart part, UniqueKey key, String quotedName, String bareName) {
        String name = databases.ddl().sharesNames(part.kind()) ? bareName + ErrorNames.INDEX_KEY : key.name();
        String sql = part.sql(databases.layout().syntax().quote(name), quotedName);
        return part.inline() ? "ALTER TABLE " + quotedName + " ADD " + sql : sql;
    }

    /** The key as the database has it, with its collations and operator classes. */
    public TablePart declaration(Table table, UniqueKey key) throws SQLException {
        return declaration(table, key, databases.modelOrFirst(table.layout(), databases.found(table.layout())));
    }

    private TablePart declaration(Table table, UniqueKey key, Shard source) throws SQLException {
        return Objects.requireNonNull(Each.find(
                databases.definition(source, false).parts(),
                part -> (part.kind() == PartKind.KEY || part.kind() == PartKind.INDEX)
                        && MadeUpNames.logical(part.name(), table.name(), source.name())
                                .equals(key.name())));
    }

    /** The recorded index tables that the table, as it now is, has no use for. */
    public List<String> unused(Table table) throws SQLException {
        List<String> unused = new ArrayList<>(databases.records().indexTables(table.name()));
        table.uniqueKeys().stream().filter(table::needsIndexTable).forEach(key -> unused.removeIf(key::isIndexedBy));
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

    /** Takes their records' names. */
    public void drop(List<String> indexTables) throws SQLException {
        for (String name : indexTables) {
            Fields record = databases.records().content(RecordKind.INDEX, name);
            databases.store().remove(RecordKind.INDEX, name);
            for (Shard part : parts(name, record)) {
                databases.drop(part);
            }
        }
    }

    /** All the physical tables that a record names, some of which a move may not have made. */
    public List<Shard> parts(String name, Fields record) {
        IndexRecord index = new IndexRecord(databases.layout(), name, record);
        return Stream.of(Generation.values())
                .flatMap(generation -> index.parts(generation).stream())
                .toList();
    }

    /** The parts that statements use of the index table with this record. */
    public List<Shard> partsInUse(String name, Fields record) {
        return new IndexRecord(databases.layout(), name, record).keptParts();
    }

    /** Drops all of a table's index tables and builds those that it needs from its rows. */
    public void rebuild(TableLayout table) throws SQLException {
        drop(databases.records().indexTables(table.name()));
        build(new TableAssembler(databases).require(table), databases.withRows(table));
    }

    /** Removes the entries of one shard's rows. */
    public void purge(Table table, Shard shard) throws SQLException {
        for (UniqueKey key : table.uniqueKeys()) {
            List<Column> entry = Stream.concat(key.entryKey().stream(), Stream.of(table.key()))
                    .distinct()
                    .toList();
            for (IndexTable index = key.indexTable(); index != null; index = index.next()) {
                new RowTransfer(databases, shard, entry, entry).deleteFrom(index);
            }
        }
    }

    /** Whether some row has no entry of the key in the part where it belongs. Slow, since it asks for every row. */
    public boolean lacksEntries(Table table, UniqueKey key) throws SQLException {
        List<Column> columns = key.entryColumns(table.key());
        return Each.any(
                databases.withRows(table.layout()),
                shard -> !new RowTransfer(databases, shard, columns, key.entryKey()).areAllIn(key.index()));
    }

    /** The parts of the table's recorded index tables. */
    public List<Shard> of(TableLayout table) throws SQLException {
        Records records = databases.records();
        List<Shard> parts = new ArrayList<>();
        for (String name : records.indexTables(table.name())) {
            parts.addAll(partsInUse(name, Objects.requireNonNull(records.get(RecordKind.INDEX, name))));
        }
        return parts;
    }
}
