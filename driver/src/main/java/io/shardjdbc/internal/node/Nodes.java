package io.shardjdbc.internal.node;

import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.error.SqlFunction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster's nodes and threads. Pools start on first use, so a node that is down stops only what needs it. */
public final class Nodes implements AutoCloseable {
    /** By their indexes. */
    private final List<Node> known;

    private final List<Consumer<Node>> listeners = new CopyOnWriteArrayList<>();
    private final NodeFactory factory;
    private volatile List<Node> all;
    private final Node defaultNode;
    private final Syntax syntax;
    private final Threads threads;
    private final SilenceWatch silence;
    private final Semaphore reserve = new Semaphore(1);

    private Nodes(List<Node> all, String defaultNode, Threads threads, NodeFactory factory) throws SQLException {
        this.known = new CopyOnWriteArrayList<>(all);
        this.factory = factory;
        this.all = List.copyOf(all);
        this.threads = threads;
        this.silence = new SilenceWatch(known, threads);
        this.defaultNode = named(all, defaultNode);
        this.syntax = firstAnswer(all, this.defaultNode, node -> node.withHelper(Syntax::read));
    }

    /** Connects to one node, to learn what kind of database they are. The login serves nodes that have none. */
    public static Nodes open(Configuration config, @Nullable String user, @Nullable String password)
            throws SQLException {
        Threads threads = new Threads(Ticker.SYSTEM);
        List<Node> all = new ArrayList<>();
        try {
            NodeFactory factory = new NodeFactory(config, user, password, threads);
            assemble(config, factory, all);
            return new Nodes(all, config.defaultNode(), threads, factory);
        } catch (SQLException | RuntimeException e) {
            close(all, threads);
            throw e;
        }
    }

    private static void assemble(Configuration config, NodeFactory factory, List<Node> all) throws SQLException {
        for (NodeConfig node : config.nodes()) {
            all.add(factory.make(config, node, all.size()));
        }
    }

    /** See {@link Hosts#appoint}. It needs no node to have a primary yet. */
    public static String appoint(
            Configuration config, @Nullable String user, @Nullable String password, String node, @Nullable String host)
            throws SQLException {
        if (config.nodes().stream().noneMatch(each -> each.name().equals(node))) {
            throw Errors.configuration("There is no node " + node + " in this configuration.");
        }
        Threads threads = new Threads(Ticker.SYSTEM);
        List<Node> all = new ArrayList<>();
        try {
            assemble(config, new NodeFactory(config, user, password, threads), all);
            return named(all, node).hosts().appoint(host);
        } finally {
            close(all, threads);
        }
    }

    /** Runs work that any node can do: on the default node, or while that is down on another. */
    public <T extends @Nullable Object> T onAny(SqlFunction<Node, T> work) throws SQLException {
        return firstAnswer(all, defaultNode, work);
    }

    /** Runs work on the first node that can be reached: the preferred one, then the others, and last those that seem down. */
    public static <T extends @Nullable Object> T firstAnswer(List<Node> all, Node preferred, SqlFunction<Node, T> work)
            throws SQLException {
        List<Node> others = new ArrayList<>(all);
        if (others.remove(preferred)) {
            others.add(0, preferred);
        }
        SQLException first = null;
        while (true) {
            Node node = Objects.requireNonNullElse(Each.find(others, other -> !other.isDown()), others.get(0));
            others.remove(node);
            try {
                return work.apply(node);
            } catch (SQLException e) {
                if (!Connecting.isUnreachable(e)) {
                    throw e;
                }
                first = first == null ? e : first;
                if (others.isEmpty()) {
                    throw first;
                }
            }
        }
    }

    /** How a new connection reads SQL. */
    public Syntax syntax() {
        return syntax;
    }

    public Dialect dialect() {
        return syntax.dialect();
    }

    /** A reshard changes them, so a node's index is not its position here. */
    public List<Node> all() {
        return all;
    }

    /** Also those that a reshard has emptied. */
    public List<Node> known() {
        return known;
    }

    public boolean has(String name) {
        return known.stream().anyMatch(node -> node.name().equals(name));
    }

    /** The listener hears of each node that a reshard adds, before any statement can use it. */
    public void whenAdded(Consumer<Node> listener) {
        listeners.add(listener);
    }

    /** Adds a node of another configuration, unless preparing it fails. For one thread at a time. */
    public void add(Configuration config, String name, SqlConsumer<Node> prepare) throws SQLException {
        Node node = factory.make(config, config.node(name), known.size());
        try {
            prepare.accept(node);
        } catch (SQLException | RuntimeException e) {
            node.close();
            throw e;
        }
        listeners.forEach(listener -> listener.accept(node));
        synchronized (this) {
            known.add(node);
            all = Stream.concat(all.stream(), Stream.of(node)).toList();
        }
    }

    /** Makes {@link #all} the known nodes but these. */
    public synchronized void leaveOut(Set<String> names) {
        all = known.stream().filter(node -> !names.contains(node.name())).toList();
    }

    public Node named(String name) {
        return named(known, name);
    }

    private static Node named(List<Node> all, String name) {
        for (Node node : all) {
            if (node.name().equals(name)) {
                return node;
            }
        }
        throw new IllegalArgumentException("There is no node " + name);
    }

    public Node defaultNode() {
        return defaultNode;
    }

    /** Lets one session at a time go beyond the pools' sizes. */
    public Semaphore reserve() {
        return reserve;
    }

    public SilenceWatch silence() {
        return silence;
    }

    public Ticker ticker() {
        return threads.ticker;
    }

    /** One thread that statement timeouts depend on: its tasks must not block. */
    public ScheduledExecutorService timer() {
        return threads.timer;
    }

    /** As many threads as there are tasks, so tasks may block and wait for one another. */
    public ExecutorService workers() {
        return threads.workers;
    }

    /** Runs work on a worker. The answer is whether it went well. */
    public CompletableFuture<Boolean> inBackground(SqlAction work) {
        return threads.run(work);
    }

    /** A background job, not yet started, that runs on a worker. */
    public Periodic every(Duration pause, Runnable job) {
        return new Periodic(threads, pause, job);
    }

    @Override
    public void close() {
        close(known, threads);
    }

    private static void close(List<Node> all, Threads threads) {
        threads.interrupt();
        all.forEach(Node::close);
        threads.close();
    }
}
