package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.cache.Caching;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.EntryWriters;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Spreading;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.compile.StatementCompiler;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.failover.LossWatch;
import io.shardjdbc.internal.ids.Ids;
import io.shardjdbc.internal.metadata.CatalogQueries;
import io.shardjdbc.internal.metadata.LogicalMetaData;
import io.shardjdbc.internal.monitor.Monitor;
import io.shardjdbc.internal.monitor.NodeMeter;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.policy.RowPolicies;
import io.shardjdbc.internal.retry.Retries;
import io.shardjdbc.internal.schema.Retention;
import io.shardjdbc.internal.schema.SchemaChanges;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Everything that the connections of one configuration share in this process. Thread-safe. */
public final class Cluster implements AutoCloseable {
    private final Deque<Runnable> closers;
    private final Nodes nodes;
    private final Catalog catalog;
    private final Transactions transactions;
    private final Ids ids;
    private final List<NodeMeter> nodeMeters = new CopyOnWriteArrayList<>();
    private final LogicalMetaData metaData;
    private final Caching caching;
    private final Retries retries;
    private final Retention retention;

    public final LossWatch losses;
    public final QueryDialect dialect;
    public final StagingDialect staging;
    public final SchemaChanges schemaChanges;
    public final CatalogQueries catalogQueries;
    public final RowPolicies policies;
    public final StatementCompiler compiler;
    public final EntryWriters entryWriters;

    private Cluster(
            Catalog catalog,
            Transactions transactions,
            @Nullable String user,
            boolean published,
            Deque<Runnable> closers)
            throws SQLException {
        this.closers = closers;
        this.nodes = catalog.layout().nodes();
        this.catalog = catalog;
        this.transactions = transactions;
        closers.push(transactions::close);
        losses = new LossWatch(catalog, transactions);
        closers.push(losses::close);
        Monitor monitor = new Monitor(nodes.syntax(), config().slowStatement(), published);
        closers.push(monitor::close);
        nodes.known().forEach(node -> nodeMeters.add(monitor.node(node.name())));
        nodes.whenAdded(node -> nodeMeters.add(monitor.node(node.name())));
        ids = new Ids(catalog, nodes);
        metaData = new LogicalMetaData(catalog);
        dialect = new QueryDialect(nodes.dialect());
        staging = StagingDialect.of(nodes.dialect());
        schemaChanges = new SchemaChanges(catalog, ids, transactions);
        catalogQueries = new CatalogQueries(catalog);
        policies = new RowPolicies(catalog);
        caching = Caching.open(catalog, transactions, user);
        closers.push(caching::close);
        retries = new Retries(nodes, transactions, config(), catalog.clusterId());
        closers.push(retries::close);
        retention = new Retention(catalog, caching::changing);
        entryWriters = new EntryWriters(catalog);
        compiler = new StatementCompiler(catalog, policies, monitor);
    }

    private Cluster start(@Nullable SqlSupplier<Configuration> reread) {
        losses.start();
        retention.start();
        new Spreading(catalog).start();
        transactions.awaitFirstRecovery();
        caching.start();
        catalog.followReshards(reread);
        return this;
    }

    /** One that only plans, over a foreseen catalog. It starts no work of its own, and leaves the nodes open. */
    public static Cluster foreseen(Catalog catalog) throws SQLException {
        Layout layout = catalog.layout();
        return new Cluster(
                catalog,
                Transactions.onlooker(layout.nodes(), layout.config(), catalog.clusterId()),
                null,
                false,
                new ArrayDeque<>());
    }

    /** For a command, so it has no MBeans. The login serves the nodes that have none of their own. */
    public static Cluster open(Configuration config, @Nullable String user, @Nullable String password)
            throws SQLException {
        return open(config, user, password, null, false);
    }

    /** For applications. When a reshard needs a node that the configuration lacks, {@code reread} gives it as it is by then. */
    public static Cluster open(
            Configuration config,
            @Nullable String user,
            @Nullable String password,
            @Nullable SqlSupplier<Configuration> reread)
            throws SQLException {
        Monitor.warmUp();
        return open(config, user, password, reread, true);
    }

    private static Cluster open(
            Configuration config,
            @Nullable String user,
            @Nullable String password,
            @Nullable SqlSupplier<Configuration> reread,
            boolean published)
            throws SQLException {
        Deque<Runnable> closers = new ArrayDeque<>();
        try {
            Nodes nodes = Nodes.open(config, user, password);
            closers.push(nodes::close);
            Catalog catalog = Catalog.open(config, nodes);
            closers.push(catalog::close);
            catalog.attend();
            return new Cluster(catalog, new Transactions(catalog), user, published, closers).start(reread);
        } catch (SQLException | RuntimeException e) {
            closers.forEach(Runnable::run);
            throw e;
        }
    }

    public Configuration config() {
        return catalog.layout().config();
    }

    public Nodes nodes() {
        return nodes;
    }

    public Catalog catalog() {
        return catalog;
    }

    public Transactions transactions() {
        return transactions;
    }

    public Ids ids() {
        return ids;
    }

    public LogicalMetaData metaData() {
        return metaData;
    }

    public Caching caching() {
        return caching;
    }

    public Retries retries() {
        return retries;
    }

    public Retention retention() {
        return retention;
    }

    NodeMeter meter(Node node) {
        return nodeMeters.get(node.index());
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }
}
