package io.shardjdbc.it.applications;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.OnEngines;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.util.List;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.envers.AuditReader;
import org.hibernate.envers.AuditReaderFactory;
import org.hibernate.envers.Audited;
import org.hibernate.envers.query.AuditEntity;

class EnversTest {
    @Audited
    @Entity(name = "Wallet")
    @Table(name = "wallet")
    static class Wallet {
        @Id
        @GeneratedValue
        Long id;

        int balance;

        @Override
        public String toString() {
            return id + " has " + balance;
        }
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void theSchemaValidatesAndPastStatesAreRead(Engine engine) throws Exception {
        assertThat(Deployment.compare(engine, EnversTest::run, "wallet_AUD.id", "wallet.id", "REVINFO.REV"))
                .startsWith(List.of(1, 2, 3), "2 has 0");
    }

    private static SessionFactory open(Deployment database, String schemaAction) {
        Configuration configuration = new Configuration()
                .addAnnotatedClass(Wallet.class)
                .setProperty("hibernate.hbm2ddl.auto", schemaAction)
                .setProperty("hibernate.hbm2ddl.halt_on_error", true);
        configuration.getProperties().put("jakarta.persistence.nonJtaDataSource", database.pool());
        return configuration.buildSessionFactory();
    }

    private static List<?> run(Deployment database) {
        open(database, "create-only").close();
        try (SessionFactory hibernate = open(database, "validate")) {
            hibernate.inTransaction(
                    session -> Stream.generate(Wallet::new).limit(12).forEach(session::persist));
            hibernate.inTransaction(session -> session.createQuery("from Wallet where id < 7", Wallet.class)
                    .list()
                    .forEach(wallet -> wallet.balance += 5));
            hibernate.inTransaction(session -> session.remove(session.find(Wallet.class, 2L)));
            return hibernate.fromTransaction(session -> {
                AuditReader audit = AuditReaderFactory.get(session);
                return List.of(
                        audit.getRevisions(Wallet.class, 2L),
                        audit.find(Wallet.class, 2L, 1).toString(),
                        audit.createQuery()
                                .forEntitiesAtRevision(Wallet.class, 3)
                                .addOrder(AuditEntity.id().asc())
                                .getResultList()
                                .toString());
            });
        }
    }
}
