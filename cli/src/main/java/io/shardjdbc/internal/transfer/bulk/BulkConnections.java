package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.bulk.BulkDialect;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.tool.ClusterLogin;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A command's own connections to the nodes, set up so that values travel exactly. As a {@link NodeAccess} it keeps to one
 * connection for each node, which named locks need. For one thread.
 */
public final class BulkConnections implements NodeAccess, AutoCloseable {
    /** A server learns that a command was killed only when the statement that it was running ends. */
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private static final Duration POLL = Duration.ofMillis(50);
    private static final Logger LOG = LoggerFactory.getLogger(BulkConnections.class);

    private final Nodes nodes;
    private final Layout layout;
    private final boolean ownsNodes;
    private final Map<Node, Link> links = new HashMap<>();
    private final Map<Node, Link> scanners = new HashMap<>();
    private @Nullable String lock;

    private BulkConnections(Layout layout, boolean ownsNodes) {
        this.nodes = layout.nodes();
        this.layout = layout;
        this.ownsNodes = ownsNodes;
    }

    /** Changes nothing on the nodes. Like a process, it follows the reshards that have led from or to this configuration. */
    public static BulkConnections open(Configuration config, ClusterLogin login) throws SQLException {
        BulkConnections bulk = openAsConfigured(config, login);
        try {
            bulk.layout.followed().followOnce();
            return bulk;
        } catch (SQLException | RuntimeException e) {
            bulk.close();
            throw e;
        }
    }

    public static BulkConnections openAsConfigured(Configuration config, ClusterLogin login) throws SQLException {
        Nodes nodes = Nodes.open(config, login.user(), login.password());
        try {
            return new BulkConnections(new Layout(config, nodes), true);
        } catch (SQLException | RuntimeException e) {
            nodes.close();
            throw e;
        }
    }

    /** Over nodes that are open already, and stay so. */
    public static BulkConnections sharingNodes(Layout layout) {
        return new BulkConnections(layout, false);
    }

    public Nodes nodes() {
        return nodes;
    }

    public Layout layout() {
        return layout;
    }

    public Dialect dialect() {
        return nodes.dialect();
    }

    public BulkDialect sql() {
        return new BulkDialect(dialect());
    }

    public Databases databases() {
        return new Databases(layout, this);
    }

    /** The cluster's records; none if it has never been used. */
    public Records records() throws SQLException {
        try {
            return databases().store().read();
        } catch (SQLException e) {
            if (layout.ddl().isMissingObject(e)) {
                return Records.NONE;
            }
            throw e;
        }
    }

    /** What a command has written down under this name; empty if nothing. */
    public Fields note(String name) throws SQLException {
        return Objects.requireNonNullElse(records().get(RecordKind.NOTE, name), Fields.NONE);
    }

    public void saveNote(String name, Fields note) throws SQLException {
        databases().store().put(RecordKind.NOTE, name, note);
    }

    public void removeNote(String name) throws SQLException {
        databases().store().remove(RecordKind.NOTE, name);
    }

    public void execute(Node node, String sql) throws SQLException {
        Queries.execute(connection(node), sql);
    }

    /** Reads a table that exists. */
    public Table table(TableLayout table) throws SQLException {
        return new TableAssembler(databases()).require(table);
    }

    /** Makes this the only command that moves rows in the cluster, until it ends or dies. */
    public void excludeOtherCommands(Catalog catalog) throws SQLException {
        excludeOtherCommands(catalog.clusterId());
    }

    public void excludeOtherCommands(String clusterId) throws SQLException {
        Deadline deadline = nodes.ticker().after(PATIENCE);
        while (!tryExcludingOtherCommands(clusterId)) {
            if (!deadline.pause(POLL)) {
                throw Errors.refused(
                        "Another backup, restore, import, adopt or reshard is running on this cluster. Wait for it to end.");
            }
        }
    }

    /** False if another is running. */
    public boolean tryExcludingOtherCommands(String clusterId) throws SQLException {
        String name = "shard:" + clusterId + ":bulk";
        boolean taken = layout.ddl().tryLock(connection(layout.defaultNode()), name, false);
        if (taken) {
            lock = name;
        }
        return taken;
    }

    /** Reads a table without recording or making anything, whatever layout the records give it. Null if it is absent. */
    public @Nullable Table peek(TableLayout table) throws SQLException {
        Databases databases = databases();
        List<Shard> sources = databases.exists(table.model()) ? List.of(table.model()) : databases.found(table);
        return sources.isEmpty() ? null : new TableAssembler(databases).read(table, sources.get(0), records());
    }

    /** Fails if the nodes have recorded another layout for the table than this one. */
    public void requireRecordedLayout(TableLayout table) throws SQLException {
        if (LayoutRecord.differing(table, records()) != null) {
            throw Errors.configuration("The nodes have recorded another layout for the table " + table.name()
                    + " than this configuration gives it. Use the configuration that the applications use.");
        }
    }

    /** Each table that is listed, whether or not it exists, and each unlisted one of the default schema and those others. */
    public List<TableLayout> logicalTables(OtherSchemas others) throws SQLException {
        List<TableLayout> all = new ArrayList<>(layout.tables());
        for (PlainTable table : PlainTable.list(connection(layout.defaultNode()), dialect(), others)) {
            if (layout.ownerOf(table.name()) == null
                    && layout.configured(table.name()) == null
                    && !PlainDatabase.isOwn(others.bare(table.name()))) {
                all.add(layout.of(table.name()));
            }
        }
        return all;
    }

    /** About how many rows each logical table has, by the servers' statistics. */
    public Map<String, Long> estimatedRows() throws SQLException {
        Map<String, Long> rows = new HashMap<>();
        for (Node node : nodes.all()) {
            for (PlainTable physical : PlainTable.list(connection(node), dialect(), layout.otherSchemas())) {
                TableLayout table =
                        Objects.requireNonNullElse(layout.ownerOf(physical.name()), layout.of(physical.name()));
                rows.merge(table.name(), physical.estimatedRows(), table.isBroadcast() ? Math::max : Long::sum);
            }
        }
        return rows;
    }

    /** A table's foreign keys, with those to unlisted tables of other schemas, which the driver leaves to the database. */
    public List<ForeignKey> foreignKeys(Table table) throws SQLException {
        List<ForeignKey> keys = new ArrayList<>(table.foreignKeys());
        if (table.layout().isLocal() && !layout.otherSchemas().isEmpty()) {
            keys.addAll(Each.filter(
                    databases()
                            .inspect(
                                    layout.defaultNode(), inspector -> inspector.referencesFrom(List.of(table.name()))),
                    key -> layout.isUnlistedElsewhere(key.parent())));
        }
        return keys;
    }

    /** The physical tables that hold each row once. */
    public List<Shard> shards(TableLayout table) throws SQLException {
        return databases().withRows(table);
    }

    /** All rows of these physical tables, one table after another. */
    public RowSource rows(RowFormat format, List<Shard> shards) {
        return each -> {
            for (Shard shard : shards) {
                scan(format, shard, "").forEach(each);
            }
        };
    }

    /**
     * The rows of a physical table that pass a WHERE clause, if any. They come on a connection of their own, since any
     * other statement on it would make a driver fail or read all the rest into memory.
     */
    public RowSource scan(RowFormat format, Shard table, String where) throws SQLException {
        return format.scan(scanner(table.node()), table.qualifiedName() + " " + where);
    }

    /** The connection of {@link #scan}. */
    public Connection scanner(Node node) throws SQLException {
        return connection(scanners, node);
    }

    /** The shape of a physical table that exists. */
    public TableShape shape(Shard table) throws SQLException {
        return Objects.requireNonNull(databases().shape(table));
    }

    public long count(Shard shard) throws SQLException {
        String sql = "SELECT COUNT(*) FROM " + shard.qualifiedName();
        return Queries.list(connection(shard.node()), sql, row -> row.getLong(1))
                .get(0);
    }

    public Connection connection(Node node) throws SQLException {
        return connection(links, node);
    }

    private static Connection connection(Map<Node, Link> kept, Node node) throws SQLException {
        return Each.computeIfAbsent(kept, node, BulkConnections::borrow).connection();
    }

    /** One more connection. Its settings are not the pool's, so the borrower must discard it. */
    public static Link borrow(Node node) throws SQLException {
        Link link = node.primary().borrowExtra(Cancellation.NEVER);
        try {
            link.configurePlain();
            new BulkDialect(node.server().dialect()).prepare(link.connection());
            return link;
        } catch (SQLException e) {
            link.discard();
            throw e;
        }
    }

    @Override
    public <T extends @Nullable Object> T on(Node node, SqlFunction<Connection, T> work) throws SQLException {
        return work.apply(connection(node));
    }

    @Override
    public <T extends @Nullable Object> T writing(Node node, SqlFunction<Connection, T> work) throws SQLException {
        return on(node, work);
    }

    @Override
    public boolean inTransaction() {
        return false;
    }

    @Override
    public void close() {
        try {
            if (lock != null) {
                layout.ddl().unlock(connection(layout.defaultNode()), lock);
            }
        } catch (SQLException e) {
            LOG.debug("Could not release the lock; it ends with its connection", e);
        } finally {
            links.values().forEach(Link::discard);
            scanners.values().forEach(Link::discard);
            if (ownsNodes) {
                nodes.close();
            }
        }
    }
}
