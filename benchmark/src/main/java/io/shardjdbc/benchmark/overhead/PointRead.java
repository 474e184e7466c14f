package io.shardjdbc.benchmark.overhead;

import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.TemporaryFolder;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Prepare, bind, read one row and close: on the idle node itself, and through the driver. */
@State(Scope.Thread)
public class PointRead {
    private static final String QUERY = IdleDriver.QUERY_START + "accounts WHERE id = ?";
    private static final String URL = createCluster();

    private final Connection node = connect(IdleDriver.SCHEME + "db0");
    private final Connection sharded = connect(URL);
    private long id;

    @Benchmark
    public long node() throws SQLException {
        return read(node);
    }

    @Benchmark
    public long driver() throws SQLException {
        return read(sharded);
    }

    private long read(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(QUERY)) {
            statement.setLong(1, id++);
            try (ResultSet row = statement.executeQuery()) {
                return Jdbc.expect(IdleDriver.BALANCE, row.next() ? row.getLong(1) : 0);
            }
        }
    }

    private static String createCluster() {
        TemporaryFolder folder = TemporaryFolder.create("overhead");
        Runtime.getRuntime().addShutdownHook(new Thread(folder::close));
        String url = "jdbc:shard:" + folder.write("shard.yaml", """
                nodes:
                  db0: {url: "jdbc:idle:db0;DB_CLOSE_DELAY=-1"}
                  db1: {url: "jdbc:idle:db1;DB_CLOSE_DELAY=-1"}
                tables:
                  accounts: {key: id, rule: {type: mod, count: 16}}
                """);
        try {
            DriverManager.registerDriver(new IdleDriver());
            try (Connection connection = connect(url)) {
                Sql.execute(connection, "CREATE TABLE accounts (id BIGINT PRIMARY KEY, balance BIGINT)");
            }
            return url;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Connection connect(String url) {
        try {
            return DriverManager.getConnection(url);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
