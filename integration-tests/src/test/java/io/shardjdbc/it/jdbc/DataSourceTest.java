package io.shardjdbc.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.ShardDataSource;
import io.shardjdbc.ShardDataSourceFactory;
import io.shardjdbc.config.ClusterBuilder;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

class DataSourceTest {
    private static final String TABLES = "tables: {t: {key: id, rule: {type: mod, count: 2}}}";
    private static final String[] FILL = {"CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)"};
    private static final String OTHER_BACKENDS =
            "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()";

    @Test
    void yamlTextTakesItsCredentialsFromTheBeanAndSurvivesJndi() throws Exception {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, TABLES);
                ShardDataSource original = new ShardDataSource()) {
            original.setConfig(
                    "nodes: {db0: {url: '%s'}, db1: {url: '%s'}}%n%s".formatted(db.nodeUrl(0), db.nodeUrl(1), TABLES));
            original.setUser(Server.USER);
            original.setPassword(Server.PASSWORD);
            ShardDataSource source = (ShardDataSource)
                    new ShardDataSourceFactory().getObjectInstance(original.getReference(), null, null, null);
            try (source;
                    Connection connection = source.getConnection()) {
                Sql.execute(connection, FILL);
                assertThatThrownBy(() -> source.getConnection("nobody", "hunter2"))
                        .isInstanceOf(SQLException.class)
                        .hasMessageNotContaining("hunter2");
            }
            assertThat(Sql.column(db.node(1), "SELECT id FROM t_1")).containsExactly("1");
            assertThatThrownBy(source::getConnection).hasMessageContaining("closed");
            Await.until("the pools have closed", () -> Sql.number(db.node(1), OTHER_BACKENDS) == 0);
        }
    }

    @Test
    void runsOverTheApplicationsOwnDataSources() throws Exception {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, TABLES);
                ShardDataSource source = new ShardDataSource(new ClusterBuilder()
                        .node("db0", plain(db.nodeUrl(0)))
                        .node("db1", plain(db.nodeUrl(1)))
                        .sharded("t", "id", Map.of("type", "mod", "count", 2))
                        .build());
                Connection connection = source.getConnection()) {
            Sql.execute(connection, FILL);
            assertThat(Sql.column(db.sharded(), "SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
        }
    }

    private static DataSource plain(String url) {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(url);
        source.setUser(Server.USER);
        source.setPassword(Server.PASSWORD);
        return source;
    }

    @Test
    void aDataSourceWithNoConfigurationOrAnotherDriversUrlSaysSo() {
        try (ShardDataSource source = new ShardDataSource()) {
            assertThatThrownBy(source::getConnection).hasFieldOrPropertyWithValue("SQLState", "F0000");
            source.setUrl("jdbc:mariadb://db/shop?password=hunter2");
            assertThatThrownBy(source::getConnection)
                    .hasMessageContaining("jdbc:shard:")
                    .hasMessageNotContaining("hunter2");
        }
    }

    @Test
    void connectionsShareAClusterUntilItsMapFileChanges() throws Exception {
        try (Fixture db = Fixture.builder(Engine.H2)
                        .file("ranges.txt", "0-9=0\n10-19=1\n")
                        .yaml("tables: {t: {key: id, rule: {type: range, file: ranges.txt}}}")
                        .create();
                Connection second = db.connect()) {
            Sql.execute(db.sharded(), FILL);
            assertThat(second.unwrap(Cluster.class)).isSameAs(db.sharded().unwrap(Cluster.class));
            db.assertFails("23514", "INSERT INTO t VALUES (25)");

            Files.writeString(db.config().resolveSibling("ranges.txt"), "0-9=0\n10-19=1\n20-29=1\n");
            try (Connection later = db.connect()) {
                assertThat(Sql.update(later, "INSERT INTO t VALUES (25)")).isEqualTo(1);
            }
        }
    }

    @Test
    void poolsCloseByThemselvesAfterTheLastConnection() throws Exception {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, TABLES)) {
            try (Connection connection = DriverManager.getConnection(db.url())) {
                Sql.execute(connection, FILL);
                assertThat(Sql.number(db.node(1), OTHER_BACKENDS)).isPositive();
            }
            Await.until("the pools have closed", () -> Sql.number(db.node(1), OTHER_BACKENDS) == 0);
            assertThat(Sql.number(db.sharded(), "SELECT COUNT(*) FROM t")).isEqualTo(2);
        }
    }

    @Test
    void abortEndsAStatementThatWaitsAndUndoesItsTransaction() throws Exception {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, TABLES);
                Connection blocked = db.connect()) {
            Sql.execute(db.sharded(), FILL);
            for (Connection connection : List.of(db.sharded(), blocked)) {
                connection.setAutoCommit(false);
            }
            Sql.execute(db.sharded(), "DELETE FROM t WHERE id = 1");
            Sql.execute(blocked, "DELETE FROM t WHERE id = 2");
            CompletableFuture<Void> waiting = CompletableFuture.runAsync(
                    () -> assertThatThrownBy(() -> Sql.execute(blocked, "DELETE FROM t WHERE id = 1"))
                            .isInstanceOf(SQLException.class));
            Await.until(
                    "it waits", () -> Sql.number(db.node(1), OTHER_BACKENDS + " AND wait_event_type = 'Lock'") == 1);
            blocked.abort(Runnable::run);
            waiting.get();
            assertThat(blocked.isClosed()).isTrue();
            assertThat(Sql.column(db.sharded(), "SELECT id FROM t WHERE id = 2 FOR UPDATE"))
                    .containsExactly("2");
        }
    }
}
