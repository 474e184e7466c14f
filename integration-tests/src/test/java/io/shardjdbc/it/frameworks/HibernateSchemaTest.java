package io.shardjdbc.it.frameworks;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.io.StringWriter;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

class HibernateSchemaTest {
    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aSecondUpdateFindsNoMoreToDoThanOnAPlainDatabase(Engine engine) throws Exception {
        try (Fixture db = Shop.empty(engine)) {
            Entities.open(db, "update").close();
            plain(db, "update").buildSessionFactory().close();
            assertThat(pendingUpdate(Entities.configuration(db, "none")))
                    .isEqualTo(pendingUpdate(plain(db, "none")))
                    .doesNotContain("create ", "foreign key");
            Entities.open(db, "update").close();
            Entities.open(db, "validate").close();

            Sql.execute(db.sharded(), "ALTER TABLE order_lines DROP COLUMN quantity");
            assertThatThrownBy(() -> Entities.open(db, "validate")).hasMessageContaining("quantity");
            Entities.open(db, "update").close();
            assertThat(Sql.rows(db.sharded(), "SELECT quantity FROM order_lines"))
                    .isEmpty();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void createReplacesTheTablesAndDropRemovesThem(Engine engine) throws Exception {
        try (Fixture db = Shop.empty(engine)) {
            // MySQL has no ALTER TABLE IF EXISTS, so Hibernate fails to drop the keys of tables that are not there.
            Entities.open(db, engine.isMySql() ? "create-only" : "create").close();
            Sql.execute(db.sharded(), "INSERT INTO customers (email) VALUES ('a')");
            try (SessionFactory again = Entities.open(db, "create-drop")) {
                assertThat(again.<Long>fromSession(s -> s.createQuery("select count(*) from Customer", Long.class)
                                .getSingleResult()))
                        .isZero();
            }
            db.assertSameError("SELECT * FROM customers");
        }
    }

    private static Configuration plain(Fixture db, String schemaAction) throws Exception {
        return Entities.configuration(db, schemaAction)
                .setProperty("jakarta.persistence.jdbc.url", db.plainUrl())
                .setCredentials(Server.USER, Server.PASSWORD);
    }

    private static String pendingUpdate(Configuration configuration) {
        StringWriter script = new StringWriter();
        configuration.setProperty("jakarta.persistence.schema-generation.scripts.action", "update");
        configuration.getProperties().put("jakarta.persistence.schema-generation.scripts.create-target", script);
        configuration.buildSessionFactory().close();
        return script.toString();
    }
}
