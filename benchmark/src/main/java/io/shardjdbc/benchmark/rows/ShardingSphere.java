package io.shardjdbc.benchmark.rows;

import io.shardjdbc.benchmark.harness.IsolatedDriver;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** ShardingSphere-JDBC with its default settings, in a class loader of its own, over a fixture's physical tables. */
public final class ShardingSphere {
    private static final Path CLASS_PATH = Path.of("benchmark/shardingsphere/target/classpath");

    private final String url;
    private final IsolatedDriver driver;

    /** The tables are split by {@code id}, and their shards alternate between two nodes. */
    ShardingSphere(Fixture db, int shards, int poolSize, List<String> tables) throws Exception {
        this(
                db,
                List.of(db.nodeUrl(0), db.nodeUrl(1)),
                shards,
                poolSize,
                tables.stream().collect(Collectors.toMap(table -> table, table -> "id")),
                List.of());
    }

    /**
     * @param keys each table's shard key, of which the remainder is the shard
     * @param bound lists of tables that are joined on their shard keys, each with commas between its names
     */
    public ShardingSphere(
            Fixture db, List<String> nodeUrls, int shards, int poolSize, Map<String, String> keys, List<String> bound)
            throws Exception {
        String yaml = dataSources(db, nodeUrls, poolSize) + rules(nodeUrls.size(), shards, keys, bound);
        Path config = db.config().resolveSibling("shardingsphere.yaml");
        url = "jdbc:shardingsphere:absolutepath:" + Files.writeString(config, yaml);
        driver = new IsolatedDriver(classPath(), "org.apache.shardingsphere.driver.ShardingSphereDriver");
    }

    static String classPath() throws IOException {
        return Files.readString(CLASS_PATH).strip();
    }

    String url() {
        return url;
    }

    public Connection connect() throws Exception {
        return driver.connect(url);
    }

    /** It finds its own parts through the thread's class loader, while it runs too. */
    public Work work(Work work) {
        return number -> driver.inLoader(() -> work.run(number));
    }

    private static String dataSources(Fixture db, List<String> nodeUrls, int poolSize) {
        String driverClass = db.engine().isMySqlFamily() ? "org.mariadb.jdbc.Driver" : "org.postgresql.Driver";
        StringBuilder yaml = new StringBuilder("dataSources:\n");
        for (int node = 0; node < nodeUrls.size(); node++) {
            yaml.append("""
                      db%d:
                        dataSourceClassName: com.zaxxer.hikari.HikariDataSource
                        driverClassName: %s
                        jdbcUrl: %s
                        username: %s
                        password: %s
                        maxPoolSize: %d
                    """.formatted(node, driverClass, nodeUrls.get(node), Server.USER, Server.PASSWORD, poolSize));
        }
        return yaml.toString();
    }

    private static String rules(int nodes, int shards, Map<String, String> keys, List<String> bound) {
        StringBuilder yaml = new StringBuilder("rules:\n- !SHARDING\n  tables:\n");
        StringBuilder algorithms = new StringBuilder("  shardingAlgorithms:\n");
        keys.forEach((table, key) -> {
            String places = IntStream.range(0, shards)
                    .mapToObj(shard -> "db" + shard % nodes + "." + table + "_" + shard)
                    .collect(Collectors.joining(","));
            yaml.append("""
                        %1$s:
                          actualDataNodes: %2$s
                          databaseStrategy: {standard: {shardingColumn: %3$s, shardingAlgorithmName: %1$s_node}}
                          tableStrategy: {standard: {shardingColumn: %3$s, shardingAlgorithmName: %1$s}}
                    """.formatted(table, places, key));
            algorithms
                    .append(algorithm(table + "_node", "db", key, nodes))
                    .append(algorithm(table, table + "_", key, shards));
        });
        yaml.append("  bindingTables: ")
                .append(bound.stream().map(tables -> "'" + tables + "'").toList())
                .append('\n');
        return yaml.append(algorithms).toString();
    }

    private static String algorithm(String name, String prefix, String key, int count) {
        return "    %s: {type: INLINE, props: {algorithm-expression: '%s${%s %% %d}'}}\n"
                .formatted(name, prefix, key, count);
    }
}
