package io.shardjdbc.it.ids;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** With one physical connection for each node, every logical connection gets the one that another has just used. */
class LastIdsTest {
    private static final String[] TABLES = {"by_id", "by_v", "copied", "remote", "unlisted"};
    private static final int STEPS = 150;

    private static Fixture onePhysicalConnection(Engine engine, String urlOptions) throws SQLException {
        return Schemas.with(
                Fixture.builder(engine).urlOptions(urlOptions).nodeOptions("pool: {maximumPoolSize: 1}"), TABLES);
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void lastInsertIdIsEachConnectionsOwn(Engine engine) throws SQLException {
        try (Fixture db = onePhysicalConnection(engine, "")) {
            boolean sequences = !engine.isMySql();
            if (sequences) {
                db.both("CREATE SEQUENCE s");
            }
            db.both("CREATE PROCEDURE add_one() INSERT INTO unlisted (v) VALUES (LAST_INSERT_ID())");
            interleave(
                    db,
                    List.of(
                            "INSERT INTO %s (v) VALUES (1)",
                            "INSERT INTO %s (v) VALUES (1), (2), (3)",
                            "INSERT INTO %s VALUES (NULL, 4)",
                            "INSERT INTO %s SET v = 5",
                            "INSERT INTO %s VALUES (%d, 6)",
                            "INSERT INTO %s (v) VALUES (LAST_INSERT_ID())",
                            "INSERT INTO %s (v) SELECT 7 FROM DUAL WHERE 1 = 0",
                            "INSERT IGNORE INTO %s VALUES (1, 8)",
                            "UPDATE unlisted SET v = LAST_INSERT_ID(v + 100) WHERE id = 1",
                            "UPDATE by_id SET v = LAST_INSERT_ID(v + 100) WHERE id = 1",
                            "SELECT LAST_INSERT_ID(55)",
                            "SELECT v FROM %s WHERE id = LAST_INSERT_ID()",
                            sequences ? "SELECT NEXT VALUE FOR s" : "SELECT 1",
                            "CALL add_one()"),
                    List.of("SELECT LAST_INSERT_ID(), last_insert_id() + 1, @@identity AS i"
                            + (sequences ? ", LASTVAL(s), PREVIOUS VALUE FOR s" : "")));
        }
    }

    @Test
    void discardAndDropForgetTheIdsThatWereDrawn() throws SQLException {
        try (Fixture db = onePhysicalConnection(Engine.POSTGRESQL, "")) {
            for (String discard : List.of("DISCARD SEQUENCES", "DISCARD ALL")) {
                for (String table : List.of("by_id", "unlisted")) {
                    db.both("INSERT INTO " + table + " (v) VALUES (1)", "DISCARD PLANS");
                    db.assertSame("SELECT lastval()");
                    db.both(discard);
                    db.assertSameError("SELECT lastval()");
                    db.assertSameError("SELECT currval('" + table + "_id_seq')");
                }
            }
            db.both("DISCARD SEQUENCES; INSERT INTO by_id (v) VALUES (2)");
            db.assertSame("SELECT lastval()");

            db.both("CREATE SEQUENCE a", "CREATE SEQUENCE b", "SELECT nextval('a')", "SELECT nextval('b')");
            db.both("DROP SEQUENCE a");
            db.assertSame("SELECT lastval()");
            db.both("DROP SEQUENCE b", "CREATE SEQUENCE b");
            db.assertSameError("SELECT lastval()");
            db.assertSameError("SELECT currval('b')");
            db.both("INSERT INTO by_id (v) VALUES (3)", "DROP TABLE by_id");
            db.assertSameError("SELECT lastval()");
        }
    }

    @Test
    void currvalAndLastvalAreEachConnectionsOwn() throws SQLException {
        try (Fixture db = onePhysicalConnection(Engine.POSTGRESQL, "")) {
            db.administer("CREATE SCHEMA aside AUTHORIZATION " + Server.USER);
            db.both(
                    "CREATE SEQUENCE s",
                    "CREATE TABLE aside.t (id SERIAL, v INT)",
                    "CREATE TABLE numbered (id INT)",
                    "CREATE FUNCTION number() RETURNS trigger LANGUAGE plpgsql"
                            + " AS $$ BEGIN NEW.id := nextval('s'); RETURN NEW; END $$",
                    "CREATE TRIGGER number BEFORE INSERT ON numbered FOR EACH ROW EXECUTE FUNCTION number()",
                    "CREATE FUNCTION add_one() RETURNS void LANGUAGE sql AS 'INSERT INTO unlisted (v) VALUES (9)'");
            interleave(
                    db,
                    List.of(
                            "INSERT INTO %s (v) VALUES (1)",
                            "INSERT INTO %s (v) VALUES (1), (2), (3) RETURNING id",
                            "INSERT INTO %s VALUES (DEFAULT, 4)",
                            "INSERT INTO %s VALUES (%d, 6)",
                            "SELECT nextval('s'); INSERT INTO %s (v) VALUES (currval('s'))",
                            "INSERT INTO by_id VALUES (nextval('by_id_id_seq'), 5)",
                            "INSERT INTO %s (v) SELECT 7 WHERE false",
                            "WITH made AS (INSERT INTO unlisted (v) VALUES (8) RETURNING id) SELECT * FROM made",
                            "SELECT nextval('s')",
                            "SELECT nextval('public.s'::regclass), currval('s')",
                            "SELECT nextval('s') FROM generate_series(1, 3)",
                            "SELECT nextval('s') WHERE false",
                            "INSERT INTO %s (v) VALUES (0); SELECT v FROM %1$s WHERE id = currval('%1$s_id_seq')",
                            "INSERT INTO aside.t (v) VALUES (1); SELECT currval('aside.t_id_seq')",
                            "INSERT INTO numbered VALUES (0)",
                            "SELECT add_one()"),
                    List.of(
                            "SELECT lastval()",
                            "SELECT currval('S')::text",
                            "SELECT currval(pg_get_serial_sequence('%s', 'id')) AS id, currval('%1$s_id_seq') + 0"));
        }
    }

    @Test
    void h2RemembersForEachConnectionInItsMySqlMode() throws SQLException {
        try (Fixture db = onePhysicalConnection(Engine.H2, ";MODE=MySQL")) {
            db.both("CREATE SEQUENCE s");
            interleave(
                    db,
                    List.of(
                            "INSERT INTO %s (v) VALUES (1)",
                            "INSERT INTO %s (v) VALUES (1), (2)",
                            "INSERT INTO %s VALUES (%d, 6); INSERT INTO %1$s (v) VALUES (7)",
                            "SELECT NEXT VALUE FOR s"),
                    List.of(
                            "SELECT LAST_INSERT_ID() AS id",
                            "SELECT CURRENT VALUE FOR s AS id",
                            "SELECT CURRVAL('s') AS id"));
        }
    }

    @Test
    void aSequenceDroppedBehindTheDriversBackDoesNotFailTheTransaction() throws SQLException {
        try (Fixture db = Schemas.with(Engine.POSTGRESQL, "unlisted")) {
            Sql.execute(db.sharded(), "BEGIN", "INSERT INTO unlisted (v) VALUES (1)", "COMMIT");
            assertThat(Sql.number(db.sharded(), "SELECT lastval()")).isOne();
            Sql.execute(db.node(0), "ALTER TABLE unlisted ALTER id SET DEFAULT 9", "DROP SEQUENCE unlisted_id_seq");

            Sql.execute(db.sharded(), "BEGIN", "INSERT INTO unlisted (v) VALUES (2)", "COMMIT");

            assertThat(Sql.column(db.node(0), "SELECT id FROM unlisted ORDER BY id"))
                    .containsExactly("1", "9");
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void askingForTheIdLosesNeitherWarningsNorKeys(Engine engine) throws SQLException {
        try (Fixture db = Schemas.with(engine, "unlisted");
                Statement insert = db.sharded().createStatement()) {
            insert.executeUpdate("INSERT IGNORE INTO unlisted (v) VALUES ('seven')", Statement.RETURN_GENERATED_KEYS);

            assertThat((Throwable) insert.getWarnings()).hasMessageContaining("seven");
            assertThat(Answer.of(insert.getGeneratedKeys()).rows()).hasSize(1);
        }
    }

    @Test
    void aDrawIsSeenWhateverTheFetchSize() throws SQLException {
        try (Fixture db = Schemas.with(Engine.POSTGRESQL);
                Statement statement = db.sharded().createStatement()) {
            Sql.execute(db.sharded(), "CREATE SEQUENCE s", "SELECT nextval('s')");
            statement.setFetchSize(10);
            statement.executeQuery("SELECT nextval('s')").close();

            assertThat(Sql.number(db.sharded(), "SELECT currval('s')")).isEqualTo(2);
        }
    }

    @Test
    void aSequenceMayBeNamedByAParameter() throws SQLException {
        try (Fixture db = Schemas.with(Engine.POSTGRESQL, "by_id")) {
            db.both("CREATE SEQUENCE s START 20", "INSERT INTO by_id (v) VALUES (1), (2)");

            db.assertSame("SELECT nextval(?)", "s");
            db.assertSame("SELECT currval(?), currval(pg_get_serial_sequence(?, ?))", "s", "by_id", "id");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void anUpsertCanHandBackTheIdOfTheRowThatItFound(Engine engine) throws SQLException {
        try (Fixture db = Schemas.with(engine, "by_v", "by_id")) {
            for (String table : List.of("by_v", "by_id")) {
                db.both(
                        "CREATE UNIQUE INDEX one_v ON " + table + " (v)",
                        "INSERT INTO " + table + " (v) VALUES (1), (2), (3)");
                db.assertSame(
                        "INSERT INTO " + table + " (v) VALUES (2) ON DUPLICATE KEY UPDATE id = LAST_INSERT_ID(id)");
                db.both("SET @found = LAST_INSERT_ID()");

                assertThat(Sql.number(db.sharded(), "SELECT @found")).as(table).isEqualTo(2);
            }
        }
    }

    /** Two connections take random steps, and both are asked after each. */
    private static void interleave(Fixture db, List<String> steps, List<String> questions) throws SQLException {
        Random random = new Random(16);
        try (Connection otherSharded = db.connect();
                Connection otherPlain = DriverManager.getConnection(db.plainUrl(), Server.USER, Server.PASSWORD)) {
            List<Connection> sharded = List.of(db.sharded(), otherSharded);
            List<Connection> plain = List.of(db.plain(), otherPlain);
            for (int step = 1; step <= STEPS; step++) {
                String table = TABLES[random.nextInt(TABLES.length)];
                String sql = steps.get(random.nextInt(steps.size())).formatted(table, step * 1000);
                int actor = random.nextInt(2);
                for (String part : sql.split("; ", -1)) {
                    Answer expected = Answer.of(plain.get(actor), part);
                    assertThat((Throwable) expected.failure()).as(part).isNull();
                    assertThat(Answer.of(sharded.get(actor), part).differenceFrom(expected))
                            .as(part)
                            .isEmpty();
                }
                for (int asked = 0; asked < 2; asked++) {
                    String question =
                            questions.get(random.nextInt(questions.size())).formatted(table);
                    assertThat(Answer.of(sharded.get(asked), question)
                                    .differenceFrom(Answer.of(plain.get(asked), question)))
                            .as("%s on connection %d, after %s on %d in step %d", question, asked, sql, actor, step)
                            .isEmpty();
                }
            }
            db.assertSameTables(TABLES);
        }
    }
}
