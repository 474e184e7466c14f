package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.PrivateServer;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.TestedEngines;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Savepoint;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Nodes that are down, accounts that may do little, and what a node is sent. */
class NodesTest {
    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void aNodeThatIsDownStopsOnlyWhatNeedsIt(Engine engine) throws SQLException {
        // With this patience a borrower that merely waited for its pool would outlast the test.
        try (Fixture db = Bank.open(Bank.proxied(engine).nodeOptions("pool: {connectionTimeout: 3600000}"))) {
            Connection connection = db.sharded();
            for (int down = 1; down >= 0; down--) {
                int account = down;
                db.proxy(down).down();
                for (int i = 0; i < 3; i++) {
                    assertThatThrownBy(() -> Bank.balance(connection, account))
                            .isInstanceOf(SQLTransientConnectionException.class)
                            .hasMessageContaining("node db" + down);
                    assertThat(Bank.add(connection, 1 - down, 1)).isEqualTo(1);
                }
                assertThat(connection.isValid(5)).isTrue();
                db.proxy(down).up();
                assertThat(Bank.add(connection, down, 1)).isEqualTo(1);
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aProcessStartsWhileANodeIsDown(Engine engine) throws SQLException {
        try (Fixture db = Bank.open(Bank.proxied(engine))) {
            db.proxy(1).down();
            String url = Fixture.url(db.writeConfig("other.yaml", Bank.TABLES + "limits: {staged-rows: 5}"));
            try (Connection connection = DriverManager.getConnection(url)) {
                assertThat(Bank.balance(connection, 0)).isEqualTo(100);
                assertThatThrownBy(() -> Bank.balance(connection, 1)).hasMessageContaining("node db1");
            }
        }
    }

    @Test
    void anAccountThatMayOnlyReadWorksAndAWrongPasswordIsNamed() throws InterruptedException {
        Concurrently.each(Bank.SERVERS, engine -> {
            try (PrivateServer server = PrivateServer.start(engine);
                    Fixture db = Bank.open(Bank.builder(engine)
                            .on(server, server)
                            .urlOptions(engine.isMySql() ? "?allowPublicKeyRetrieval=true" : ""))) {
                server.server().createLogin("reader");
                server.server()
                        .administer(
                                engine.isMySqlFamily()
                                        ? "GRANT SELECT ON *.* TO reader"
                                        : "GRANT pg_read_all_data TO reader");
                String login = ", user: " + Server.USER + ", password: " + Server.PASSWORD;
                Path config = db.config().resolveSibling("reader.yaml");
                Files.writeString(config, Files.readString(db.config()).replace(login, ""));

                try (Connection reader = DriverManager.getConnection(Fixture.url(config), "reader", Server.PASSWORD)) {
                    reader.setAutoCommit(false);
                    assertThat(Sql.number(reader, "SELECT SUM(balance) FROM account"))
                            .isEqualTo(4000);
                    reader.commit();
                    assertThatThrownBy(() -> Bank.add(reader, 1, 1)).hasMessageContaining("denied");
                }
                assertThatThrownBy(() -> DriverManager.getConnection(Fixture.url(config), "reader", "hunter2"))
                        .hasMessageContaining("node db0")
                        .hasMessageNotContaining("hunter2")
                        .matches(e -> ((SQLException) e).getSQLState().startsWith("28"));
            }
        });
    }

    static Stream<Arguments> driverOptions() {
        String connectorJ = "?useServerPrepStmts=true&useLocalSessionState=true&rewriteBatchedStatements=true";
        return Stream.of(
                        Arguments.of(Engine.H2, ";DATABASE_TO_UPPER=FALSE"),
                        Arguments.of(Engine.H2, ";MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE"),
                        Arguments.of(Engine.H2, ";MODE=MySQL"),
                        Arguments.of(
                                Engine.MARIADB, "?useServerPrepStmts=true&autocommit=false&allowMultiQueries=true"),
                        Arguments.of(Engine.MARIADB_CONNECTOR_J, connectorJ),
                        Arguments.of(Engine.MYSQL, connectorJ),
                        Arguments.of(Engine.POSTGRESQL, "?preferQueryMode=simple"),
                        Arguments.of(Engine.POSTGRESQL, "?autosave=always&readOnlyMode=always"))
                .filter(TestedEngines::includes);
    }

    @ParameterizedTest
    @MethodSource("driverOptions")
    void theOptionsOfANodesDriverDoNotUpsetACommit(Engine engine, String options) throws SQLException {
        try (Fixture db = Bank.open(Bank.builder(engine).urlOptions(options))) {
            Connection connection = db.sharded();
            Sql.execute(connection, engine == Engine.POSTGRESQL ? "SET app.a = 1" : "SET @a = 1");
            for (int from = 0; from < 2; from++) {
                Bank.move(connection, from, 1 - from, 10 + from);
                Savepoint savepoint = connection.setSavepoint();
                assertThatThrownBy(() -> Sql.execute(connection, "INSERT INTO account VALUES (50, 0), (1, 0)"))
                        .isInstanceOf(SQLException.class);
                connection.rollback(savepoint);
                connection.commit();
            }

            assertThat(Sql.rows(connection, "SELECT id, balance FROM account WHERE balance <> 100 ORDER BY id"))
                    .containsExactly("0|101", "1|99");
        }
    }

    private interface Work {
        void on(Connection connection, String table) throws SQLException;
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void workOnOneNodeCostsNoRoundTripMoreThanByHand(Engine engine) throws SQLException {
        try (Fixture db = Bank.open(Bank.proxied(engine));
                Connection byHand = DriverManager.getConnection(db.nodeUrl(1), Server.USER, Server.PASSWORD)) {
            assertNoDearer(
                    db,
                    byHand,
                    (connection, table) -> Sql.rows(connection, "SELECT balance FROM " + table + " WHERE id = ?", 1));
            byHand.setAutoCommit(false);
            db.sharded().setAutoCommit(false);
            assertNoDearer(db, byHand, (connection, table) -> {
                Sql.update(connection, "UPDATE " + table + " SET balance = balance - 1 WHERE id = ?", 1);
                Sql.update(connection, "UPDATE " + table + " SET balance = balance + 1 WHERE id = ?", 3);
                connection.commit();
            });
        }
    }

    private static void assertNoDearer(Fixture db, Connection byHand, Work work) {
        // Background recovery uses the same proxy, so one undisturbed run is looked for.
        Await.until(
                "the driver sends no more requests",
                () -> requests(db, db.sharded(), "account", work) <= fewest(db, byHand, work));
    }

    private static long fewest(Fixture db, Connection byHand, Work work) throws SQLException {
        long fewest = Long.MAX_VALUE;
        for (int i = 0; i < 5; i++) {
            fewest = Math.min(fewest, requests(db, byHand, "account_1", work));
        }
        return fewest;
    }

    private static long requests(Fixture db, Connection connection, String table, Work work) throws SQLException {
        long before = db.proxy(1).requests();
        for (int i = 0; i < 5; i++) {
            work.on(connection, table);
        }
        return db.proxy(1).requests() - before;
    }
}
