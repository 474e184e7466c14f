package io.shardjdbc.it.schema;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Account;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** One account owns the tables and another writes to them. */
class AccountsTest {
    private static final String TABLES = """
            tables:
              visit: {key: seen, rule: {type: month, begin: 2021-01-01}}
              team: {key: id, rule: {type: mod, count: 2}}
              player: {key: id, rule: {type: mod, count: 2}}
            """;

    private static void assertRefused(Connection connection, String sql, String remedy) {
        assertThatThrownBy(() -> Sql.execute(connection, sql))
                .hasFieldOrPropertyWithValue("SQLState", "0AS00")
                .hasMessageContaining(remedy);
    }

    private static void assertNoNewTable(Fixture db) throws SQLException {
        for (int node = 0; node < 2; node++) {
            assertThat(Sql.rows(
                            db.node(node),
                            "SELECT table_name FROM information_schema.tables WHERE table_schema IN ('public', ?)"
                                    + " AND (table_name LIKE 'shard_draft%' OR table_name LIKE 'visit_2021%')",
                            db.database(node).name()))
                    .isEmpty();
        }
    }

    @OnEngines(POSTGRESQL)
    void aNewShardHasTheTablesOwnerGrantsAndPoliciesOrIsNotMade(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            Account writer = db.createAccount();
            db.both(
                    "CREATE TABLE visit (id INT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, seen DATE NOT NULL, who TEXT)",
                    "ALTER TABLE visit ENABLE ROW LEVEL SECURITY",
                    "CREATE POLICY mine ON visit USING (who = current_user)",
                    "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO " + writer.name(),
                    "GRANT REFERENCES (who) ON visit TO " + writer.name());
            String first = "INSERT INTO visit (seen, who) VALUES ('2021-02-03', current_user)";
            try (Connection sharded = writer.connect();
                    Connection plain = writer.connectPlain()) {
                assertRefused(sharded, first, "shard maintain");
                db.grantListedRights(writer);
                assertRefused(sharded, first, "shard maintain");
                assertNoNewTable(db);

                db.both("INSERT INTO visit (seen, who) VALUES ('2021-02-01', 'somebody')");
                Sql.execute(sharded, first);
                Sql.execute(plain, first);
                assertThat(Sql.rows(sharded, "SELECT seen, who FROM visit"))
                        .isEqualTo(Sql.rows(plain, "SELECT seen, who FROM visit"));

                db.database(0).administer("GRANT app TO " + writer.name());
                db.administer(
                        "ALTER DEFAULT PRIVILEGES FOR ROLE " + writer.name() + " GRANT SELECT ON TABLES TO PUBLIC");
                Sql.execute(sharded, first.replace("-02-", "-04-"));
            }
            String access =
                    "SELECT relowner::regrole, relrowsecurity, ARRAY(SELECT unnest(relacl)::text ORDER BY 1), attacl, polname FROM pg_class c"
                            + " JOIN pg_attribute ON attrelid = c.oid AND attname = 'who' JOIN pg_policy ON polrelid = c.oid WHERE relname = ?";
            assertThat(Sql.rows(db.node(1), access, "visit_202104")).isEqualTo(Sql.rows(db.plain(), access, "visit"));
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aNewShardHasTheTablesTriggersInTheirModeOrIsNotMade(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE visit (id INT, seen DATE NOT NULL, who VARCHAR(30))",
                    "SET sql_mode = 'PIPES_AS_CONCAT'",
                    "CREATE TRIGGER greet BEFORE INSERT ON visit FOR EACH ROW SET NEW.who = NEW.who || ', it''s \\\\ turn'",
                    "CREATE TRIGGER mark BEFORE INSERT ON visit FOR EACH ROW PRECEDES greet SET NEW.who = '>' || NEW.who",
                    "SET sql_mode = DEFAULT");
            String first = "INSERT INTO visit VALUES (1, '2021-02-03', 'Ann')";
            for (String rights :
                    List.of("", ", CREATE, DROP, ALTER", ", CREATE, ALTER, TRIGGER", ", CREATE, DROP, TRIGGER")) {
                Account writer = db.createAccount();
                db.administer("GRANT SELECT, INSERT, UPDATE, DELETE" + rights + " ON * TO " + writer.name());
                try (Connection sharded = writer.connect()) {
                    assertRefused(sharded, first, "shard maintain");
                }
                assertNoNewTable(db);
            }
            db.assertSame(first);
            db.assertSameTables("visit");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aTableWithoutTriggersGetsNewShardsFromAnAccountThatMayMakeNone(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE visit (id INT, seen DATE NOT NULL)");
            Account writer = db.createAccount();
            db.administer("GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, ALTER ON * TO " + writer.name());
            try (Connection sharded = writer.connect();
                    Connection plain = writer.connectPlain()) {
                Sql.execute(sharded, "INSERT INTO visit VALUES (1, '2021-02-03')");
                Sql.execute(plain, "INSERT INTO visit VALUES (1, '2021-02-03')");
            }
            db.assertSameTables("visit");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aTransactionReadsThePeriodThatItBegan(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE visit (id INT PRIMARY KEY, seen DATE NOT NULL)",
                    "BEGIN",
                    "INSERT INTO visit VALUES (1, '2021-01-03')",
                    "INSERT INTO visit VALUES (2, '2021-02-03')");
            db.assertSameTables("visit");
            db.both("INSERT INTO visit VALUES (3, '2021-03-03')");
            if (engine.isMySql()) {
                assertThat(db.assertRefused("SELECT * FROM visit").getMessage()).contains("READ COMMITTED");
                db.both("COMMIT");
            }
            db.assertSameTables("visit");
        }
    }

    @OnEngines(POSTGRESQL)
    void newKeysAreCheckedAgainstRowsThatPoliciesHide(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE team (id INT PRIMARY KEY)",
                    "CREATE TABLE player (id INT PRIMARY KEY, shirt INT, tag INT, team INT, former INT)",
                    "INSERT INTO team VALUES (1), (2)",
                    "INSERT INTO player VALUES (1, 7, 1, 2, 9), (2, 7, 2, 2, 2)");
            for (String table : List.of("team", "player")) {
                db.both(
                        "ALTER TABLE " + table + " ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
                        "CREATE POLICY later ON " + table + " USING (id > 1)");
            }
            db.assertSameError("ALTER TABLE player ADD UNIQUE (shirt)");
            db.assertSameError("CREATE UNIQUE INDEX CONCURRENTLY one_shirt ON player (shirt)");
            // Under FORCE a plain database overlooks this orphan, so it cannot say what is right.
            db.assertFails("23503", "ALTER TABLE player ADD FOREIGN KEY (former) REFERENCES team");
            db.assertSame("ALTER TABLE player ADD UNIQUE (tag), ADD FOREIGN KEY (team) REFERENCES team");
            db.assertSameError("INSERT INTO player VALUES (4, 8, 1, NULL, NULL)");
            db.assertSameTables("team", "player");
        }
    }

    @OnEngines(POSTGRESQL)
    void anIndexTableShowsNoKeyThatAPolicyHides(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE player (id INT PRIMARY KEY, shirt INT UNIQUE)",
                    "CREATE TABLE loot (shirt INT)",
                    "INSERT INTO player VALUES (1, 7), (2, 8)",
                    "ALTER TABLE player ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
                    "CREATE POLICY later ON player USING (id > 1)");
            String index = Sql.rows(db.node(0), "SELECT tablename FROM pg_tables WHERE tablename LIKE 'shard_index%'")
                    .get(0);
            for (String use : List.of(
                    "SELECT * FROM %s",
                    "TABLE public.\"%s\"",
                    "SELECT 1 FROM player, %S",
                    "ANALYZE loot; SELECT * FROM %s",
                    "INSERT INTO loot SELECT shirt FROM %s",
                    "DELETE FROM %s RETURNING *",
                    "CREATE VIEW seen AS SELECT * FROM %s",
                    "PREPARE seen AS SELECT * FROM %s")) {
                assertRefused(db.sharded(), use.formatted(index), "policies hide");
            }
            Sql.execute(db.sharded(), "ANALYZE " + index);
            db.assertSame("SELECT id FROM player WHERE shirt IN (7, 8)");
        }
    }

    @OnEngines(POSTGRESQL)
    void indexTablesFollowTheTablesOwner(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            Account heir = db.createAccount();
            db.grantListedRights(heir);
            db.database(0).administer("GRANT " + heir.name() + " TO app");
            db.both(
                    "CREATE TABLE player (id INT PRIMARY KEY, shirt INT UNIQUE, tag INT)",
                    "ALTER TABLE player OWNER TO " + heir.name(),
                    "ALTER TABLE player ADD UNIQUE (tag)");
            assertThat(Sql.rows(db.node(0), "SELECT tableowner FROM pg_tables WHERE tablename LIKE 'shard_index%'"))
                    .containsExactly(heir.name(), heir.name());
        }
    }
}
