package io.shardjdbc.it.cli;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.PrivateServer;
import io.shardjdbc.testkit.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class CheckCommandTest {
    private static final String TABLES = """
            tables:
              t: {key: id, rule: {type: mod, count: 4}}
              b: {broadcast: true}
              later: {key: id, rule: {type: mod, count: 2}}
            """;

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void findsWhatWasChangedBehindTheDriversBack(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE t (id SERIAL PRIMARY KEY, v INT UNIQUE)",
                    "CREATE TABLE b (id INT PRIMARY KEY)");
            Cli sound = Cli.run(db, "check");
            assertThat(sound.code()).as(sound.toString()).isZero();
            assertThat(sound.out()).contains("4 physical", "2 physical", "not created yet");

            Sql.execute(
                    db.node(1),
                    "ALTER TABLE t_3 ADD extra INT",
                    "DROP TABLE b",
                    "CREATE VIEW few AS SELECT id FROM t_1");
            Cli changed = Cli.run(db, "check");

            assertThat(changed.code()).isOne();
            assertThat(changed.out().toLowerCase(Locale.ROOT))
                    .contains("t_3 on db1 differs", "extra", "is not on node db1", "few on db1", "3 problems");
        }
    }

    @Test
    void aLayoutThatWouldLoseRowsFails() throws SQLException {
        try (Fixture db = Fixture.create(Engine.H2, 2, TABLES)) {
            Sql.execute(db.sharded(), "CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (3)");
            Path three = db.writeConfig("three.yaml", TABLES.replace("count: 4", "count: 3"));

            Cli check = Cli.run("check", "--config", three.toString());

            assertThat(check.code()).isOne();
            assertThat(check.err()).contains("F0000");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aNodeThatIsDownIsNamed(Engine engine) throws SQLException {
        try (Fixture db = Fixture.builder(engine).proxied().create()) {
            db.proxy(1).down();

            Cli check = Cli.run(db, "check");

            assertThat(check.code()).isOne();
            assertThat(check.out()).contains("ok      db0", "PROBLEM db1");
        }
    }

    @Test
    void aServerThatCannotPrepareIsAProblemUnlessCommitsArePerNode() throws SQLException {
        try (PrivateServer server = PrivateServer.start(Engine.POSTGRESQL, "--max_prepared_transactions=0");
                Fixture db =
                        Fixture.builder(Engine.POSTGRESQL).on(server, server).create()) {
            Cli atomic = Cli.run(db, "check");
            Path perNode = db.writeConfig("per-node.yaml", "commit: per-node");

            assertThat(atomic.code()).isOne();
            assertThat(atomic.out()).contains("max_prepared_transactions", "restart", "note    db0: With fsync = off");
            assertThat(Cli.run("check", "--config", perNode.toString()).code()).isZero();
        }
    }
}
