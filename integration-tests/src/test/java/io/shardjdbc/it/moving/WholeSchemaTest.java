package io.shardjdbc.it.moving;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.testkit.Account;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Programs;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A schema with views, triggers and routines moves in, and then behaves as its source does. */
class WholeSchemaTest {
    private static final String LIBRARY = """
            tables:
              branch: {broadcast: true}
              member: {key: id, rule: {type: mod, count: 2}}
              loan: {key: member_id, rule: {type: mod, count: 2}}
            """;

    @TempDir
    Path folder;

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void byImport(Engine engine) throws Exception {
        try (Fixture db = library(engine)) {
            Cli.run(0, "import", "-c", db.config(), "--from", db.plainUrl());

            assertBehavesAsItsSource(db);

            boolean postgres = engine == POSTGRESQL;
            Sql.execute(
                    db.sharded(),
                    "DROP PROCEDURE retitle",
                    "CREATE VIEW surplus AS SELECT 1 AS one",
                    "CREATE OR REPLACE VIEW debtors AS SELECT email, fees FROM owing");
            Sql.execute(db.node(1), postgres ? "DROP POLICY short_loans ON loan_1" : "DROP FUNCTION fee_for");
            assertThat(Cli.run(1, "verify", "-c", db.config(), "--against", db.plainUrl()))
                    .contains(
                            "procedure retitle",
                            "view surplus: it is missing from the plain database",
                            "view debtors: its definition differs",
                            postgres
                                    ? "policy short_loans on loan: it is missing from the shards\n  loan_1 on db1"
                                    : "function fee_for: it is missing from the shards\n  on db1",
                            postgres ? "5 faults" : "4 faults");
        }
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void byItsDump(Engine engine) throws Exception {
        try (Fixture db = library(engine)) {
            Path dump = folder.resolve("library.dump");
            client(
                    db,
                    engine == POSTGRESQL ? List.of("pg_dump") : List.of("mariadb-dump", "--routines"),
                    new ProcessBuilder().redirectOutput(dump.toFile()));

            Cli.run(0, "sql", "-c", db.config(), "-f", dump);

            assertBehavesAsItsSource(db);
        }
    }

    /** The stored backups pin their format, and must never be rewritten. MySQL starts from an import instead. */
    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void byAStoredBackupAndThenAFreshOne(Engine engine) throws Exception {
        try (Fixture db = library(engine);
                Fixture between = Fixture.create(engine, 2, LIBRARY.replace("count: 2", "count: 1"))) {
            if (engine == MYSQL) {
                Cli.run(0, "import", "-c", between.config(), "--from", db.plainUrl());
            } else {
                String stored = "/backup-format-1/" + (engine == POSTGRESQL ? "postgresql" : "mariadb");
                Cli.run(
                        0,
                        "restore",
                        "-c",
                        between.config(),
                        "--from",
                        Path.of(WholeSchemaTest.class.getResource(stored).toURI()));
            }

            Cli.run(0, "backup", "-c", between.config(), "--to", folder);
            Cli.run(0, "restore", "-c", db.config(), "--from", folder);

            assertBehavesAsItsSource(db);
            if (engine == POSTGRESQL) {
                db.assertSameError("INSERT INTO loan (id, member_id, book_id) VALUES (99, 2, 1)");
            }
        }
    }

    private static void assertBehavesAsItsSource(Fixture db) throws SQLException {
        Cli.run(0, "verify", "-c", db.config(), "--against", db.plainUrl());
        Cli.run(0, "check", "-c", db.config());
        db.both(
                "INSERT INTO book (title, branch_id) VALUES ('Kim', 2)",
                "INSERT INTO member (email, branch_id, note) VALUES ('d@example.com', 2, 'new')",
                "INSERT INTO loan (member_id, book_id) VALUES (5, 3), (2, 3)",
                "UPDATE member SET kind = 'child' WHERE id > 2",
                "CALL retitle(1, 'Persuasion')",
                "DELETE FROM book_words WHERE book_id = 2",
                "DELETE FROM member WHERE id = 1");
        db.assertSameTables("branch", "book", "book_words", "review", "member", "loan", "titles", "owing", "debtors");
        db.assertSame("SELECT fee_for(days) FROM loan");
        db.assertSameError("INSERT INTO loan (member_id, book_id) VALUES (2, 99)");
        db.assertSameError("INSERT INTO member (email, branch_id) VALUES ('b@example.com', 1)");
        if (db.engine() == POSTGRESQL) {
            db.assertSameTables("shelf_sizes");
            db.assertSame("SELECT glued(title ORDER BY id) FROM book");
            Account reader = db.createAccount();
            db.administer("GRANT pg_read_all_data TO " + reader.name());
            try (Connection plain = reader.connectPlain();
                    Connection sharded = reader.connect()) {
                String visible = "SELECT id FROM loan ORDER BY id";
                assertThat(Sql.rows(sharded, visible))
                        .isEqualTo(Sql.rows(plain, visible))
                        .containsExactly("2", "6", "7");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void whatCannotWorkStopsAnImportUntilItIsLeftBehind(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 2, "tables: {loan: {key: id, rule: {type: mod, count: 2}}}")) {
            boolean postgres = engine == POSTGRESQL;
            Sql.execute(
                    db.plain(),
                    "CREATE TABLE book (id INT PRIMARY KEY)",
                    "CREATE TABLE loan (id INT PRIMARY KEY, book INT, FOREIGN KEY (book) REFERENCES book (id))",
                    "CREATE VIEW lent AS SELECT book FROM loan");
            String source = db.plainDatabase().name();
            Sql.execute(
                    db.plain(),
                    postgres
                            ? new String[] {
                                "CREATE FUNCTION busy() RETURNS BIGINT LANGUAGE sql AS $$ SELECT COUNT(*) FROM lent $$",
                                "CREATE PROCEDURE weed() LANGUAGE sql AS $$ DELETE FROM book; $$",
                                "CREATE FUNCTION shift() RETURNS TRIGGER LANGUAGE plpgsql AS $$ BEGIN NEW.id := 1; RETURN NEW; END $$",
                                "CREATE TRIGGER renumber BEFORE INSERT ON loan FOR EACH ROW EXECUTE FUNCTION shift()",
                                "ALTER TABLE loan DISABLE TRIGGER renumber",
                                "CREATE RULE keep AS ON DELETE TO loan DO INSTEAD NOTHING"
                            }
                            : new String[] {
                                "CREATE FUNCTION busy() RETURNS BIGINT READS SQL DATA RETURN (SELECT COUNT(*) FROM lent)",
                                "SET sql_mode = 'NO_BACKSLASH_ESCAPES'",
                                "CREATE PROCEDURE weed() BEGIN SELECT '\\'; DELETE FROM " + source + ".book; END",
                                "CREATE TRIGGER renumber BEFORE INSERT ON loan FOR EACH ROW SET NEW.id = 1"
                            });
            Sql.execute(db.plain(), "CREATE VIEW report AS SELECT busy() AS busy");

            assertThat(Cli.run(1, "import", "-c", db.config(), "--from", db.plainUrl()))
                    .contains(
                            "one shard of loan",
                            "write to book",
                            "trigger renumber on loan: it assigns id",
                            "view report: it needs the function busy",
                            "--leave-behind")
                    .contains(postgres ? "rule keep on loan" : "procedure weed");
            assertThat(db.node(0)
                            .getMetaData()
                            .getTables(db.node(0).getCatalog(), db.node(0).getSchema(), "%", null)
                            .next())
                    .isFalse();

            Path left = folder.resolve("left.sql");
            Cli.run(0, "import", "-c", db.config(), "--from", db.plainUrl(), "--leave-behind", left);
            Cli.run(0, "check", "-c", db.config());
            assertThat(Cli.run(1, "verify", "-c", db.config(), "--against", db.plainUrl()))
                    .contains("renumber on loan: it is missing");
            Cli.run(0, "verify", "-c", db.config(), "--against", db.plainUrl(), "--left-behind", left);

            Sql.execute(
                    db.plain(),
                    "DROP VIEW report",
                    "DROP FUNCTION busy",
                    "DROP PROCEDURE weed",
                    "DROP TRIGGER renumber" + (postgres ? " ON loan; DROP RULE keep ON loan" : ""));
            runScript(db, left);
            db.assertRefused("CREATE TRIGGER renumber BEFORE INSERT ON loan FOR EACH ROW "
                    + (postgres ? "EXECUTE FUNCTION shift()" : "SET NEW.id = 1"));
            assertThat(Sql.number(db.plain(), "SELECT busy FROM report")).isZero();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void rightsComeAlongIfTheNodesAccountMayGiveThem(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 2, "tables: {loan: {key: id, rule: {type: mod, count: 2}}}")) {
            boolean postgres = engine == POSTGRESQL;
            Account other = db.createAccount();
            db.plainDatabase()
                    .administer(
                            "CREATE TABLE loan (id INT PRIMARY KEY, days INT)",
                            "GRANT SELECT, UPDATE (days) ON loan TO " + other.name(),
                            postgres
                                    ? "ALTER TABLE loan OWNER TO " + other.name() + ", ENABLE ROW LEVEL SECURITY"
                                    : "CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DISABLE DO SELECT 1");
            String source = db.plainUrl() + "?user=%s&password=%1$s".formatted(Server.ADMINISTRATOR);

            assertThat(Cli.run(1, "import", "-c", db.config(), "--from", source))
                    .contains(
                            postgres
                                    ? List.of("no member of " + other.name())
                                    : List.of("lacks GRANT OPTION", "lacks EVENT"));

            Path asAdministrator = Files.writeString(
                    folder.resolve("admin.yaml"),
                    Files.readString(db.config()).replace(": " + Server.USER, ": " + Server.ADMINISTRATOR));
            Cli.run(0, "import", "-c", asAdministrator, "--from", source);
            Cli.run(0, "verify", "-c", asAdministrator, "--against", source);
            ShardDriver.shutdown(Fixture.url(asAdministrator));
            try (Connection node = DriverManager.getConnection(db.nodeUrl(1), other.name(), Server.PASSWORD)) {
                assertThat(Sql.update(node, "UPDATE loan_1 SET days = days + 1"))
                        .isZero();
            }
        }
    }

    @Test
    void aMisspeltTableIsPointedOut() throws SQLException {
        try (Fixture db = Fixture.create(
                Engine.H2, 2, "tables: {ordres: {key: id, rule: {type: mod, count: 2}}, later: {broadcast: true}}")) {
            db.both("CREATE TABLE orders (id INT)", "CREATE TABLE borders (id INT)");

            assertThat(Cli.run(1, "import", "-c", db.config(), "--from", db.plainUrl()))
                    .contains("table ordres", "Did you mean 'ORDERS'?");
            assertThat(Cli.run(1, "check", "-c", db.config()))
                    .contains("the unlisted table ORDERS does", "not created yet");
        }
    }

    private static Fixture library(Engine engine) throws Exception {
        Fixture db = Fixture.create(engine, 2, LIBRARY);
        String script = engine == POSTGRESQL ? "/library/postgresql.sql" : "/library/mysql.sql";
        runScript(db, Path.of(WholeSchemaTest.class.getResource(script).toURI()));
        return db;
    }

    /** On the plain database, with its own client. */
    private static void runScript(Fixture db, Path script) throws Exception {
        List<String> program = db.engine() == POSTGRESQL
                ? List.of("psql", "--set=ON_ERROR_STOP=1")
                : List.of("mariadb", "--default-character-set=utf8mb4");
        client(db, program, new ProcessBuilder().redirectInput(script.toFile()));
    }

    private static void client(Fixture db, List<String> program, ProcessBuilder process) throws Exception {
        Database plain = db.plainDatabase();
        List<String> command = new ArrayList<>(program);
        command.set(0, Programs.find(program.get(0)));
        command.addAll(
                List.of("--host=127.0.0.1", "--port=" + plain.server().port(), "--user=" + Server.USER, plain.name()));
        process.environment()
                .putAll(Map.of(
                        "PGPASSWORD", Server.PASSWORD, "MYSQL_PWD", Server.PASSWORD, "PGCLIENTENCODING", "UTF8"));
        Process running = process.command(command).start();
        String errors = new String(running.getErrorStream().readAllBytes(), UTF_8);
        assertThat(running.waitFor()).as(errors).isZero();
    }
}
