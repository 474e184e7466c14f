package io.shardjdbc.it.schema;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.internal.cli.admin.MaintainCommand;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class RetentionTest {
    private final LocalDate today = LocalDate.now(ZoneOffset.UTC);
    private final String forEver =
            "tables: {feed: {key: posted, rule: {type: date, begin: " + today.minusDays(100) + ", days: 1}}}";
    private final String tenDays = forEver.replace("}}}", "}, retain: 10d}}");

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void maintainDropsOnlyShardsThatEndedBeforeThePeriodWithTheirIndexEntries(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, forEver)) {
            fill(db);
            Path retaining = db.writeConfig("retaining.yaml", tenDays);

            assertThat(maintain(retaining, "--dry-run"))
                    .containsIgnoringCase("would drop " + shard(30))
                    .containsIgnoringCase("would drop " + shard(13))
                    .doesNotContainIgnoringCase(shard(9));
            assertThat(Sql.number(db.sharded(), "SELECT COUNT(*) FROM feed")).isEqualTo(4);

            assertThat(maintain(retaining)).containsIgnoringCase("dropped " + shard(30));
            assertThat(Sql.column(db.sharded(), "SELECT id FROM feed ORDER BY id"))
                    .containsExactly("0", "9");
            assertThat(maintain(retaining)).contains("retention: nothing to do");
            try (Connection connection = DriverManager.getConnection(Fixture.url(retaining))) {
                Sql.execute(connection, "INSERT INTO feed VALUES (30, '" + today + "')");
                assertThatThrownBy(() ->
                                Sql.execute(connection, "INSERT INTO feed VALUES (31, '" + today.minusDays(31) + "')"))
                        .hasMessageContaining("expired");
            }
            assertThat(Physical.tables(db)).doesNotContain(shard(30), shard(31));
        }
    }

    /** Each file gets pools and a catalog of its own, as a process does. */
    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void severalRunsAtOnceDropEachShardOnce(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, forEver)) {
            fill(db);
            List<CompletableFuture<String>> runs = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                Path config = db.writeConfig("retaining" + i + ".yaml", tenDays);
                runs.add(CompletableFuture.supplyAsync(() -> maintain(config), task -> new Thread(task).start()));
            }
            String output = runs.stream().map(CompletableFuture::join).collect(Collectors.joining());

            assertThat(output.toLowerCase(Locale.ROOT))
                    .containsOnlyOnce("dropped " + shard(30))
                    .containsOnlyOnce("dropped " + shard(13));
            Sql.execute(db.sharded(), "INSERT INTO feed VALUES (13, '" + today + "')");
            assertThat(Sql.column(db.sharded(), "SELECT id FROM feed ORDER BY id"))
                    .containsExactly("0", "9", "13");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aShardStaysWhileRowsReferToIt(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, forEver)) {
            fill(db);
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE pinned (post INT, FOREIGN KEY (post) REFERENCES feed (id))",
                    "INSERT INTO pinned VALUES (13)");

            assertThat(maintain(db.writeConfig("retaining.yaml", tenDays))).containsIgnoringCase("kept " + shard(13));
            assertThat(Sql.column(db.sharded(), "SELECT id FROM feed ORDER BY id"))
                    .containsExactly("0", "9", "13");
        }
    }

    @Test
    void indexTablesServeEveryProcessUntilMaintainDropsThemForOneThatOptsOut() throws SQLException {
        try (Fixture db = Fixture.create(Engine.H2, 2, forEver)) {
            fill(db);
            Path perShard = db.writeConfig("per-shard.yaml", forEver.replace("}}}", "}, unique: per-shard}}"));
            try (Connection connection = DriverManager.getConnection(Fixture.url(perShard))) {
                Sql.execute(connection, "INSERT INTO feed VALUES (77, '" + today + "')");
                assertThat(Sql.rows(db.sharded(), "SELECT id FROM feed WHERE id = 77"))
                        .hasSize(1);

                assertThat(maintain(perShard)).containsIgnoringCase("dropped shard_index_feed");
                Sql.execute(connection, "INSERT INTO feed VALUES (30, '" + today + "')");
            }
        }
    }

    /** Each row's id is its age in days. */
    private void fill(Fixture db) throws SQLException {
        Sql.execute(db.sharded(), "CREATE TABLE feed (id INT PRIMARY KEY, posted DATE NOT NULL)");
        for (int age : List.of(0, 9, 13, 30)) {
            Sql.update(db.sharded(), "INSERT INTO feed VALUES (?, ?)", age, today.minusDays(age));
        }
    }

    private String shard(int age) {
        return "feed_" + DateTimeFormatter.BASIC_ISO_DATE.format(today.minusDays(age));
    }

    private static String maintain(Path config, String... options) {
        List<String> arguments = new ArrayList<>(List.of("--config", config.toString()));
        arguments.addAll(List.of(options));
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output);
        int code = new CommandLine(new MaintainCommand())
                .setOut(writer)
                .setErr(writer)
                .execute(arguments.toArray(String[]::new));
        assertThat(code).as(output.toString()).isZero();
        return output.toString();
    }
}
