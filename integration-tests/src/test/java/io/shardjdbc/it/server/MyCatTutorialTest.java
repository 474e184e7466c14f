package io.shardjdbc.it.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.it.cli.Cli;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Ports;
import io.shardjdbc.testkit.Programs;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sample folder, through the real command and real clients. Only its ports and database names are changed. */
class MyCatTutorialTest {
    private static final String PYMYSQL = """
            import pymysql, sys
            db = pymysql.connect(host='127.0.0.1', port=int(sys.argv[1]), user='root', password='123456', database='TESTDB')
            with db.cursor() as c:
                print(c.executemany('INSERT INTO item VALUES (%s, %s)', [(4, "it's"), (5, '\\u4e2d')]))
                db.commit()
                c.execute('DELETE FROM item')
                db.rollback()
                c.execute('SELECT id, name FROM item WHERE id > %s ORDER BY id', (3,))
                print(ascii(c.fetchall()))
            """;

    @TempDir
    Path folder;

    private final String port = String.valueOf(Ports.free());

    @OnEngines(Engine.MARIADB)
    void startLogInCreateInsertSelectAndStop(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 3, "")) {
            copySample(db);
            assertThat(shard("status").code()).isOne();
            try {
                Cli started = shard("start");
                assertThat(started.out()).as(started.err()).contains("127.0.0.1:" + port, "server.log");
                assertThat(shard("status").code()).isZero();
                assertThat(shard("start").err()).contains("already running");
                assertThat(client("mariadb", "-N", "-e", """
                        SHOW DATABASES; USE TESTDB;
                        CREATE TABLE item (id BIGINT PRIMARY KEY, name VARCHAR(100)) CHARSET utf8mb4;
                        INSERT INTO item VALUES (1, 'pen'), (2, 'ink'), (3, 'nib');
                        SHOW TABLES; SELECT * FROM item ORDER BY name""")).isEqualTo("TESTDB\nitem\n2\tink\n3\tnib\n1\tpen\n");
                assertThat(Sql.rows(db.node(2), "SELECT * FROM item")).containsExactly("2|ink");
                assertThat(run("/usr/bin/python3", "-c", PYMYSQL, port))
                        .isEqualTo("2\n((4, \"it's\"), (5, '\\u4e2d'))\n");
                assertThat(client("mariadb", "TESTDB", "-e", "CREATE VIEW names AS SELECT name FROM item"))
                        .isEmpty();
                String dump = dump("--opt");
                assertThat(dump).contains("CREATE TABLE `item`", "(2,'ink')", "(5,'中')", "VIEW `names`");
                assertThat(client("mariadb", "TESTDB", "-e", "DELETE FROM item"))
                        .isEmpty();
                assertThat(client(
                                "mariadb",
                                "TESTDB",
                                "-e",
                                "source " + Files.writeString(folder.resolve("dump.sql"), dump)))
                        .isEmpty();
                assertThat(dump("--single-transaction")).isEqualTo(dump);
                assertThat(client("mariadb", "-pwrong-secret", "-e", "SELECT 1"))
                        .contains("ERROR 1045");
            } finally {
                assertThat(shard("stop").code()).isZero();
            }
            assertThat(shard("status").code()).isOne();
            assertThat(folder.resolve("server.log"))
                    .content()
                    .contains("Denied a login", "Stopped")
                    .doesNotContain("123456", "wrong-secret");
        }
    }

    @Test
    void saysWhyItDoesNotStart() throws IOException {
        Path config = Files.writeString(
                folder.resolve("shard.yaml"), "nodes: {a: {url: 'jdbc:h2:mem:'}}\nusers: {u: {password: p}}");
        Cli failed = Cli.run(
                "server",
                "restart",
                "-c",
                config.toString(),
                "--port",
                port,
                "--pid-file",
                folder.resolve("x.pid").toString());
        assertThat(failed.code()).isOne();
        assertThat(failed.err()).contains("must be MySQL or MariaDB", "x.log");
        Files.writeString(config, "nodes: {a: {url: 'jdbc:mariadb://127.0.0.1:" + port + "/none'}}");
        assertThatThrownBy(() -> Served.start(config)).hasMessageContaining("does not start without users");
    }

    private void copySample(Fixture db) throws IOException {
        String databases =
                IntStream.range(0, 3).mapToObj(i -> db.database(i).name()).collect(joining(","));
        for (String file : List.of("schema.xml", "rule.xml", "server.xml")) {
            Files.writeString(
                    folder.resolve(file),
                    Files.readString(Path.of("../sample-config/mycat", file))
                            .replace("8066", port)
                            .replace(":3306", ":" + db.database(0).server().port())
                            .replace("db$1-3", databases));
        }
    }

    private Cli shard(String action) {
        return Cli.run(
                "server",
                action,
                "--config",
                folder.toString(),
                "--pid-file",
                folder.resolve("server.pid").toString());
    }

    private String dump(String locking) throws IOException {
        return client("mariadb-dump", locking, "--order-by-primary", "--skip-dump-date", "--routines", "TESTDB");
    }

    private String client(String program, String... arguments) throws IOException {
        Stream<String> login =
                Stream.of(Programs.find(program), "--no-defaults", "-h127.0.0.1", "-P" + port, "-uroot", "-p123456");
        return run(Stream.concat(login, Stream.of(arguments)).toArray(String[]::new));
    }

    private static String run(String... command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        return new String(process.getInputStream().readAllBytes(), UTF_8);
    }
}
