package io.shardjdbc.it.applications;

import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** The database that an application is given, of which it knows only the URL. */
record Deployment(Engine engine, String url, DataSource pool) {
    interface Application {
        /** Returns what it saw, leaving out whatever differs between runs. */
        List<?> run(Deployment database) throws Exception;
    }

    /**
     * Runs the application on a plain database and on two nodes, and returns what it saw on both.
     *
     * @param sharded tables of four shards, each as {@code name.key}. The first must end with rows on both nodes.
     */
    static List<Object> compare(Engine engine, Application application, String... sharded) throws Exception {
        List<String[]> tables = Stream.of(sharded)
                .map(table -> (engine == POSTGRESQL ? table.toLowerCase(Locale.ROOT) : table).split("\\.", -1))
                .toList();
        String yaml = tables.stream()
                .map(table -> "  %s: {key: %s, rule: {type: murmur, count: 4}}\n".formatted(table[0], table[1]))
                .collect(Collectors.joining("", "tables:\n", ""));
        try (Fixture db = Fixture.create(engine, 2, yaml)) {
            List<Object> expected = run(engine, db.plainUrl(), application);
            assertThat(run(engine, db.url(), application)).isEqualTo(expected);
            for (int node = 0; node < 2; node++) {
                String rows = "SELECT (SELECT COUNT(*) FROM %s_%d) + (SELECT COUNT(*) FROM %1$s_%d)"
                        .formatted(tables.get(0)[0], node, node + 2);
                assertThat(Sql.number(db.node(node), rows))
                        .as("rows on node " + node)
                        .isPositive();
            }
            return expected;
        }
    }

    private static List<Object> run(Engine engine, String url, Application application) throws Exception {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(url);
            pool.setUsername(Server.USER);
            pool.setPassword(Server.PASSWORD);
            pool.setMinimumIdle(0);
            return new ArrayList<>(application.run(new Deployment(engine, url, pool)));
        }
    }

    JdbcTemplate jdbc() {
        return new JdbcTemplate(pool);
    }

    /** Runs the script for this database, out of a library's jar. */
    void runScript(String folder, String forMariaDb, String forPostgres) {
        ResourceDatabasePopulator script = new ResourceDatabasePopulator(
                new ClassPathResource(folder + "/" + (engine == POSTGRESQL ? forPostgres : forMariaDb)));
        script.setCommentPrefixes("--", "#");
        script.execute(pool);
    }
}
