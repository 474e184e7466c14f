package io.shardjdbc.benchmark.rows;

import io.shardjdbc.benchmark.harness.IsolatedDriver;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;

/** ShardingSphere-JDBC with its default settings, in a class loader of its own, over a fixture's physical tables. */
final class ShardingSphere {
    private static final Path CLASS_PATH = Path.of("benchmark/shardingsphere/target/classpath");

    private final String url;
    private final IsolatedDriver driver;

    /** The tables are split by {@code id}, and their shards alternate between two nodes. */
    ShardingSphere(Fixture db, int shards, int poolSize, List<String> tables) throws Exception {
        Path config = db.config().resolveSibling("shardingsphere.yaml");
        url = "jdbc:shardingsphere:absolutepath:" + Files.writeString(config, yaml(db, shards, poolSize, tables));
        driver = new IsolatedDriver(classPath(), "org.apache.shardingsphere.driver.ShardingSphereDriver");
    }

    static String classPath() throws IOException {
        return Files.readString(CLASS_PATH).strip();
    }

    String url() {
        return url;
    }

    Connection connect() throws Exception {
        return driver.connect(url);
    }

    /** It finds its own parts through the thread's class loader, while it runs too. */
    Work work(Work work) {
        return number -> driver.inLoader(() -> work.run(number));
    }

    private static String yaml(Fixture db, int shards, int poolSize, List<String> tables) {
        String driverClass = db.engine().isMySqlFamily() ? "org.mariadb.jdbc.Driver" : "org.postgresql.Driver";
        StringBuilder yaml = new StringBuilder("dataSources:\n");
        for (int node = 0; node < 2; node++) {
            yaml.append("""
                      db%d:
                        dataSourceClassName: com.zaxxer.hikari.HikariDataSource
                        driverClassName: %s
                        jdbcUrl: %s
                        username: %s
                        password: %s
                        maxPoolSize: %d
                    """.formatted(node, driverClass, db.nodeUrl(node), Server.USER, Server.PASSWORD, poolSize));
        }
        yaml.append("rules:\n- !SHARDING\n  tables:\n");
        for (String table : tables) {
            List<String> places = new ArrayList<>();
            for (int shard = 0; shard < shards; shard++) {
                places.add("db" + shard % 2 + "." + table + "_" + shard);
            }
            yaml.append("""
                        %s:
                          actualDataNodes: %s
                          databaseStrategy: {standard: {shardingColumn: id, shardingAlgorithmName: node}}
                          tableStrategy: {standard: {shardingColumn: id, shardingAlgorithmName: %s}}
                    """.formatted(table, String.join(",", places), table));
        }
        yaml.append("  shardingAlgorithms:\n").append(algorithm("node", "db", 2));
        tables.forEach(table -> yaml.append(algorithm(table, table + "_", shards)));
        return yaml.toString();
    }

    private static String algorithm(String name, String prefix, int count) {
        return "    %s: {type: INLINE, props: {algorithm-expression: '%s${id %% %d}'}}\n"
                .formatted(name, prefix, count);
    }
}
