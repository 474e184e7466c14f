package io.shardjdbc.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shardjdbc.ShardDriver;
import io.shardjdbc.integration.ShardMetrics;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class MonitoringTest {
    private static final String TABLES = "tables: {watched: {key: id, rule: {type: mod, count: 2}}}";
    private static final String CREATE = "CREATE TABLE watched (id INT PRIMARY KEY, name VARCHAR(20))";

    @Test
    void scatterQueriesStandOutInJmxAndMicrometer() throws Exception {
        MBeanServer jmx = ManagementFactory.getPlatformMBeanServer();
        ObjectName merges = new ObjectName("io.shardjdbc:type=Table,table=watched,plan=merge,*");
        MeterRegistry registry = new SimpleMeterRegistry();
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, TABLES);
                ShardMetrics metrics = new ShardMetrics()) {
            Sql.execute(db.sharded(), CREATE, "SELECT name FROM watched WHERE id = 1");
            metrics.bindTo(registry);
            Sql.execute(db.sharded(), "SELECT name FROM watched WHERE id = 2", "SELECT id FROM watched ORDER BY id");
            assertThatThrownBy(() -> Sql.execute(db.sharded(), "SELECT 1 / 0 FROM watched WHERE id = 1"))
                    .isInstanceOf(SQLException.class);

            Set<ObjectName> found = jmx.queryNames(merges, null);
            assertThat(found).hasSize(1);
            ObjectName bean = found.iterator().next();
            assertThat(jmx.getAttribute(bean, "Count")).isEqualTo(1L);
            assertThat((Double) jmx.getAttribute(bean, "TotalMillis")).isPositive();
            FunctionTimer direct = registry.get("shard.table")
                    .tags("table", "watched", "plan", "direct")
                    .functionTimer();
            assertThat(direct.count()).isEqualTo(3);
            assertThat(registry.get("shard.table.failures")
                            .tags("table", "watched", "plan", "direct")
                            .functionCounter()
                            .count())
                    .isEqualTo(1);
            assertThat(registry.get("shard.node")
                            .tags("cluster", bean.getKeyProperty("cluster"), "node", "db1")
                            .functionTimer()
                            .count())
                    .isGreaterThanOrEqualTo(3);

            db.sharded().close();
            ShardDriver.shutdown(db.url());
            assertThat(jmx.queryNames(merges, null)).isEmpty();
            assertThat(registry.find("shard.table").tag("table", "watched").meters())
                    .isEmpty();
        }
    }

    @Test
    void routesAndSlowStatementsAreLoggedWithoutValues() throws Exception {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, TABLES + "\nlog: {slow: 200ms}")) {
            Sql.execute(db.sharded(), CREATE);
            List<String> options = List.of(
                    "-Dorg.slf4j.simpleLogger.log.io.shardjdbc.route=trace",
                    "-Dorg.slf4j.simpleLogger.log.io.shardjdbc.slow=warn",
                    "-Dorg.slf4j.simpleLogger.showLogName=true");
            try (ChildJvm application = ChildJvm.start(options, Application.class, db.url())) {
                assertThat(application.awaitSuccess())
                        .containsPattern("io.shardjdbc.route - db1 took \\d+ ms: INSERT INTO \"?watched_1")
                        .containsPattern(
                                "WARN io.shardjdbc.slow - direct on \\[watched] took \\d+ ms: SELECT pg_sleep\\(\\?\\)")
                        .containsPattern(
                                "slow - direct .* -- rows moved: 0; db1: \\d{3,} ms, 1 sent, 0 rows read, 0 written")
                        .containsPattern(
                                "slow - merge .* -- rows moved: 3; db0: \\d+ ms, \\d sent, 1 rows read, 0 written;"
                                        + " db1: \\d{3,} ms, \\d sent, 2 rows read")
                        .containsPattern("slow - gather .* -- rows moved: [1-9]")
                        .doesNotContain("private", "4711");
            }
        }
    }

    static final class Application {
        public static void main(String[] arguments) throws SQLException {
            try (Connection connection = DriverManager.getConnection(arguments[0])) {
                Sql.update(connection, "INSERT INTO watched VALUES (?, ?)", 4711, "private parameter");
                Sql.execute(
                        connection,
                        "SELECT pg_sleep(0.3) /* private comment */ FROM watched WHERE id = 4711 AND name <> 'private literal'");
                Sql.execute(connection, "INSERT INTO watched VALUES (1, 'a'), (2, 'a')");
                Sql.rows(connection, "SELECT id, LENGTH(CAST(pg_sleep(0.11) AS text)) FROM watched ORDER BY id");
                Sql.rows(connection, "SELECT pg_sleep(0.21) FROM watched a JOIN watched b ON a.id = b.id + 1");
            }
        }

        private Application() {}
    }
}
