package io.shardjdbc.testkit;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

class ServersTest {
    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void faultsHaveTheEffectThatTestsRelyOn(Engine engine) throws SQLException {
        try (PrivateServer primary = PrivateServer.startPrimary(engine);
                PrivateServer replica = primary.startReplica();
                Fixture db = Fixture.builder(engine).on(primary).proxied().create()) {
            Sql.execute(db.node(0), "CREATE TABLE t (v VARCHAR(9))", "INSERT INTO t VALUES ('B')");
            replica.catchUpWith(primary);
            replica.pauseReplication();

            db.proxy(0).trapRequest("lost").cut();
            db.proxy(0).trapReply("('a')").cut();
            assertCut(db, "INSERT INTO t VALUES ('lost')");
            assertCut(db, "INSERT INTO t VALUES ('a')");
            primary.restart();

            try (Connection written = db.database(0).connect();
                    Connection copy =
                            new Database(replica.server(), db.database(0).name()).connect()) {
                assertThat(Sql.rows(written, "SELECT v FROM t ORDER BY v")).containsExactly("a", "B");
                assertThat(Sql.rows(copy, "SELECT v FROM t")).containsExactly("B");
                replica.resumeReplication();
                replica.catchUpWith(primary);
                assertThat(Sql.rows(copy, "SELECT v FROM t")).containsExactlyInAnyOrder("a", "B");
            }
        }
    }

    @OnEngines
    void closingDropsADatabaseThatIsStillInUse(Engine engine) throws SQLException {
        Database database = Server.shared(engine).createDatabase();
        Connection connection = database.connect();
        Sql.execute(connection, "CREATE TABLE t (v INT)");
        connection.setAutoCommit(false);
        Sql.execute(connection, "INSERT INTO t VALUES (1)");

        database.close();

        assertThatThrownBy(() -> Sql.rows(connection, "SELECT v FROM t")).isInstanceOf(SQLException.class);
    }

    private static void assertCut(Fixture db, String sql) throws SQLException {
        try (Connection proxied = DriverManager.getConnection(db.nodeUrl(0), Server.USER, Server.PASSWORD)) {
            assertThat(Answer.of(proxied, sql).toString()).startsWith("error 08");
        }
    }
}
