package io.shardjdbc.it.advise;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.it.cli.Cli;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.PrivateServer;
import io.shardjdbc.testkit.RedisServer;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class AdviseTest {
    private static final Pattern GRADED =
            Pattern.compile("(?m)^(direct|look-up|merge|gather|refused|invalid) +(.*)\\R +[^;\\n]*(?:; route: (.*))?$");
    private static final String[] TWO_TABLES = {
        "CREATE TABLE users (id INT PRIMARY KEY, name VARCHAR(20))",
        "CREATE TABLE orders (id INT PRIMARY KEY, user_id INT, total INT)"
    };
    private static final String BY_USER =
            "tables: {users: {key: id, rule: {type: mod, count: 2}}, orders: {key: user_id, rule: {type: mod, count: 2}}}";

    /** Each statement after its grade. */
    private static final String STATEMENTS = """
            direct SELECT * FROM orders o JOIN order_items i ON i.order_id = o.id JOIN products p ON p.id = i.product_id WHERE o.id = 7
            direct SELECT * FROM settings
            direct UPDATE orders SET total = 1 WHERE id = ?
            direct INSERT INTO payments (id, order_id, amount) VALUES (5000, 1, 1)
            direct SELECT * FROM large WHERE id = 7
            look-up SELECT * FROM customers WHERE email = 'v7'
            look-up DELETE FROM payments WHERE id = 3
            merge SELECT id FROM orders ORDER BY total DESC LIMIT 5
            merge SELECT id FROM customers ORDER BY email LIMIT 5
            merge SELECT status, AVG(total) FROM orders WHERE total > ? GROUP BY status
            merge SELECT * FROM large
            merge SELECT * FROM orders WHERE id IN (1, 2)
            merge UPDATE products SET price = 2
            merge UPDATE orders SET total = 0 WHERE status = 2
            gather SELECT c.email, SUM(o.total) FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY c.email
            gather SELECT o.id, c.email FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.id = 3
            gather UPDATE addresses SET customer_id = customer_id + 1
            refused SELECT * FROM orders o JOIN customers c ON c.id = o.customer_id FOR UPDATE
            invalid SELECT misspelt FROM orders ORDER BY id""";

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void gradesAgreeWithExplainRouteAfterTheImport(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 2, "")) {
            SampleSchema.create(db.plain(), engine, "shop", true);
            Sql.execute(
                    db.plain(),
                    "CREATE VIEW large AS SELECT id, total FROM orders WHERE total > 50",
                    "CREATE PROCEDURE wipe() "
                            + (engine == POSTGRESQL
                                    ? "LANGUAGE sql AS $$DELETE FROM payments$$"
                                    : "DELETE FROM payments"));
            Path config = db.config().resolveSibling("advised.yaml");
            succeed(Cli.run(
                    db,
                    "advise",
                    "--from",
                    db.plainUrl(),
                    "--shards",
                    "2",
                    "--write",
                    config.toString(),
                    "--queries",
                    file(db, "")));
            String script = file(db, STATEMENTS.replaceAll("(?m)^\\S+ (.*)", "$1;") + "\nCALL wipe()");

            String report =
                    succeed(Cli.run("advise", "-c", config.toString(), "--from", db.plainUrl(), "--queries", script));

            assertThat(report)
                    .contains("customers (email): the unique key", "procedure wipe", "Add a condition on orders.id.");
            assertThat(grades(report))
                    .containsExactlyInAnyOrderElementsOf(
                            (STATEMENTS + "\nrefused CALL wipe()").lines().toList());
            assertThat(grades(report).stream()
                            .map(line -> line.split(" ", -1)[0])
                            .distinct())
                    .containsExactly("refused", "gather", "merge", "look-up", "direct", "invalid");
            assertThat(tables(db.node(0))).isEmpty();
            assertThat(tables(db.plain())).hasSize(9);

            succeed(Cli.run(
                    "import", "-c", config.toString(), "--from", db.plainUrl(), "--leave-behind", config + ".left"));
            try (Connection sharded = DriverManager.getConnection(Fixture.url(config))) {
                for (Matcher graded = GRADED.matcher(report); graded.find(); ) {
                    if (!graded.group(2).startsWith("CALL")) {
                        assertThat(route(sharded, graded.group(2)))
                                .as(graded.group(2))
                                .isEqualTo(Objects.requireNonNullElse(graded.group(3), graded.group(1)));
                    }
                }
            } finally {
                ShardDriver.shutdown(Fixture.url(config));
            }
        }
    }

    private static String route(Connection sharded, String sql) {
        try (PreparedStatement explain = sharded.prepareStatement("EXPLAIN ROUTE " + sql);
                ResultSet rows = explain.executeQuery()) {
            Set<String> steps = new LinkedHashSet<>();
            while (rows.next()) {
                steps.add(rows.getString("step"));
            }
            return String.join(", ", steps);
        } catch (SQLException e) {
            return "0AS00".equals(e.getSQLState()) ? "refused" : "invalid";
        }
    }

    @Test
    void logsAreReadWithoutShowingTheirValues() throws Exception {
        String merge = "SELECT id FROM orders WHERE total = 4711 ORDER BY id";
        String direct = "SELECT * FROM users WHERE id = 4711";
        Map<String, String> logs = Map.of(
                "a slow log",
                """
                /usr/sbin/mariadbd, Version: 10.11.6-MariaDB (Debian). started with:
                Tcp port: 3306  Unix socket: /run/mysqld/mysqld.sock
                Time\t\t    Id Command\tArgument
                # Time: 260102 10:00:00
                # User@Host: app[app] @ localhost []
                # Query_time: 1.500000  Lock_time: 0.000100  Rows_sent: 1  Rows_examined: 9
                # Rows_affected: 0  Bytes_sent: 90
                use `shop`;
                SET timestamp=1767348000;
                SELECT id FROM orders
                  WHERE total = 4711 ORDER BY id;
                # User@Host: app[app] @ localhost []
                # Query_time: 0.500000  Lock_time: 0.000100  Rows_sent: 1  Rows_examined: 9
                SET timestamp=1767348001;
                %s;
                # Query_time: 0.1  Lock_time: 0
                %s;
                """,
                "a general log",
                """
                260102 10:00:00\t     8 Connect\tapp@localhost on shop using TCP/IP
                \t\t     8 Query\tSELECT id FROM orders
                WHERE total = 1 ORDER BY id
                \t\t     8 Prepare\tSELECT * FROM users WHERE id = ?
                2026-01-02T10:00:01.000000Z\t    8 Query\t%s
                \t\t     8 Execute\t%s
                \t\t     8 Quit\t
                """,
                "PostgreSQL's log",
                """
                2026-01-02 10:00:00.000 UTC [7] LOG:  checkpoint starting: time
                2026-01-02 10:00:00.000 UTC [8] app@shop LOG:  duration: 0.1 ms  bind <unnamed>: SELECT * FROM users
                2026-01-02 10:00:00.000 UTC [8] app@shop LOG:  duration: 2.5 ms  execute S_1: SELECT id FROM orders
                \tWHERE total = 4 ORDER BY id
                2026-01-02 10:00:00.000 UTC [8] app@shop DETAIL:  parameters: $1 = '4711'
                2026-01-02 10:00:00.000 UTC [8] app@shop LOG:  statement: BEGIN; %s; %s; COMMIT
                """,
                "PostgreSQL's log ",
                "2026-01-02,app,shop,8,,s,1,idle,t,3/1,0,LOG,00000,\"statement: %1$s;\n%1$s; %2$s\",,\n",
                "PostgreSQL's log  ",
                "{\"pid\":8,\"message\":\"statement: %1$s;\\n%1$s; %2$s\"}\n",
                "the driver's log",
                """
                10:00:00 INFO  com.example.App - started
                10:00:01 WARN  io.shardjdbc.slow - merge on [orders] took 1840 ms: %1$s -- rows moved: 3; db0: 9 ms
                10:00:02 DEBUG io.shardjdbc.route - db0 took 1 ms: SELECT * FROM users
                10:00:02 DEBUG io.shardjdbc.route - merge on [orders] took 2 ms: %1$s
                10:00:03 DEBUG io.shardjdbc.route - untouched on [] failed after 2 ms: %2$s
                """);
        try (Fixture db = Fixture.create(H2, 2, BY_USER)) {
            Sql.execute(db.plain(), TWO_TABLES);
            for (Map.Entry<String, String> log : logs.entrySet()) {
                String saved =
                        "\uFEFF" + log.getValue().formatted(merge, direct).replace("\n", "\r\n");
                String report = succeed(Cli.run(db, "advise", "--from", db.plainUrl(), "--queries", file(db, saved)));
                assertThat(report)
                        .contains(
                                "Read 3 calls of 2 statements",
                                "(" + log.getKey().strip() + ")");
                assertThat(grades(report))
                        .containsExactly(
                                "merge " + merge.replace("4711", "?"), "direct " + direct.replace("4711", "?"));
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void withoutAFileTheServersStatisticsAreRead(Engine engine) throws Exception {
        String option =
                engine == POSTGRESQL ? "--shared_preload_libraries=pg_stat_statements" : "--performance_schema=ON";
        try (PrivateServer own = engine == MYSQL ? null : PrivateServer.start(engine, option);
                Database source = (own == null ? Server.shared(engine) : own.server()).createDatabase();
                Connection application = source.connectAsAdministrator();
                Fixture db = Fixture.create(H2, 2, BY_USER)) {
            Sql.execute(application, engine == POSTGRESQL ? "CREATE EXTENSION pg_stat_statements" : "DO 0");
            Sql.execute(application, TWO_TABLES);
            for (int id = 1; id <= 3; id++) {
                Sql.execute(
                        application,
                        "INSERT INTO orders (id, user_id, total) VALUES (" + id + ", 1, 2)",
                        "SELECT COUNT(*), CONCAT(MAX(o.id), 'x') FROM orders o WHERE o.user_id = " + id,
                        "SELECT DISTINCT total FROM orders WHERE user_id IN (1, 2, 3) AND DATE '2026-01-01' + INTERVAL '1' DAY < NOW() ORDER BY 1 LIMIT 5",
                        "SELECT SUM(o.total * (2 - 1)) FROM orders o JOIN users u ON u.id = o.total");
            }

            String report = succeed(Cli.run(
                    db,
                    "advise",
                    "--from",
                    source.url(),
                    "--user",
                    Server.ADMINISTRATOR,
                    "--password",
                    Server.ADMINISTRATOR));

            assertThat(report)
                    .contains("Read 12 calls of 4 statements from "
                            + (engine == POSTGRESQL ? "pg_stat_statements" : "performance_schema"));
            assertThat(grades(report))
                    .as(report)
                    .map(line -> line.split(" ", -1)[0])
                    .containsExactly("gather", "merge", "direct", "direct");
        }
    }

    @OnEngines(POSTGRESQL)
    void theFileKeepsNamesAsDataAndSecretsAsTheyWereWritten(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 1, "")) {
            db.plainDatabase().administer("CREATE SCHEMA sales AUTHORIZATION " + Server.USER);
            String odd = "a: {b}\n# ${HOME} \\";
            Sql.execute(
                    db.plain(),
                    "CREATE TABLE \"" + odd + "\" (\"${id}\" INT PRIMARY KEY)",
                    "CREATE TABLE \"Log\" (id UUID PRIMARY KEY)",
                    "CREATE TABLE \"Log_1\" (x FLOAT)",
                    "CREATE TABLE \"whole\nnodes: 1\" (x FLOAT)",
                    "CREATE TABLE seat (id INT PRIMARY KEY, place INT UNIQUE DEFERRABLE)",
                    "CREATE TABLE sales.invoice (id INT PRIMARY KEY)");
            String nodes = "nodes: {db0: {url: \"%s_absent\", user: app, password: \"${ADVISE_SECRET:-app}\"}}"
                    .formatted(db.nodeUrl(0));
            for (String yaml : List.of("# mine\r\n" + nodes + "\r\ntables: {}\r\n", "{" + nodes + "}")) {
                Path written = Path.of(file(db, "") + ".yaml");
                String[] command = {
                    "advise", "-c", file(db, yaml), "--from", db.plainUrl(), "--write", written.toString()
                };
                assertThat(succeed(Cli.run(command)))
                        .contains("Nothing here would stop an import.", "Found no statement");

                String text = Files.readString(written);
                assertThat(text)
                        .contains(nodes, "\"$${id}\"", "name: \"{table}_s{shard}\"", "{key: id, rule: {type: murmur")
                        .doesNotContain("seat: {key: id");
                assertThat(ConfigLoader.load(written.toString()).tables()).containsKeys(odd, "Log", "sales.invoice");

                assertThat(Cli.run(command).err()).contains("overwrites nothing");
                assertThat(written).hasContent(text);
            }
        }
    }

    @Test
    void aGivenConfigurationIsJudged() throws Exception {
        String tables = """
                redis: {url: "%s"}
                tables:
                  users: {key: name, rule: {type: enum, values: {ann: 0, bob: 1}}}
                  orders: {key: user_id, rule: {type: mod, count: 4}, require-key: true, cache: {ttl: 1m}}
                  visits: {key: seen, rule: {type: month, begin: 2026-01-01}}
                  notes: {key: missing, rule: {type: mod, count: 2}}
                  ordrs: {broadcast: true}
                """.formatted(RedisServer.sharedUrl());
        try (Fixture db = Fixture.create(H2, 2, tables)) {
            Sql.execute(db.plain(), TWO_TABLES);
            Sql.execute(
                    db.plain(),
                    "CREATE TABLE notes (id INT)",
                    "CREATE TABLE visits (seen DATE) AS VALUES DATE '2026-01-05', DATE '2026-02-05'",
                    "INSERT INTO users VALUES (1, 'cy')",
                    "INSERT INTO orders SELECT X, MOD(X, 2) * 2, 0 FROM SYSTEM_RANGE(1, 100)");
            String script =
                    "SELECT * FROM orders; SELECT * FROM visits; SELECT * FROM visits WHERE seen = DATE '2026-02-05'";

            String report = succeed(Cli.run(db, "advise", "--from", db.plainUrl(), "--queries", file(db, script)));

            assertThat(report)
                    .contains(
                            "| 2.00",
                            "fill 2 of 4 shards",
                            "no shard for some values of NAME",
                            "has no such column",
                            "lists the table ordrs",
                            "require-key");
            assertThat(grades(report))
                    .map(line -> line.split(" ", -1)[0])
                    .containsExactly("refused", "merge", "direct");
            assertThat(Cli.run(db, "advise", "--from", db.plainUrl(), "--queries", "absent.sql")
                            .err())
                    .contains("absent.sql does not exist");
        }
    }

    private static List<String> grades(String report) {
        return GRADED.matcher(report)
                .results()
                .map(graded -> graded.group(1) + " " + graded.group(2))
                .toList();
    }

    private static List<String> tables(Connection connection) throws SQLException {
        return PlainTable.list(connection, Dialect.of(connection.getMetaData()), OtherSchemas.NONE).stream()
                .map(PlainTable::name)
                .toList();
    }

    private static String file(Fixture db, String content) throws IOException {
        return Files.writeString(Files.createTempFile(db.config().getParent(), "input", ""), content)
                .toString();
    }

    private static String succeed(Cli command) {
        assertThat(command.code()).as(command.err()).isZero();
        return command.out();
    }
}
