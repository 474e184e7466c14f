package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.dialect.schema.TableDefinition;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.node.SqlConsumer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nodes' physical tables, as one set of connections sees them. Nothing here is cached. */
public record Databases(Layout layout, NodeAccess access) {

    /** Sees what is committed. */
    public static Databases committed(Layout layout) {
        return new Databases(layout, HelperWork.ANY);
    }

    /** Keeps to one connection, which is in autocommit, for that node. */
    static Databases on(Layout layout, Node node, Connection connection) {
        return new Databases(layout, new HelperWork(Map.of(node, connection)));
    }

    /** The cluster's records, on the default node. */
    public RecordStore store() {
        return new RecordStore(this, layout.defaultNode());
    }

    public Records records() throws SQLException {
        return store().read();
    }

    public SchemaDialect ddl() {
        return layout.ddl();
    }

    /** The one number that a query gives. */
    public long number(Node node, String sql) throws SQLException {
        return access.on(node, c -> Queries.list(c, sql, row -> row.getLong(1))).get(0);
    }

    /** Returns once every transaction that wrote to the shards has ended. */
    public void awaitWriters(List<Shard> shards) throws SQLException {
        for (Shard shard : shards) {
            execute(shard.node(), layout.ddl().awaitWriters(shard.qualifiedName()));
        }
    }

    public <T extends @Nullable Object> T inspect(Node node, SqlFunction<Inspector, T> work) throws SQLException {
        String schema = node.schema();
        return access.on(node, connection -> work.apply(layout.inspector(connection, schema)));
    }

    public void execute(Node node, String sql) throws SQLException {
        write(node, connection -> Queries.executeOutlastingDeadlocks(connection, sql));
    }

    private void write(Node node, SqlConsumer<Connection> work) throws SQLException {
        access.writing(node, connection -> {
            work.accept(connection);
            return true;
        });
    }

    /** Where DDL is transactional, all of the statements take effect or none. */
    public void execute(Node node, List<String> statements) throws SQLException {
        for (String sql : layout.ddl().isTransactional() ? List.of(String.join(";\n", statements)) : statements) {
            execute(node, sql);
        }
    }

    /**
     * Makes one of the driver's own tables unless it is there. Another process may be doing the same.
     *
     * @param forEveryone the privileges that every account needs on it
     */
    void createOwn(Node node, String name, String forEveryone, String elements) throws SQLException {
        Shard table = layout.own(node, name);
        List<String> statements = new ArrayList<>();
        statements.add("CREATE TABLE " + table.qualifiedName() + " (" + elements + ")"
                + layout.ddl().ownTableOptions());
        if (layout.has(Feature.GRANTS_TO_PUBLIC)) {
            statements.add("GRANT " + forEveryone + " ON " + table.qualifiedName() + " TO PUBLIC");
        }
        try {
            execute(node, statements);
        } catch (SQLException e) {
            if (!exists(table)) {
                throw e;
            }
        }
    }

    public boolean exists(Shard shard) throws SQLException {
        return inspect(shard.node(), inspector -> inspector.exists(shard.name()));
    }

    /** Whether row security may keep some of the shard's rows from these connections. */
    public boolean hidesRows(Shard shard) throws SQLException {
        return inspect(shard.node(), inspector -> inspector.hidesRows(shard.name()));
    }

    public boolean hasRows(Shard shard) throws SQLException {
        String sql = "SELECT 1 FROM " + shard.qualifiedName() + " LIMIT 1";
        return access.on(shard.node(), withAllRows(shard, connection -> Queries.any(connection, sql)));
    }

    /** The work, made to run past the shard's row security or else be refused. */
    <T> SqlFunction<Connection, T> withAllRows(Shard shard, SqlFunction<Connection, T> work) {
        return c -> layout.inspector(c, shard.node().schema()).withAllRows(shard.name(), () -> work.apply(c));
    }

    public boolean hasRows(TableLayout table) throws SQLException {
        return Each.any(withRows(table), this::hasRows);
    }

    /** Physical tables that hold each row once: all shards, or one copy. */
    public List<Shard> withRows(TableLayout table) throws SQLException {
        return table.isSharded()
                ? all(table).stream().filter(shard -> shard.index() >= 0).toList()
                : List.of(table.shard(0));
    }

    /** Every physical table of a table that exists, the model shard first. */
    public List<Shard> all(TableLayout table) throws SQLException {
        List<Shard> all = new ArrayList<>(table.permanent());
        if (table.isOpenEnded()) {
            all.addAll(found(table));
        }
        return all;
    }

    /** The shards or copies that are there, in order. */
    public List<Shard> found(TableLayout table) throws SQLException {
        List<Shard> found = new ArrayList<>();
        for (Node node : table.nodes()) {
            for (String name : candidates(table, node)) {
                table.shardOf(node, name).stream()
                        .mapToObj(table::shard)
                        .filter(shard -> layout.syntax().sameTable(shard.name(), name))
                        .forEach(found::add);
            }
        }
        found.sort(Comparator.comparingInt(Shard::index));
        return found;
    }

    /** Where to read the table's shape. Shards that were made without the driver may have no model shard yet. */
    public Shard modelOrFirst(TableLayout table, List<Shard> found) throws SQLException {
        return found.isEmpty() || exists(table.model()) ? table.model() : found.get(0);
    }

    /** The node's tables whose names could be those of the table's shards. */
    List<String> candidates(TableLayout table, Node node) throws SQLException {
        String first = table.shard(0).name().toLowerCase(Locale.ROOT);
        boolean namedAfterTable = first.contains(table.name().toLowerCase(Locale.ROOT));
        return inspect(node, inspector -> inspector.tables(namedAfterTable ? table.name() : ""));
    }

    /** Null if the physical table does not exist. */
    public @Nullable TableShape shape(Shard shard) throws SQLException {
        return inspect(shard.node(), inspector -> Optional.ofNullable(inspector.shape(shard.name())))
                .orElse(null);
    }

    public TableDefinition definition(Shard shard, boolean withCounters) throws SQLException {
        return inspect(shard.node(), inspector -> inspector.definition(shard.name(), withCounters));
    }

    /** Makes empty tables of the source's shape, without foreign keys. */
    public void copy(TableLayout table, Shard source, List<Shard> targets) throws SQLException {
        TableDefinition bare = definition(source, false);
        for (Shard target : targets) {
            TableDefinition definition = table.drawsIds(target) ? definition(source, true) : bare;
            try {
                create(target, definition, names(table, source, target), List.of());
            } catch (SQLException e) {
                throw refusalIfOnlyOnDefaultNode(e, table, target.node());
            }
        }
    }

    /** A refusal, if a definition that the default node took fails elsewhere for want of something that it names. */
    public SQLException refusalIfOnlyOnDefaultNode(SQLException error, TableLayout table, Node node) {
        return node == layout.defaultNode() || !layout.ddl().isMissingObject(error)
                ? error
                : Errors.refused(
                        "The definition of %s names something that the node %s lacks, such as a sequence, an unlisted table or a role."
                                        .formatted(table.name(), node)
                                + " Leave that out, or make it on every node. The node said: " + error.getMessage());
    }

    /** Makes an empty table, and runs {@code first} when it has nothing but its columns and constraints. */
    public void create(Shard target, TableDefinition definition, Function<TablePart, String> names, List<String> first)
            throws SQLException {
        List<String> statements =
                new ArrayList<>(definition.only(part -> part.sqlMode() == null).create(target.qualifiedName(), names));
        statements.addAll(1, first);
        execute(target.node(), statements);
        for (TablePart part : definition.parts()) {
            String sqlMode = part.sqlMode();
            if (sqlMode != null) {
                String sql = part.sql(layout.syntax().quote(names.apply(part)), target.qualifiedName());
                write(target.node(), connection -> ddl().executeInMode(connection, sqlMode, sql));
            }
        }
    }

    /** The statements that give a new table the owner of one on its node, and no grant that comes from its maker. */
    public List<String> handOver(Shard made, Shard model) throws SQLException {
        String table = made.qualifiedName();
        return inspect(
                made.node(),
                inspector -> Stream.concat(
                                inspector.withoutDefaultGrants(table).stream(),
                                inspector.sameOwner(model.name(), table).stream())
                        .toList());
    }

    /** Call when the table's grants or its identity column may have changed. */
    public void shareIdentity(TableLayout table) throws SQLException {
        String schema = layout.defaultNode().schema();
        String model = table.model().name();
        write(
                layout.defaultNode(),
                connection -> layout.inspector(connection, schema).shareIdentity(model));
    }

    /** What {@code target} is to call each part of a definition that was read from {@code source}. */
    public Function<TablePart, String> names(TableLayout table, Shard source, Shard target) {
        return part -> layout.partName(
                table, target, part.kind(), MadeUpNames.logical(part.name(), table.name(), source.name()));
    }

    public void drop(Shard shard) throws SQLException {
        execute(shard.node(), "DROP TABLE IF EXISTS " + shard.qualifiedName());
    }

    /**
     * What a shard calls one of the model shard's parts, or null if it has none such. A name that the database made up, or that
     * came with an adopted table, follows no rule, so then the part is known by its definition.
     */
    public @Nullable String nameOn(TableLayout table, Shard shard, TablePart onModel) throws SQLException {
        String logical = table.logicalPartName(onModel.name());
        List<String> usual = List.of(MadeUpNames.onShard(logical, table.name(), shard.name()), onModel.name(), logical);
        return definition(shard, false).parts().stream()
                .filter(part -> part.kind() == onModel.kind())
                .filter(part -> usual.contains(part.name()) || part.template().equals(onModel.template()))
                .map(TablePart::name)
                .min(Comparator.comparingInt(name -> usual.contains(name) ? usual.indexOf(name) : usual.size()))
                .orElse(null);
    }
}
