package io.shardjdbc.it.writes;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Foreign keys that the driver checks, with deferral, row security and triggers. */
class CheckedKeysTest {
    private static final String TABLES = """
            tables:
              team: {key: id, rule: {type: mod, count: 4}}
              member: {key: id, rule: {type: mod, count: 3}}""";

    private static Fixture teams(Engine engine, String options) throws SQLException {
        Fixture db = Fixture.create(engine, 2, TABLES);
        db.both(
                "CREATE TABLE team (id INT PRIMARY KEY)",
                "CREATE TABLE member (id INT PRIMARY KEY, team_id INT DEFAULT 0 REFERENCES team " + options + ")",
                "INSERT INTO team VALUES (0), (1), (2), (3)",
                "INSERT INTO member VALUES (1, 0), (2, 1)");
        return db;
    }

    /** Each statement must succeed on both, or fail on both if it starts with "!". */
    private static void play(Fixture db, String... statements) throws SQLException {
        for (String sql : statements) {
            if (sql.startsWith("!")) {
                db.assertSameError(sql.substring(1));
            } else {
                db.both(sql);
            }
        }
        db.assertSameTables("team", "member");
    }

    @OnEngines({MARIADB, MYSQL})
    void anActionStampsNoRowAndFiresNoTrigger(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE team (id INT PRIMARY KEY)",
                    "CREATE TABLE member (id INT PRIMARY KEY, team_id INT, n INT,"
                            + " seen DATETIME ON UPDATE CURRENT_TIMESTAMP, FOREIGN KEY (team_id) REFERENCES team (id) ON DELETE SET NULL)",
                    "INSERT INTO team VALUES (1), (2), (3)",
                    "INSERT INTO member (id, team_id) VALUES (1, 1), (2, 2)");
            play(
                    db,
                    "DELETE FROM team WHERE id = 1",
                    "CREATE TRIGGER counts BEFORE UPDATE ON member FOR EACH ROW SET NEW.n = 1");
            db.assertRefused("DELETE FROM team WHERE id = 2");
            play(db, "DELETE FROM team WHERE id = 3");
        }
    }

    @OnEngines(POSTGRESQL)
    void aDefaultMustStillHaveItsParent(Engine engine) throws SQLException {
        try (Fixture db = teams(engine, "ON DELETE SET DEFAULT ON UPDATE SET DEFAULT")) {
            play(db, "!DELETE FROM team WHERE id = 0", "!UPDATE team SET id = 8 WHERE id = 0", "!DELETE FROM team");
            play(db, "DELETE FROM team WHERE id = 1");
        }
    }

    @OnEngines(POSTGRESQL)
    void aDeferrableKeyIsCheckedWhenTheTransactionSays(Engine engine) throws SQLException {
        try (Fixture db = teams(engine, "DEFERRABLE")) {
            String defer = "SET CONSTRAINTS ALL DEFERRED";
            String orphan = "INSERT INTO member VALUES (7, 70)";
            play(db, "BEGIN", "!" + orphan, "ROLLBACK");
            play(db, "BEGIN", defer, orphan, "!COMMIT");
            play(db, "BEGIN", defer, orphan, "!SET CONSTRAINTS ALL IMMEDIATE", "!SELECT 1", "ROLLBACK");
            play(db, "BEGIN", "SAVEPOINT s", defer, "ROLLBACK TO s", "!" + orphan, "ROLLBACK");
            play(db, "BEGIN", defer, "SAVEPOINT s", orphan, "ROLLBACK TO s", "COMMIT");
            play(
                    db,
                    "BEGIN",
                    defer,
                    orphan,
                    "SAVEPOINT s",
                    "INSERT INTO team VALUES (70)",
                    "SET CONSTRAINTS ALL IMMEDIATE",
                    "ROLLBACK TO s",
                    "!COMMIT");
            play(db, "BEGIN", defer, "DELETE FROM team WHERE id = 1", "!COMMIT");
            play(db, "BEGIN", defer, "DELETE FROM team", "INSERT INTO team VALUES (0), (1)", "COMMIT");
            play(db, "BEGIN", defer, orphan, "INSERT INTO team VALUES (70)", "COMMIT");
        }
    }

    @OnEngines(POSTGRESQL)
    void anInitiallyDeferredKeyIsCheckedAtTheCommit(Engine engine) throws SQLException {
        try (Fixture db = teams(engine, "INITIALLY DEFERRED")) {
            play(db, "!INSERT INTO member VALUES (7, 70)", "!DELETE FROM team WHERE id = 1");
            play(db, "BEGIN", "SET CONSTRAINTS ALL IMMEDIATE", "!INSERT INTO member VALUES (7, 70)", "ROLLBACK");
            for (Connection connection : List.of(db.sharded(), db.plain())) {
                connection.setAutoCommit(false);
                Sql.execute(connection, "INSERT INTO member VALUES (7, 70)", "INSERT INTO team VALUES (70)");
                connection.commit();
                Sql.execute(connection, "UPDATE member SET team_id = 71");
                assertThat(catchThrowableOfType(SQLException.class, connection::commit)
                                .getSQLState())
                        .isEqualTo("23503");
                connection.setAutoCommit(true);
            }
            db.assertSameTables("team", "member");
        }
    }

    @OnEngines(POSTGRESQL)
    void aRowThatRowSecurityHidesIsNeverOrphaned(Engine engine) throws SQLException {
        for (String action : List.of("", "ON DELETE CASCADE")) {
            try (Fixture db = teams(engine, action)) {
                db.both("ALTER TABLE member ENABLE ROW LEVEL SECURITY", "CREATE POLICY own ON member USING (id = 1)");
                play(db, "DELETE FROM team WHERE id = 3");
                db.both("ALTER TABLE member FORCE ROW LEVEL SECURITY");
                assertThat(db.assertRefused("DELETE FROM team WHERE id = 1").getMessage())
                        .contains("row security");
                db.both(
                        "ALTER TABLE team ENABLE ROW LEVEL SECURITY",
                        "ALTER TABLE team FORCE ROW LEVEL SECURITY",
                        "CREATE POLICY own ON team USING (id < 2)");
                play(db, "UPDATE member SET team_id = 1 WHERE id = 1");
                db.assertRefused("UPDATE member SET team_id = 2 WHERE id = 1");
            }
        }
    }

    @OnEngines(POSTGRESQL)
    void aRowThatAPolicySparesKeepsItsIndexEntry(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE member (id INT PRIMARY KEY, mail TEXT UNIQUE)",
                            "INSERT INTO member VALUES (1, 'a'), (2, 'b'), (9, 'hidden')",
                    "ALTER TABLE member ENABLE ROW LEVEL SECURITY", "ALTER TABLE member FORCE ROW LEVEL SECURITY",
                    "CREATE POLICY s ON member FOR SELECT USING (id < 9)",
                            "CREATE POLICY u ON member FOR UPDATE USING (id < 9)",
                    "CREATE POLICY i ON member FOR INSERT WITH CHECK (id < 9)",
                            "CREATE POLICY d ON member FOR DELETE USING (id = 1)");
            db.assertRefused("DELETE FROM member WHERE id = 2");
            db.assertRefused("DELETE FROM member WHERE id = (SELECT MAX(id) FROM member)");
            db.assertRefused("UPDATE member SET id = 3 WHERE id = 2");
            db.assertRefused("INSERT INTO member VALUES (4, 'hidden') ON CONFLICT DO NOTHING");
            db.assertSame("UPDATE member SET id = 3 WHERE id = 1");
            db.assertSameError("INSERT INTO member VALUES (4, 'b')");
            db.assertSame("SELECT id FROM member WHERE mail IN ('a', 'b')");
        }
    }
}
