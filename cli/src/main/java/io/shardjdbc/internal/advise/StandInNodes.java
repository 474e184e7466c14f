package io.shardjdbc.internal.advise;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.Naming;
import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.config.Users;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.bulk.BulkDialect;
import io.shardjdbc.internal.dialect.bulk.SurveyDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.tool.ClusterLogin;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The plain database in the place of every node. Its tables stand for all of their shards, so the driver can plan any
 * layout over it and ask it for types. The server lets none of these connections write.
 */
final class StandInNodes implements AutoCloseable {
    private final Connection connection;
    private final List<NodeConfig> nodeConfigs;
    private final Nodes nodes;

    private StandInNodes(Connection connection, String url, ClusterLogin login, Configuration config)
            throws SQLException {
        this.connection = connection;
        Dialect dialect = Dialect.of(connection.getMetaData());
        if (Objects.requireNonNullElse(connection.getCatalog(), "").isEmpty()) {
            throw Errors.configuration("That URL names a server but no database.");
        }
        String readOnly = new SurveyDialect(dialect).forbidWrites();
        new BulkDialect(dialect).prepare(connection);
        Queries.execute(connection, readOnly);
        Map<String, String> pool = Map.of("connectionInitSql", readOnly);
        this.nodeConfigs = Each.map(
                config.nodes(),
                node -> new NodeConfig(node.name(), url, null, null, List.of(), List.of(), pool, null, null, null));
        this.nodes = Nodes.open(adapted(config, Map.of()), login.user(), login.password());
    }

    static StandInNodes open(String url, ClusterLogin cluster, Configuration config) throws SQLException {
        ClusterLogin login = PlainDatabase.login(url, cluster, config);
        Connection connection = DriverManager.getConnection(url, login.user(), login.password());
        try {
            return new StandInNodes(connection, url, login, config);
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** The database, as seen under a configuration with these tables. */
    PlainDatabase under(Configuration config, Map<String, TableConfig> tables) throws SQLException {
        return new PlainDatabase(connection, nodes.dialect(), new Layout(adapted(config, tables), nodes));
    }

    /** Nothing that names another server is kept. */
    private Configuration adapted(Configuration config, Map<String, TableConfig> tables) {
        Naming naming = config.naming();
        return new Configuration(
                nodeConfigs,
                config.defaultNode(),
                false,
                config.atomicCommit(),
                config.atomicSnapshot(),
                config.stagedRows(),
                config.onceKept(),
                config.slowStatement(),
                tables,
                null,
                List.of(),
                new Naming(naming.database(), naming.anyCase(), naming.listedOnly(), true),
                Users.NONE,
                config.sequences());
    }

    @Override
    public void close() throws SQLException {
        nodes.close();
        connection.close();
    }
}
