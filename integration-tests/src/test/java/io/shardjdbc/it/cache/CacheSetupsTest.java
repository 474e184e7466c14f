package io.shardjdbc.it.cache;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static io.shardjdbc.testkit.Sql.column;
import static io.shardjdbc.testkit.Sql.execute;
import static io.shardjdbc.testkit.Sql.number;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.ShardXADataSource;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.PrivateServer;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.io.File;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.Test;

/** All three options together, among the other things that an application has. */
class CacheSetupsTest {
    private static final String TABLES =
            "tables:\n  article: {" + Rig.BY_ID + ", offload: [body], cache: {ttl: 10m}, counters: [author]}\n";
    private static final String CREATE = "CREATE TABLE article (id BIGINT PRIMARY KEY, author INT, body TEXT)";
    private static final String INSERT = "INSERT INTO article VALUES (1, 7, 'one'), (2, 7, 'two')";
    private static final String BODIES = "SELECT body FROM article ORDER BY id";
    private static final String COUNT = "SELECT COUNT(*) FROM article WHERE author = 7";

    @Entity(name = "Article")
    @Table(name = "article")
    static class Article {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;

        int author = 7;
        String body;
    }

    private record BranchId() implements Xid {
        @Override
        public int getFormatId() {
            return 1;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return new byte[] {1};
        }

        @Override
        public byte[] getBranchQualifier() {
            return new byte[] {2};
        }
    }

    static final class Connect {
        public static void main(String[] arguments) {
            try (Connection connection = DriverManager.getConnection(arguments[0])) {
                System.out.println("connected to " + connection.getCatalog());
            } catch (SQLException e) {
                System.out.println(e.getSQLState() + " " + e.getMessage());
            }
        }
    }

    private static void assertWorks(Connection db) throws SQLException {
        assertThat(column(db, BODIES)).containsExactly("one", "two");
        assertThat(number(db, COUNT)).isEqualTo(2);
        execute(db, "DELETE FROM article WHERE id = 1");
        assertThat(column(db, BODIES)).containsExactly("two");
        assertThat(number(db, COUNT)).isEqualTo(1);
    }

    @Test
    void sentinelsAndClustersAreReachedAsConfigured() throws SQLException {
        try (Redises sentinel = Redises.sentinel();
                Redises cluster = Redises.cluster()) {
            for (String redis : List.of(
                    "sentinel: {master: main, servers: ['127.0.0.1:%d'], password: watcher}, database: 2"
                            .formatted(sentinel.servers().get(2).port()),
                    "cluster: ['127.0.0.1:%d']"
                            .formatted(cluster.servers().get(1).port()))) {
                String yaml = "redis: {" + redis + ", password: " + Redises.PASSWORD + "}\n" + TABLES;
                try (Fixture db = Fixture.create(Engine.H2, 2, yaml)) {
                    execute(db.sharded(), CREATE, INSERT);
                    assertWorks(db.sharded());
                }
            }
        }
    }

    @Test
    void withoutThePluginTheRemedyIsNamed() throws SQLException {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !entry.contains("cache-plugin"))
                .collect(Collectors.joining(File.pathSeparator));
        try (Rig rig = Rig.of(Engine.POSTGRESQL, TABLES);
                ChildJvm application = ChildJvm.java(List.of(
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        classPath,
                        Connect.class.getName(),
                        rig.db().url()))) {
            assertThat(application.awaitLine("F0000")).contains("article", "shard-cache-plugin");
        }
    }

    @Test
    void hibernateSeesPlainColumns() throws SQLException {
        try (Rig rig = Rig.of(Engine.POSTGRESQL, TABLES);
                SessionFactory factory = new Configuration()
                        .addAnnotatedClass(Article.class)
                        .setProperty("jakarta.persistence.jdbc.url", rig.db().url())
                        .setProperty("hibernate.hbm2ddl.auto", "update")
                        .buildSessionFactory()) {
            Article article = new Article();
            article.body = "draft";
            factory.inTransaction(session -> session.persist(article));
            factory.inTransaction(session -> session.find(Article.class, article.id).body += " two");
            List<Article> found = factory.fromTransaction(
                    session -> session.createSelectionQuery("from Article where body like :words", Article.class)
                            .setParameter("words", "%two")
                            .list());
            assertThat(found).extracting(each -> each.body).containsExactly("draft two");
            assertThat(number(rig.db().sharded(), COUNT)).isEqualTo(1);
            assertThat(rig.valueKeys()).hasSize(2);
        }
    }

    @Test
    void aMigrationMayCreateFillAndDropInTransactions() throws SQLException {
        try (Rig rig = Rig.of(Engine.POSTGRESQL, TABLES);
                Connection migration = rig.otherProcess()) {
            migration.setAutoCommit(false);
            execute(migration, CREATE, INSERT);
            migration.commit();
            assertWorks(rig.db().sharded());

            execute(migration, "TRUNCATE article");
            migration.commit();
            assertThat(column(rig.db().sharded(), BODIES)).isEmpty();
            assertThat(number(rig.db().sharded(), COUNT)).isZero();
            execute(migration, "DROP TABLE article");
            migration.commit();
            assertThat(rig.shard("maintain", "--dry-run")).contains("values found: 2");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aManagedTransactionKeepsItsMarksWhilePrepared(Engine engine) throws Exception {
        try (Rig rig = Rig.of(engine, TABLES);
                ShardXADataSource source = new ShardXADataSource()) {
            Connection reader = rig.db().sharded();
            execute(reader, CREATE);
            source.setUrl(rig.db().url());
            XAConnection managed = source.getXAConnection();
            XAResource resource = managed.getXAResource();
            Xid id = new BranchId();
            resource.start(id, XAResource.TMNOFLAGS);
            execute(managed.getConnection(), INSERT);
            resource.end(id, XAResource.TMSUCCESS);
            resource.prepare(id);
            assertThat(column(reader, BODIES)).isEmpty();
            assertThat(number(reader, COUNT)).isZero();
            resource.commit(id, false);
            managed.close();
            assertWorks(reader);
        }
    }

    @Test
    void aLaggingReplicaNeverFillsTheCache() throws SQLException {
        try (PrivateServer primary = PrivateServer.startPrimary(Engine.POSTGRESQL);
                PrivateServer replica = primary.startReplica();
                Rig rig = Rig.of(
                        Fixture.builder(Engine.POSTGRESQL)
                                .on(primary)
                                .nodeOptions((index, database) ->
                                        "replicas: ['" + replica.server().url(database.name()) + "']"),
                        "read-from: replicas\n" + TABLES);
                Connection reader = rig.otherProcess()) {
            execute(rig.db().sharded(), CREATE);
            replica.catchUpWith(primary);
            String hinted = "/* shard: replica */ " + BODIES;
            assertThat(column(reader, hinted)).isEmpty();
            replica.pauseReplication();
            execute(rig.db().sharded(), INSERT);
            assertThat(column(reader, hinted)).isEmpty();
            assertWorks(reader);
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void rowsAreImportedAndReshardedWithTheirValues(Engine engine) throws SQLException {
        try (Rig rig = Rig.of(engine, TABLES)) {
            Fixture db = rig.db();
            execute(db.plain(), CREATE, INSERT);
            String source = db.plainUrl() + "?user=app&password=app";
            rig.shard("import", "--from", source);
            rig.shard("offload", "--table", "article");
            rig.shard("verify", "--against", source);
            String wider = Rig.yaml(rig.redis().url(), TABLES.replace("count: 2", "count: 3"));
            Path config = db.writeConfig("wider.yaml", wider);
            rig.shard("reshard", "--to", config.toString());
            assertThat(Rig.shard(config, "maintain").text()).contains("collected: 0");
            try (Connection resharded = rig.connect(wider)) {
                assertWorks(resharded);
            }
        }
    }
}
