package io.shardjdbc.testkit;

import io.shardjdbc.ShardDriver;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A sharded database on fresh nodes named {@code db0}, {@code db1} and so on, beside a plain database that says what is
 * right.
 *
 * <pre>{@code
 * try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 4}}}")) {
 *     db.both("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 10), (2, 20)");
 *     db.assertSame("SELECT AVG(v) FROM t WHERE id > ?", 0);
 * }
 * }</pre>
 *
 * {@link #builder} adds map files, pool settings, proxies and private servers. Connections open on first use and close
 * with the fixture. Use it from one thread; others take their own connection from {@link #connect()}.
 */
public final class Fixture implements AutoCloseable {
    private final Engine engine;
    private final Deque<AutoCloseable> owned = new ArrayDeque<>();
    private final TemporaryFolder folder = own(TemporaryFolder.create("fixture"));
    private final List<Database> nodes = new ArrayList<>();
    private final List<TcpProxy> proxies = new ArrayList<>();
    private final Map<String, Connection> connections = new HashMap<>();
    private final List<Path> configs = new ArrayList<>();
    private final String urlOptions;
    private final String nodesYaml;
    private final String yamlAfterNodes;
    private final boolean plainBesideNodes;
    private final Path config;
    private @Nullable Database plainDatabase;

    Fixture(FixtureBuilder spec) throws SQLException {
        engine = spec.engine;
        urlOptions = spec.urlOptions;
        yamlAfterNodes = spec.yaml;
        plainBesideNodes = spec.plainBesideNodes && !spec.usesSharedServer();
        StringBuilder yaml = new StringBuilder("nodes:\n");
        for (Server server : spec.servers()) {
            Database node = server.createDatabase();
            nodes.add(node);
            // A private server takes its databases with it, and may be dead by then.
            if (spec.usesSharedServer()) {
                own(node);
            }
            if (spec.proxied) {
                proxies.add(own(TcpProxy.to(server.port())));
            }
            int index = nodes.size() - 1;
            String options = spec.nodeOptions.apply(index, node);
            yaml.append("  db%d: {url: \"%s\", user: %s, password: %s%s}\n"
                    .formatted(
                            index,
                            nodeUrl(index),
                            Server.USER,
                            Server.PASSWORD,
                            options.isEmpty() ? "" : ", " + options));
        }
        nodesYaml = yaml.toString();
        spec.files.forEach(folder::write);
        own(() -> configs.forEach(file -> ShardDriver.shutdown(url(file))));
        config = writeConfig("shard.yaml", spec.yaml);
    }

    /** Nodes on the shared server. {@code yamlAfterNodes} is the rest of the configuration, such as its tables. */
    public static Fixture create(Engine engine, int nodeCount, String yamlAfterNodes) throws SQLException {
        return builder(engine).nodes(nodeCount).yaml(yamlAfterNodes).create();
    }

    public static FixtureBuilder builder(Engine engine) {
        return new FixtureBuilder(engine);
    }

    public Engine engine() {
        return engine;
    }

    /** The {@code jdbc:shard:} URL. The nodes' credentials are in the configuration. */
    public String url() {
        return url(config);
    }

    public static String url(Path config) {
        return ShardDriver.URL_PREFIX + config;
    }

    public Path config() {
        return config;
    }

    /** Writes another configuration over the same nodes. The driver treats each file as it would another process. */
    public Path writeConfig(String fileName, String yamlAfterNodes) {
        Path file = folder.write(fileName, nodesYaml + yamlAfterNodes + "\n");
        configs.add(file);
        return file;
    }

    /** A new connection through the driver, for the caller to close. */
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url());
    }

    /** The fixture's own connection through the driver. */
    public Connection sharded() throws SQLException {
        return connection(url());
    }

    /** Ends all that the driver holds and remembers of the nodes, as a restart of the application would. */
    void restartDriver() throws SQLException {
        sharded().close();
        ShardDriver.shutdown(url());
        sharded();
    }

    /** The fixture's own connection to the plain database. */
    public Connection plain() throws SQLException {
        return connection(plainUrl());
    }

    public String plainUrl() throws SQLException {
        return plainDatabase().url() + urlOptions;
    }

    /** On the first node's server if {@link FixtureBuilder#plainBesideNodes()} asked, else on the shared one. */
    public Database plainDatabase() throws SQLException {
        if (plainDatabase == null) {
            plainDatabase = plainBesideNodes
                    ? database(0).server().createDatabase()
                    : own(Server.shared(engine).createDatabase());
        }
        return plainDatabase;
    }

    /** Runs statements as the administrator, past the driver, in each node's database and in the plain one. */
    public void administer(String... statements) throws SQLException {
        for (Database database : databases()) {
            database.administer(statements);
        }
    }

    /** A login without rights, until {@link #administer} or {@link #grantListedRights} gives it some. */
    public Account createAccount() throws SQLException {
        String name = Server.uniqueName("user_");
        for (Server server :
                databases().stream().map(Database::server).distinct().toList()) {
            server.createLogin(name);
            if (server.equals(Server.shared(engine))) {
                // Last of all, since PostgreSQL keeps a role while a database holds something of its.
                owned.addLast(() -> server.administer("DROP USER " + name));
            }
        }
        String yaml = (nodesYaml + yamlAfterNodes).replace("user: " + Server.USER + ",", "user: " + name + ",");
        Path file = folder.write(name + ".yaml", yaml);
        configs.add(file);
        return new Account(name, file, plainUrl());
    }

    /** Gives an account the manual's {@link Rights} in each node's database and in the plain one. */
    public void grantListedRights(Account account) throws SQLException {
        for (Database database : databases()) {
            database.administer(
                    Rights.grants(engine, database.name(), account.name()).toArray(String[]::new));
        }
    }

    private List<Database> databases() throws SQLException {
        List<Database> all = new ArrayList<>(nodes);
        all.add(plainDatabase());
        return all;
    }

    /** The fixture's own connection to a node, past the driver and any proxy. */
    public Connection node(int index) throws SQLException {
        return connection(database(index).url() + urlOptions);
    }

    public Database database(int index) {
        return nodes.get(index);
    }

    /** A node's URL as the configuration has it. */
    public String nodeUrl(int index) {
        Database node = database(index);
        return (proxies.isEmpty() ? node.url() : engine.url(proxy(index).port(), node.name())) + urlOptions;
    }

    /** The proxy in front of a node, after {@link FixtureBuilder#proxied()}. */
    public TcpProxy proxy(int index) {
        return proxies.get(index);
    }

    /** Runs each statement on the plain and on the sharded database. */
    public void both(String... statements) throws SQLException {
        Sql.execute(plain(), statements);
        Sql.execute(sharded(), statements);
    }

    /**
     * Runs a read or a write on both databases. It must succeed with the same {@link Answer}; the order of rows counts if
     * the statement has an ORDER BY.
     */
    public Answer assertSame(String sql, @Nullable Object... parameters) throws SQLException {
        return assertSame(Answer.fixesOrder(sql), sql, parameters);
    }

    private Answer assertSame(boolean ordered, String sql, @Nullable Object[] parameters) throws SQLException {
        Answer expected = Answer.of(plain(), sql, parameters);
        if (expected.failure() != null) {
            throw new AssertionError("The plain database rejects: " + sql, expected.failure());
        }
        Answer actual = Answer.of(sharded(), sql, parameters);
        requireSame(sql, ordered ? expected : expected.sorted(), ordered ? actual : actual.sorted());
        return actual;
    }

    /** As {@link #assertSame}, for an ORDER BY that leaves ties. */
    public Answer assertSameInAnyOrder(String sql, @Nullable Object... parameters) throws SQLException {
        return assertSame(false, sql, parameters);
    }

    /** Both databases must hold the same rows in these tables. */
    public void assertSameTables(String... tables) throws SQLException {
        for (String table : tables) {
            assertSame("SELECT * FROM " + table);
        }
    }

    /** The statement must fail on both databases with the same SQLState and code. Returns the driver's error. */
    public SQLException assertSameError(String sql, @Nullable Object... parameters) throws SQLException {
        Answer expected = Answer.of(plain(), sql, parameters);
        Answer actual = Answer.of(sharded(), sql, parameters);
        requireSame(sql, expected, actual);
        return Optional.ofNullable(actual.failure())
                .orElseThrow(() -> new AssertionError("Both databases accept: " + sql));
    }

    /** The driver must refuse the statement with 0AS00. Returns the refusal. */
    public SQLException assertRefused(String sql, @Nullable Object... parameters) throws SQLException {
        return assertFails("0AS00", sql, parameters);
    }

    /** The statement, run through the driver only, must fail with this SQLState. Returns the error. */
    public SQLException assertFails(String sqlState, String sql, @Nullable Object... parameters) throws SQLException {
        Answer actual = Answer.of(sharded(), sql, parameters);
        SQLException failure = actual.failure();
        if (failure == null || !sqlState.equals(failure.getSQLState())) {
            throw new AssertionError(sql + "\n  expected error " + sqlState + " but got " + actual, failure);
        }
        return failure;
    }

    @Override
    public void close() throws SQLException {
        SQLException failure = new SQLException("The fixture did not close cleanly");
        while (!owned.isEmpty()) {
            try {
                owned.pop().close();
            } catch (Exception e) {
                failure.addSuppressed(e);
            }
        }
        if (failure.getSuppressed().length > 0) {
            throw failure;
        }
    }

    private Connection connection(String url) throws SQLException {
        Connection connection = connections.get(url);
        if (connection == null || connection.isClosed()) {
            connection =
                    own(url.equals(url()) ? connect() : DriverManager.getConnection(url, Server.USER, Server.PASSWORD));
            connections.put(url, connection);
        }
        return connection;
    }

    private <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    private static void requireSame(String sql, Answer expected, Answer actual) {
        Optional<String> difference = actual.differenceFrom(expected);
        if (difference.isPresent()) {
            throw new AssertionError(sql + "\n  " + difference.get(), actual.failure());
        }
    }
}
