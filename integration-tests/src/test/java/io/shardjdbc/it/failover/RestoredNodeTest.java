package io.shardjdbc.it.failover;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.it.cli.Cli;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Programs;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.TemporaryFolder;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** One node is put back from its database's own dump. */
class RestoredNodeTest {
    @OnEngines({Engine.MARIADB, Engine.POSTGRESQL})
    void onlyADumpThatLacksCommitsStopsTables(Engine engine) throws Exception {
        try (Database db0 = Server.shared(engine).createDatabase();
                Database db1 = Server.shared(engine).createDatabase();
                TemporaryFolder folder = TemporaryFolder.create("dump");
                Bank bank = new Bank(engine, Bank.url(db0.url()), Bank.url(db1.url()))) {
            Bank.transfer(bank.first());
            bank.endProcesses();
            File dump = folder.path().resolve("db0.sql").toFile();
            run(engine.isMariaDb() ? client("mariadb-dump", db0) : client("pg_dump", db0, "--clean"), null, dump);

            restore(db0, dump);
            Connection app = bank.startProcess();
            Bank.transfer(app);
            Sql.execute(app, "UPDATE account SET balance = 90 + 20 * id");
            bank.endProcesses();
            run(engine.isMariaDb() ? client("mariadb-dump", db0) : client("pg_dump", db0, "--clean"), null, dump);

            // No sum tells of these, since they write rows on one node. The second has its entry on the other.
            app = bank.startProcess();
            Bank.pay(app, 1);
            long lastId = Bank.pay(app, 1);
            bank.endProcesses();
            restore(db0, dump);
            assertThat(bank.command(1, "status")).contains("payment is stopped");
            app = bank.startProcess();
            Bank.assertStopped(app, "INSERT INTO payment (account) VALUES (0)", "db0");

            db1.administer("INSERT INTO account_1 VALUES (3, 0, 'a')");
            assertThat(bank.command(1, "repair")).contains("email = a", "Still stopped: account.");
            assertThat(Bank.pay(app, 0)).isGreaterThan(lastId);
            Bank.assertStopped(app, "SELECT * FROM account WHERE id = 1", "db0");

            db1.administer("DELETE FROM account_1 WHERE id = 3");
            assertThat(bank.command(0, "repair")).contains("Back in service: account.");
            assertThat(Sql.number(app, "SELECT SUM(balance) FROM account")).isEqualTo(200);
            assertThat(bank.command(0, "repair")).contains("No node shows lost commits");
            assertThat(bank.command(1, "repair", "--node", "db9")).contains("no node db9");
        }
    }

    @OnEngines(Engine.MARIADB)
    void repairRaisesMyCatSequencesAndTheCountersOfWholeTables(Engine engine) throws SQLException {
        String yaml = """
                sequences: {OURS: {after: 0}, STORED: {node: db1}}
                tables:
                  ours: {key: id, rule: {type: mod, count: 2}, auto-id: {column: id, sequence: OURS}}
                  stored: {key: id, rule: {type: mod, count: 2}, auto-id: {column: id, sequence: STORED}}
                  whole: {node: db1}
                """;
        List<String> tables = List.of("ours", "stored", "whole");
        try (Fixture db = Fixture.create(engine, 2, yaml)) {
            Sql.execute(
                    db.node(1),
                    "CREATE SEQUENCE blocks INCREMENT BY 100",
                    "CREATE FUNCTION mycat_seq_nextval(name TEXT) RETURNS TEXT DETERMINISTIC RETURN CONCAT(NEXTVAL(blocks), ',100')");
            for (String table : tables) {
                Sql.execute(
                        db.sharded(),
                        "CREATE TABLE " + table + " (id INT AUTO_INCREMENT PRIMARY KEY, v INT)",
                        "INSERT INTO " + table + " VALUES (500, 0)");
            }
            assertThat(Cli.run(db, "repair", "--node", "db1").out()).contains("Back in service: ours, stored, whole.");
            for (String table : tables) {
                Sql.execute(db.sharded(), "INSERT INTO " + table + " (v) VALUES (1)");
                assertThat(Sql.number(db.sharded(), "SELECT id FROM " + table + " WHERE v = 1"))
                        .as(table)
                        .isGreaterThan(1500);
            }
        }
    }

    private static void restore(Database node, File dump) throws Exception {
        if (node.server().engine().isMariaDb()) {
            // A table's time of creation is in whole seconds.
            try (Connection connection = node.connect()) {
                String sql =
                        "SELECT NOW() > CREATE_TIME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'shard_catalog'";
                Await.until("the next second", () -> Sql.number(connection, sql) == 1);
            }
        }
        run(
                node.server().engine().isMariaDb()
                        ? client("mariadb", node)
                        : client("psql", node, "-vON_ERROR_STOP=1"),
                dump,
                null);
    }

    private static ProcessBuilder client(String program, Database node, String... options) {
        List<String> command = new ArrayList<>(List.of(Programs.find(program)));
        int port = node.server().port();
        command.addAll(
                node.server().engine().isMariaDb()
                        ? List.of("--no-defaults", "-h127.0.0.1", "-P" + port, "-uadmin", "-padmin", node.name())
                        : List.of("--dbname=postgresql://admin:admin@127.0.0.1:" + port + "/" + node.name()));
        command.addAll(List.of(options));
        return new ProcessBuilder(command);
    }

    private static void run(ProcessBuilder client, File input, File output) throws Exception {
        Process process = client.redirectInput(
                        input == null ? ProcessBuilder.Redirect.PIPE : ProcessBuilder.Redirect.from(input))
                .redirectOutput(output == null ? ProcessBuilder.Redirect.DISCARD : ProcessBuilder.Redirect.to(output))
                .start();
        String errors = new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(errors).isZero();
    }
}
