package io.shardjdbc.it.cache;

import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.ShardDataSource;
import io.shardjdbc.config.ClusterBuilder;
import io.shardjdbc.testkit.Account;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

/** No session gets from Redis what the database would not show it. */
class SharedAnswersTest {
    private static final String TABLES = "tables: {doc: {" + Rig.BY_ID + ", cache: {ttl: 10m}, counters: [tenant]}}";
    private static final String[] DOCUMENTS = {
        "CREATE TABLE doc (id INT PRIMARY KEY, tenant INT)", "INSERT INTO doc VALUES (1, 1), (2, 1), (3, 2)"
    };

    @Test
    void rowSecurityDecidesEveryCountAndResult() throws SQLException {
        try (Rig rig = Rig.of(POSTGRESQL, TABLES)) {
            Fixture db = rig.db();
            db.both(DOCUMENTS);
            db.assertSame("SELECT COUNT(*) FROM doc");
            db.administer("CREATE TABLE banned (id INT)", "GRANT SELECT ON banned TO PUBLIC");
            db.both(
                    "CREATE POLICY own ON doc USING (tenant::text = current_setting('app.tenant', true))",
                    "ALTER TABLE doc ENABLE ROW LEVEL SECURITY",
                    "ALTER TABLE doc FORCE ROW LEVEL SECURITY");
            for (String tenant : List.of("1", "2", "1", "2")) {
                db.both("SET app.tenant = " + tenant);
                db.assertSame("SELECT COUNT(*) FROM doc");
                db.assertSame("SELECT COUNT(*) FROM doc WHERE tenant = 1");
                db.assertSame("SELECT id FROM doc");
            }
            String narrower = " USING (id NOT IN (SELECT id FROM banned))";
            Sql.execute(db.node(1), "CREATE POLICY allowed ON doc_1 AS RESTRICTIVE" + narrower);
            Sql.execute(db.plain(), "CREATE POLICY allowed ON doc AS RESTRICTIVE" + narrower);
            db.assertSame("SELECT id FROM doc");
            db.administer("INSERT INTO banned VALUES (3)");

            db.assertSame("SELECT id FROM doc");
            db.assertSame("SELECT COUNT(*) FROM doc");
            assertThat(rig.shard("check")).contains("doc: It has row security");
        }
    }

    @Test
    void aCountNeedsTheRightToItsColumn() throws SQLException {
        try (Rig rig = Rig.of(POSTGRESQL, TABLES)) {
            Fixture db = rig.db();
            db.both(DOCUMENTS);
            db.assertSame("SELECT COUNT(*) FROM doc WHERE tenant = 1");
            Account account = db.createAccount();
            for (int node = 0; node < 2; node++) {
                db.database(node)
                        .administer(
                                "GRANT SELECT ON shard_catalog TO " + account.name(),
                                "GRANT SELECT (id) ON doc_" + node + " TO " + account.name());
            }
            try (Connection clerk = account.connect()) {
                assertThat(Sql.number(clerk, "SELECT COUNT(*) FROM doc")).isEqualTo(3);
                assertThatThrownBy(() -> Sql.number(clerk, "SELECT COUNT(*) FROM doc WHERE tenant = 1"))
                        .hasMessageContaining("denied");
            }
        }
    }

    @Test
    void dataSourcesOfTwoAccountsShareNoResult() throws SQLException {
        try (Rig rig = Rig.of(POSTGRESQL, TABLES)) {
            rig.db().both(DOCUMENTS);
            Account stranger = rig.db().createAccount();
            try (ShardDataSource owners = over(rig, Server.USER);
                    ShardDataSource strangers = over(rig, stranger.name());
                    Connection allowed = owners.getConnection();
                    Connection forbidden = strangers.getConnection()) {
                assertThat(Sql.column(allowed, "SELECT id FROM doc")).hasSize(3);
                assertThatThrownBy(() -> Sql.column(forbidden, "SELECT id FROM doc"))
                        .hasMessageContaining("denied");
            }
        }
    }

    private static ShardDataSource over(Rig rig, String user) throws SQLException {
        ClusterBuilder cluster =
                new ClusterBuilder().set("redis", Map.of("url", rig.redis().url()));
        for (int node = 0; node < 2; node++) {
            PGSimpleDataSource source = new PGSimpleDataSource();
            source.setUrl(rig.db().nodeUrl(node));
            source.setUser(user);
            source.setPassword(Server.PASSWORD);
            cluster.node("db" + node, source);
        }
        cluster.table(
                "doc", Map.of("key", "id", "rule", Map.of("type", "mod", "count", 2), "cache", Map.of("ttl", "10m")));
        return new ShardDataSource(cluster.build());
    }

    @Test
    void aRevokedRightEndsCountsAndResults() throws SQLException {
        try (Rig rig = Rig.of(POSTGRESQL, TABLES)) {
            Fixture db = rig.db();
            db.both(DOCUMENTS);
            db.assertSame("SELECT COUNT(*) FROM doc");
            db.assertSame("SELECT id FROM doc");

            db.both("REVOKE SELECT ON doc FROM " + Server.USER);

            db.assertSameError("SELECT COUNT(*) FROM doc");
            db.assertSameError("SELECT id FROM doc");
        }
    }
}
