package io.shardjdbc.benchmark.server;

import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Ports;
import io.shardjdbc.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** ShardingSphere-Proxy with its default settings and a heap of 2 GB, over the shards of sysbench's table on two nodes. */
final class ProxyJvm implements AutoCloseable {
    static final String NAME = "ShardingSphere-Proxy 5.1.0";

    private static final Path CLASS_PATH = Path.of("benchmark/shardingsphere-proxy/target/classpath");

    private static final String USERS = """
            rules:
            - !AUTHORITY
              users: ['%s@%%:%1$s']
              provider: {type: ALL_PRIVILEGES_PERMITTED}
            """.formatted(ServerJvm.USER);

    /** Without this it would log at the level DEBUG. */
    private static final String LOGGING = """
            <configuration>
              <appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder><pattern>%m%n</pattern></encoder></appender>
              <root level="INFO"><appender-ref ref="out"/></root>
            </configuration>
            """;

    final int port = Ports.free();
    private final ChildJvm jvm;

    ProxyJvm(Fixture db, int shards) throws IOException {
        Path folder = Files.createDirectories(db.config().resolveSibling("proxy"));
        Files.writeString(folder.resolve("server.yaml"), USERS);
        Files.writeString(folder.resolve("config-sysbench.yaml"), schema(db, shards));
        jvm = ChildJvm.java(List.of(
                "-Xmx2g",
                "-Dcom.atomikos.icatch.log_base_dir=" + folder,
                "-Dlogback.configurationFile=" + Files.writeString(folder.resolve("logback.xml"), LOGGING),
                "-cp",
                Files.readString(CLASS_PATH).strip(),
                "org.apache.shardingsphere.proxy.Bootstrap",
                String.valueOf(port),
                folder + "/"));
        jvm.awaitLine("ShardingSphere-Proxy Memory mode started");
    }

    private static String schema(Fixture db, int shards) {
        String places = IntStream.range(0, shards)
                .mapToObj(shard -> "db" + shard % 2 + ".sbtest1_" + shard)
                .collect(Collectors.joining(","));
        return """
                schemaName: %s
                dataSources: {db0: %s, db1: %s}
                rules:
                - !SHARDING
                  tables:
                    sbtest1:
                      actualDataNodes: %s
                      databaseStrategy: {standard: {shardingColumn: id, shardingAlgorithmName: node}}
                      tableStrategy: {standard: {shardingColumn: id, shardingAlgorithmName: shard}}
                  shardingAlgorithms:
                    node: {type: MOD, props: {sharding-count: '2'}}
                    shard: {type: MOD, props: {sharding-count: '%d'}}
                """.formatted(ServerJvm.DATABASE, source(db, 0), source(db, 1), places, shards);
    }

    private static String source(Fixture db, int node) {
        String url = db.nodeUrl(node).replace("jdbc:mariadb:", "jdbc:mysql:").replaceFirst("\\?.*", "");
        return "{url: '%s?useSSL=false', username: %s, password: %s}".formatted(url, Server.USER, Server.PASSWORD);
    }

    @Override
    public void close() {
        jvm.close();
    }
}
