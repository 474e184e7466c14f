package io.shardjdbc.it.policy;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VersionsAndStatesTest {
    private static final String ROWS = "SELECT id, state, version FROM doc ORDER BY id";
    private static final String CONFIG = """
            tables:
              doc:
                key: owner
                rule: {type: mod, count: 4}
                version: version
                states: {column: state, transitions: {draft: [published, dropped], published: [archived]}}
              job: {broadcast: true, states: {column: step, transitions: {1: [2], 2: [3]}}}
            """;

    private static Fixture drafts(Engine engine) throws SQLException {
        Fixture db = Fixture.create(engine, 2, CONFIG);
        Sql.execute(
                db.sharded(),
                "CREATE TABLE doc (id INT PRIMARY KEY, owner INT NOT NULL, state VARCHAR(10), version INT, v INT)",
                "INSERT INTO doc VALUES (1, 1, 'draft', 0, 0), (2, 2, 'draft', 0, 0), (3, 3, NULL, NULL, 0)");
        return db;
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void everyUpdateCountsUnlessItAssignsTheVersion(Engine engine) throws SQLException {
        try (Fixture db = drafts(engine)) {
            Connection c = db.sharded();
            Sql.execute(c, "UPDATE doc SET v = 1", "UPDATE doc d SET owner = 6 WHERE d.id = 1");
            assertThat(Sql.update(c, "UPDATE doc SET v = ?, version = ? WHERE id = ? AND version = ?", 2, 7, 2, 1))
                    .isOne();
            assertThat(Sql.update(c, "UPDATE doc SET v = 3 WHERE id = 1 AND version = 1"))
                    .isZero();

            assertThat(Sql.rows(c, ROWS)).containsExactly("1|draft|2", "2|draft|7", "3|NULL|1");
        }
    }

    @OnEngines
    void aForbiddenTransitionFailsTheWholeStatement(Engine engine) throws SQLException {
        try (Fixture db = drafts(engine)) {
            Connection c = db.sharded();
            Sql.update(c, "UPDATE doc SET state = ?, v = ? WHERE owner = ?", "published", 5, 1);
            Sql.update(c, "UPDATE doc SET state = ? WHERE id = ?", "draft", 2);
            Sql.update(c, "UPDATE doc SET state = NULL WHERE id = 3");
            List<String> before = Sql.rows(c, ROWS);

            assertThat(db.assertFails("23514", "UPDATE doc SET state = 'archived' WHERE id < 3")
                            .getMessage())
                    .contains(".state", "draft=[published, dropped]");
            db.assertFails("23514", "UPDATE doc SET state = ? WHERE owner = ?", "draft", 1);
            db.assertFails("23514", "UPDATE doc SET state = NULL WHERE id = 2");
            db.assertFails("23514", "UPDATE doc SET state = 'draft' WHERE id = 3");
            db.assertFails("23514", "UPDATE doc SET owner = 9, state = CONCAT('arch', 'ived') WHERE id = 2");
            db.assertRefused("UPDATE doc SET state = DEFAULT");

            assertThat(before).containsExactly("1|published|1", "2|draft|1", "3|NULL|1");
            assertThat(Sql.rows(c, ROWS)).isEqualTo(before);
            assertThat(Sql.update(c, "UPDATE doc SET state = 'nowhere' WHERE id = 4"))
                    .isZero();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void statesMayBeNumbersAndBatchesAreGuarded(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, CONFIG)) {
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE job (id INT PRIMARY KEY, step SMALLINT)",
                    "INSERT INTO job VALUES (1, 1)");
            Sql.update(db.sharded(), "UPDATE job SET step = step + 1");
            try (PreparedStatement update = db.sharded().prepareStatement("UPDATE job SET step = ?")) {
                update.setInt(1, 1);
                update.addBatch();
                assertThatThrownBy(update::executeBatch)
                        .isInstanceOfSatisfying(
                                BatchUpdateException.class,
                                e -> assertThat(e.getSQLState()).isEqualTo("23514"));
            }

            assertThat(Sql.rows(db.node(1), "SELECT * FROM job")).containsExactly("1|2");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            MARIADB    | ENUM('published', 'dropped', 'archived', 'draft')
            POSTGRESQL | CHAR(12)
            H2         | CHAR(12)
            """)
    void statesMayBePaddedOrEnumerated(Engine engine, String type) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, CONFIG)) {
            db.both("CREATE TABLE doc (owner INT PRIMARY KEY, version INT, state " + type + ")");
            db.both(
                    "INSERT INTO doc VALUES (1, 0, 'draft'), (2, 0, 'published')",
                    "UPDATE doc SET state = 'published'");

            db.assertFails("23514", "UPDATE doc SET state = 'draft'");
            db.assertSame("SELECT owner, state FROM doc");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void upsertsAreUpdatesToo(Engine engine) throws SQLException {
        String upsert = "INSERT INTO doc VALUES (1, 1, ?, 0, 0) "
                + (engine.isMySqlFamily()
                        ? "ON DUPLICATE KEY UPDATE state = VALUES(state)"
                        : "ON CONFLICT (id) DO UPDATE SET state = excluded.state");
        try (Fixture db = drafts(engine)) {
            db.assertFails("23514", upsert, "archived");
            Sql.update(db.sharded(), upsert, "published");

            assertThat(Sql.rows(db.sharded(), ROWS)).first().isEqualTo("1|published|1");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void ofRacingTransitionsOneKindWins(Engine engine) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(6);
        try (Fixture db = drafts(engine)) {
            List<Callable<String>> racers = new ArrayList<>();
            for (int i = 0; i < 6; i++) {
                String state = i % 2 == 0 ? "published" : "dropped";
                racers.add(() -> {
                    try (Connection own = db.connect()) {
                        Sql.update(own, "UPDATE doc SET state = ? WHERE id = 2", state);
                        return state;
                    } catch (SQLException e) {
                        return e.getSQLState();
                    }
                });
            }
            List<String> outcomes = new ArrayList<>();
            for (Future<String> outcome : threads.invokeAll(racers)) {
                outcomes.add(outcome.get());
            }

            String winner = Sql.column(db.sharded(), "SELECT state FROM doc WHERE id = 2")
                    .get(0);
            assertThat(outcomes).containsExactlyInAnyOrder(winner, winner, winner, "23514", "23514", "23514");
            assertThat(Sql.number(db.sharded(), "SELECT version FROM doc WHERE id = 2"))
                    .isEqualTo(3);
        } finally {
            threads.shutdownNow();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            version: revision                                    | revision
            soft-delete: {column: v, deleted: gone}              | gone
            states: {column: state, transitions: {a: [too_long]}} | too_long
            """)
    void anOptionThatCannotHoldIsAConfigurationError(String option, String named) throws SQLException {
        try (Fixture db = Fixture.create(Engine.H2, 1, "tables: {t: {node: db0, " + option + "}}")) {
            Sql.execute(db.node(0), "CREATE TABLE t (v INT, state VARCHAR(3))");

            assertThat(db.assertFails("F0000", "SELECT * FROM t").getMessage()).contains(named);
        }
    }
}
