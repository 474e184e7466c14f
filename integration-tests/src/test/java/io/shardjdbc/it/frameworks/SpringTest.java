package io.shardjdbc.it.frameworks;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.shardjdbc.ShardConnection;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jooq.DSLContext;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.SimpleJdbcInsert;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

class SpringTest {
    private static final String INSERT = "INSERT INTO customers (name, email) VALUES (?, ?)";

    @EnableAutoConfiguration(
            excludeName = {
                "org.springframework.boot.autoconfigure.liquibase.LiquibaseAutoConfiguration",
                "org.springframework.boot.autoconfigure.transaction.jta.JtaAutoConfiguration"
            })
    static class Application {}

    private static ConfigurableApplicationContext boot(Fixture db, String property) {
        return new SpringApplicationBuilder(Application.class)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(Samples.properties("application.properties", db))
                .properties(property, "spring.flyway.locations=classpath:frameworks/migrations")
                .run();
    }

    private static HikariDataSource pool(Fixture db) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(db.url());
        return pool;
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void bootMigratesAndRunsWithOnlyTheUrlEvenWithTheOldDriverStillNamed(Engine engine) throws Exception {
        try (Fixture db = Shop.empty(engine)) {
            for (String other : List.of(
                    "spring.application.name=shop", "spring.datasource.driver-class-name=org.postgresql.Driver")) {
                try (ConfigurableApplicationContext context = boot(db, other)) {
                    assertThat(context.getBean(DataSource.class)).isInstanceOf(HikariDataSource.class);
                    assertThat(context.getBean(JdbcTemplate.class)
                                    .queryForObject("SELECT SUM(customer_id) FROM orders", Integer.class))
                            .isEqualTo(3);
                    assertThat(context.getBean(DSLContext.class)
                                    .dialect()
                                    .family()
                                    .name())
                            .isEqualTo(engine.isMySqlFamily() ? engine.name() : "POSTGRES");
                }
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void templatesInsertBatchAndTranslateErrors(Engine engine) throws Exception {
        try (Fixture db = Shop.withTables(engine);
                HikariDataSource pool = pool(db)) {
            JdbcTemplate jdbc = new JdbcTemplate(pool);
            SimpleJdbcInsert insert =
                    new SimpleJdbcInsert(pool).withTableName("customers").usingGeneratedKeyColumns("id");
            assertThat(insert.executeAndReturnKey(Map.of("name", "a", "email", "a@x"))
                            .intValue())
                    .isEqualTo(1);
            assertThat(jdbc.batchUpdate(INSERT, List.of(new Object[] {"b", null}, new Object[] {"c", "c@x"})))
                    .hasSize(2);
            assertThat(jdbc.queryForList("SELECT name FROM customers ORDER BY name DESC", String.class))
                    .containsExactly("c", "b", "a");

            assertThatThrownBy(() -> jdbc.update(INSERT, "d", "a@x")).isInstanceOf(DuplicateKeyException.class);
            assertThatThrownBy(() ->
                            jdbc.batchUpdate(INSERT, List.of(new Object[] {"d", "d@x"}, new Object[] {"e", "c@x"})))
                    .isInstanceOf(DuplicateKeyException.class);
            assertThatThrownBy(() -> jdbc.update(INSERT, null, "e@x"))
                    .isInstanceOf(DataIntegrityViolationException.class);
            assertThatThrownBy(() -> jdbc.update("INSERT INTO orders (customer_id) VALUES (99)"))
                    .isInstanceOf(DataIntegrityViolationException.class);
            assertThatThrownBy(() -> jdbc.queryForList("SELECT nothing FROM customers"))
                    .isInstanceOf(BadSqlGrammarException.class);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void nestedAndReadOnlyTransactions(Engine engine) throws Exception {
        try (Fixture db = Shop.withRows(engine);
                HikariDataSource pool = pool(db)) {
            JdbcTemplate jdbc = new JdbcTemplate(pool);
            JdbcTransactionManager manager = new JdbcTransactionManager(pool);
            manager.setEnforceReadOnly(true);
            TransactionTemplate nested = new TransactionTemplate(manager);
            nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
            TransactionTemplate readOnly = new TransactionTemplate(manager);
            readOnly.setReadOnly(true);
            readOnly.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
            readOnly.setTimeout(60);

            new TransactionTemplate(manager).executeWithoutResult(outer -> {
                jdbc.update("UPDATE customers SET name = 'kept' WHERE id = 1");
                assertThatThrownBy(() -> nested.executeWithoutResult(inner -> {
                            jdbc.update("UPDATE customers SET name = 'undone' WHERE id = 2");
                            jdbc.update(INSERT, "d", "1@x");
                        }))
                        .isInstanceOf(DuplicateKeyException.class);
                jdbc.update("UPDATE customers SET name = 'kept' WHERE id = 4");
            });
            assertThat(readOnly.<List<String>>execute(status -> jdbc.queryForList(
                            "SELECT c.name FROM customers c JOIN orders o ON o.id = c.id ORDER BY c.id", String.class)))
                    .containsExactly("kept", "c2", "c3", "kept");
            assertThatThrownBy(
                            () -> readOnly.executeWithoutResult(status -> jdbc.update("UPDATE orders SET total = 0")))
                    .isInstanceOf(DataAccessException.class)
                    .cause()
                    .hasFieldOrPropertyWithValue("SQLState", engine.usesConnectorJ() ? "S1009" : "25006");
            assertThat(jdbc.update("UPDATE orders SET total = 0")).isEqualTo(10);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void anOuterPoolsInitSqlReachesEveryNodeAndARefusalKeepsTheConnection(Engine engine) throws Exception {
        boolean maria = engine.isMySqlFamily();
        String zone = "SELECT DISTINCT " + (maria ? "@@time_zone" : "current_setting('TimeZone')")
                + " FROM customers WHERE id = ?";
        try (Fixture db = Shop.withRows(engine);
                HikariDataSource pool = pool(db);
                HikariDataSource other = pool(db)) {
            pool.setMaximumPoolSize(1);
            pool.setConnectionInitSql(maria ? "SET time_zone = '+09:00'" : "SET TIME ZONE 'Asia/Tokyo'");
            JdbcTemplate jdbc = new JdbcTemplate(pool);
            String set = maria ? "+09:00" : "Asia/Tokyo";
            for (int id = 1; id <= 2; id++) {
                assertThat(jdbc.queryForObject(zone, String.class, id)).isEqualTo(set);
                assertThat(new JdbcTemplate(other).queryForObject(zone, String.class, id))
                        .isNotEqualTo(set);
            }
            Object before = jdbc.execute((Connection connection) -> connection.unwrap(ShardConnection.class));
            assertThatThrownBy(() -> jdbc.execute("DROP TABLE orders_0"))
                    .cause()
                    .hasFieldOrPropertyWithValue("SQLState", "0AS00");
            assertThat(jdbc.<Object>execute((Connection connection) -> connection.unwrap(ShardConnection.class)))
                    .isSameAs(before);
        }
    }
}
