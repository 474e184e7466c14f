package io.shardjdbc.it.frameworks;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import liquibase.command.CommandScope;
import org.flywaydb.core.Flyway;

class MigrationTest {
    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void flywayMigratesOnceValidatesAndCleans(Engine engine) throws Exception {
        try (Fixture db = Shop.empty(engine)) {
            Flyway flyway = Flyway.configure()
                    .configuration(Samples.properties("flyway.conf", db))
                    .locations("classpath:frameworks/migrations")
                    .cleanDisabled(false)
                    .load();
            assertThat(flyway.migrate().migrationsExecuted).isEqualTo(2);
            assertThat(flyway.migrate().migrationsExecuted).isZero();
            flyway.validate();
            assertThat(Sql.rows(db.sharded(), "SELECT id, note FROM orders ORDER BY id"))
                    .containsExactly("1|of b", "2|of a");
            assertThat(tables(db.sharded()))
                    .containsExactlyInAnyOrder("countries", "customers", "orders", "settings", "flyway_schema_history");

            flyway.clean();
            assertThat(tables(db.sharded())).isEmpty();
            assertThat(tables(db.node(1))).allMatch(name -> name.startsWith("shard_"));
            assertThat(flyway.migrate().migrationsExecuted).isEqualTo(2);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void liquibaseUpdatesOnceAndSeesWhatItMade(Engine engine) throws Exception {
        try (Fixture db = Shop.empty(engine)) {
            for (int run = 0; run < 2; run++) {
                liquibase(db, "update");
                assertThat(Sql.column(db.sharded(), "SELECT EXECTYPE FROM DATABASECHANGELOG ORDER BY ORDEREXECUTED"))
                        .containsExactly("EXECUTED", "EXECUTED", "EXECUTED");
                assertThat(Sql.rows(db.sharded(), "SELECT customer_id, note FROM orders ORDER BY id"))
                        .containsExactly("2|none", "1|none");
            }
            try (ResultSet keys =
                    db.sharded().getMetaData().getImportedKeys(db.sharded().getCatalog(), null, "orders")) {
                assertThat(keys.next()).isTrue();
                assertThat(List.of(keys.getString("FK_NAME"), keys.getString("PKTABLE_NAME")))
                        .containsExactly("fk_customer", "customers");
            }
            liquibase(db, "dropAll");
            assertThat(tables(db.sharded())).isEmpty();
        }
    }

    private static void liquibase(Fixture db, String command) throws Exception {
        Properties sample = Samples.properties("liquibase.properties", db);
        new CommandScope(command)
                .addArgumentValue("url", sample.getProperty("url"))
                .addArgumentValue("changelogFile", "frameworks/" + sample.getProperty("changelogFile"))
                .execute();
    }

    private static List<String> tables(Connection connection) throws SQLException {
        List<String> names = new ArrayList<>();
        try (ResultSet tables =
                connection.getMetaData().getTables(connection.getCatalog(), null, "%", new String[] {"TABLE"})) {
            while (tables.next()) {
                names.add(tables.getString("TABLE_NAME").toLowerCase(Locale.ROOT));
            }
        }
        return names;
    }
}
