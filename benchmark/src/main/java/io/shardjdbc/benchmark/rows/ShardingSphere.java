package io.shardjdbc.benchmark.rows;

import io.shardjdbc.benchmark.harness.IsolatedDriver;
import io.shardjdbc.benchmark.harness.Sharding;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** ShardingSphere-JDBC with its default settings, in a class loader of its own, over a fixture's physical tables. */
public final class ShardingSphere {
    private static final Path CLASS_PATH = Path.of("benchmark/shardingsphere/target/classpath");

    private final String url;
    private final IsolatedDriver driver;

    /** Shard {@code i} is on the node at {@code i} modulo their number. */
    public ShardingSphere(Fixture db, List<String> nodeUrls, int poolSize, Sharding sharding) throws Exception {
        String yaml = dataSources(db, nodeUrls, poolSize) + rules(nodeUrls.size(), sharding);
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

    private static String rules(int nodes, Sharding sharding) {
        int shards = sharding.shards();
        StringBuilder yaml = new StringBuilder("rules:\n- !SHARDING\n  tables:\n");
        StringBuilder algorithms = new StringBuilder("  shardingAlgorithms:\n");
        sharding.keys().forEach((table, key) -> {
            String places = IntStream.range(0, shards)
                    .mapToObj(shard -> "db" + shard % nodes + "." + table + "_" + shard)
                    .collect(Collectors.joining(","));
            yaml.append("""
                        %1$s:
                          actualDataNodes: %2$s
                          databaseStrategy: {standard: {shardingColumn: %3$s, shardingAlgorithmName: %1$s_node}}
                          tableStrategy: {standard: {shardingColumn: %3$s, shardingAlgorithmName: %1$s}}
                    """.formatted(table, places, key));
            if (sharding.numbered().contains(table)) {
                yaml.append("      keyGenerateStrategy: {column: id, keyGeneratorName: ids}\n");
            }
            algorithms
                    .append(algorithm(table + "_node", "db", key, nodes))
                    .append(algorithm(table, table + "_", key, shards));
        });
        yaml.append("  bindingTables: ")
                .append(sharding.joined().stream()
                        .map(tables -> "'" + tables + "'")
                        .toList())
                .append('\n');
        // Without the offset, the ids of a quiet table all fall into the first two shards.
        yaml.append(
                "  keyGenerators: {ids: {type: SNOWFLAKE, props: {max-vibration-offset: %d}}}\n".formatted(shards - 1));
        yaml.append(algorithms);
        if (!sharding.broadcast().isEmpty()) {
            yaml.append("- !BROADCAST\n  tables: ").append(sharding.broadcast()).append('\n');
        }
        return yaml.toString();
    }

    private static String algorithm(String name, String prefix, String key, int count) {
        return "    %s: {type: INLINE, props: {algorithm-expression: '%s${%s %% %d}'}}\n"
                .formatted(name, prefix, key, count);
    }
}
