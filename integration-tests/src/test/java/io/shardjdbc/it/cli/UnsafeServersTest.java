package io.shardjdbc.it.cli;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Account;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.PgBouncer;
import io.shardjdbc.testkit.Ports;
import io.shardjdbc.testkit.PrivateServer;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Set-ups on which the driver cannot keep its promises, as an application and as {@code shard check} meet them. */
class UnsafeServersTest {
    private static final String TABLES = "tables: {t: {key: id, rule: {type: mod, count: 2}}}";
    private static final String CREATE = "CREATE TABLE t (id INT PRIMARY KEY)";

    @ParameterizedTest
    @ValueSource(strings = {"server_round_robin = 0", "server_round_robin = 1"})
    void aPoolerInTransactionModeIsRefused(String order) throws Exception {
        try (Fixture db = Fixture.create(POSTGRESQL, 2, TABLES);
                PgBouncer pooler = new PgBouncer(db.database(0).server(), "pool_mode = transaction", order)) {
            Path config = through(pooler, db);

            assertBothRefuse(config, "transaction mode", "pool_mode = session");
        }
    }

    @Test
    void aPoolerInSessionModeServes() throws Exception {
        try (Fixture db = Fixture.create(POSTGRESQL, 2, TABLES);
                PgBouncer pooler = new PgBouncer(db.database(0).server(), "pool_mode = session")) {
            Path config = through(pooler, db);
            try (Connection pooled = DriverManager.getConnection(Fixture.url(config))) {
                Sql.execute(pooled, CREATE, "INSERT INTO t VALUES (1), (2)");
            }

            assertThat(Sql.column(db.sharded(), "SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
            assertThat(Cli.run("check", "--config", config.toString()).code()).isZero();
        }
    }

    @Test
    void aGaleraMemberIsRefused() throws SQLException {
        try (PrivateServer member = PrivateServer.start(
                        MARIADB,
                        "--wsrep-on=ON",
                        "--binlog-format=ROW",
                        "--wsrep-provider=/usr/lib/galera/libgalera_smm.so",
                        "--wsrep-cluster-address=gcomm://",
                        "--wsrep-node-address=" + Ports.HOST,
                        "--wsrep-provider-options=gcache.size=1M;gmcast.listen_addr=tcp://" + Ports.HOST + ":"
                                + Ports.free());
                Fixture db = Fixture.builder(MARIADB).on(member, member).create()) {
            assertBothRefuse(db.config(), "Galera", "ordinary replication");
        }
    }

    @OnEngines(MYSQL)
    void anAccountThatCannotRecoverIsRefusedCommitsOverTwoNodes(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(CREATE);
            Account account = db.createAccount();
            db.grantListedRights(account);
            db.database(0).administer("REVOKE XA_RECOVER_ADMIN ON *.* FROM " + account.name());
            try (Connection connection = account.connect()) {
                assertThatThrownBy(() -> Sql.execute(connection, "INSERT INTO t VALUES (1), (2)"))
                        .hasFieldOrPropertyWithValue("SQLState", "0AS00")
                        .hasMessageContaining("XA_RECOVER_ADMIN");
                Sql.execute(connection, "INSERT INTO t VALUES (3)");
                assertThat(Sql.column(connection, "SELECT id FROM t")).containsExactly("3");
            }
        }
    }

    @OnEngines(MYSQL)
    void aReplicaIsNotTakenForCurrentByTheGtidsOfEarlierTimes(Engine engine) throws SQLException {
        try (PrivateServer primary = PrivateServer.startPrimary(engine);
                PrivateServer replica = primary.startReplica();
                Fixture db = Fixture.builder(engine)
                        .on(primary)
                        .nodeOptions((index, node) ->
                                "replicas: [\"" + replica.server().url(node.name()) + "\"]")
                        .yaml("read-from: replicas\n" + TABLES)
                        .create()) {
            Sql.execute(db.sharded(), CREATE);
            replica.catchUpWith(primary);
            replica.server().administer("STOP REPLICA");
            primary.server()
                    .administer(
                            "SET GLOBAL gtid_mode = ON_PERMISSIVE",
                            "SET GLOBAL gtid_mode = OFF_PERMISSIVE",
                            "SET GLOBAL gtid_mode = OFF");

            Sql.execute(db.sharded(), "INSERT INTO t VALUES (1)");

            assertThat(Sql.column(db.sharded(), "SELECT id FROM t WHERE id = 1"))
                    .containsExactly("1");
            Cli check = Cli.run(db, "check");
            assertThat(check.code()).isOne();
            assertThat(check.out()).contains("gtid_mode = ON");
        }
    }

    private static Path through(PgBouncer pooler, Fixture db) throws IOException {
        Path config = db.writeConfig("pooled.yaml", TABLES);
        String port = ":" + db.database(0).server().port() + "/";
        return Files.writeString(config, Files.readString(config).replace(port, ":" + pooler.port() + "/"));
    }

    private static void assertBothRefuse(Path config, String... words) {
        assertThatThrownBy(
                        () -> DriverManager.getConnection(Fixture.url(config)).close())
                .hasFieldOrPropertyWithValue("SQLState", "0AS00")
                .hasMessageContainingAll(words);
        Cli check = Cli.run("check", "--config", config.toString());
        assertThat(check.code()).isOne();
        assertThat(check.out() + check.err()).contains(words);
    }
}
