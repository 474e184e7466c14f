package io.shardjdbc.it.keys;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

class UniqueKeysTest {
    private static final String CONFIG = "tables: {account: {key: team, rule: {type: mod, count: 4}}}";
    private static final String CREATE = "CREATE TABLE account (id INT PRIMARY KEY, team INT NOT NULL,"
            + " email VARCHAR(20), v INT DEFAULT 0, CONSTRAINT one_email UNIQUE (email))";
    private static final int RACES = 60;

    private static Fixture accounts(Engine engine) throws SQLException {
        Fixture db = Fixture.create(engine, 2, CONFIG);
        db.both(CREATE, "INSERT INTO account (id, team, email) VALUES (1, 1, 'a'), (2, 2, 'b'), (3, 3, NULL)");
        return db;
    }

    @OnEngines
    void aDuplicateOnAnotherShardGetsTheDatabasesOwnError(Engine engine) throws SQLException {
        try (Fixture db = accounts(engine)) {
            assertThat(db.assertSameError("INSERT INTO account VALUES (4, 4, 'a', 0)")
                            .getMessage())
                    .containsIgnoringCase("one_email")
                    .doesNotContainIgnoringCase("shard_");
            db.assertSameError("INSERT INTO account VALUES (?, ?, ?, 0)", 1, 2, "z");
            db.assertSameError("INSERT INTO account VALUES (5, 1, 'y', 0), (6, 2, 'y', 0)");
            db.assertSameError("UPDATE account SET email = 'b' WHERE id = 1");
            db.assertSame("INSERT INTO account VALUES (7, 4, NULL, 0), (5, 2, 'y', 0)");
            db.assertSameTables("account");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void valuesThatTheCollationCallsEqualAreDuplicates(Engine engine) throws SQLException {
        try (Fixture db = accounts(engine)) {
            // MySQL's default collation counts trailing spaces.
            db.assertSameError("INSERT INTO account VALUES (4, 4, '%s', 0)".formatted(engine.isMySql() ? "Á" : "Á "));
            db.assertSame("UPDATE account SET email = 'A' WHERE id = 1");
            db.assertSame("SELECT * FROM account WHERE email = 'á'");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void randomWritesLeaveWhatOneDatabaseWould(Engine engine) throws SQLException {
        List<String> writes = new ArrayList<>(List.of(
                "INSERT INTO account (id, team, email) VALUES (#, #, '#')",
                "INSERT INTO account (id, team, email) VALUES (#, #, NULL), (#, #, '#')",
                "UPDATE account SET email = '#' WHERE id = #",
                "UPDATE account SET email = NULL, team = # WHERE email = '#'",
                "UPDATE account SET id = #, team = # WHERE id = #",
                "DELETE FROM account WHERE email = '#'",
                "DELETE FROM account WHERE team = #"));
        String insert = " INTO account (id, team, email) VALUES (#, #, '#')";
        writes.addAll(
                switch (engine) {
                    case MARIADB, MARIADB_CONNECTOR_J, MYSQL, MYSQL_MARIADB_DRIVER ->
                        List.of(
                                "INSERT" + insert + " ON DUPLICATE KEY UPDATE v = v + 1",
                                "INSERT" + insert + ", (#, #, '#') ON DUPLICATE KEY UPDATE team = VALUES(team)",
                                "INSERT" + insert + " ON DUPLICATE KEY UPDATE email = '#'",
                                "INSERT IGNORE" + insert + ", (#, #, '#')",
                                "REPLACE" + insert + ", (#, #, '#')");
                    case POSTGRESQL ->
                        List.of(
                                "INSERT" + insert + " ON CONFLICT (email) DO UPDATE SET v = account.v + 1 RETURNING *",
                                "INSERT" + insert + " ON CONFLICT (id) DO UPDATE SET team = excluded.team, email = '#'",
                                "INSERT" + insert
                                        + " ON CONFLICT ON CONSTRAINT one_email DO UPDATE SET v = # WHERE account.v < #",
                                "INSERT" + insert + ", (#, #, '#') ON CONFLICT DO NOTHING",
                                "INSERT" + insert + " ON CONFLICT (email) DO NOTHING");
                    case H2 -> List.of("MERGE INTO account (id, team, email) KEY (id) VALUES (#, #, '#')");
                });
        try (Fixture db = accounts(engine)) {
            RandomWrites.compare(
                    db,
                    writes,
                    List.of(
                            "SELECT * FROM account WHERE email = '#'",
                            "SELECT * FROM account WHERE id = #",
                            "SELECT * FROM account"));
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void ofTwoProcessesThatInsertOneValueExactlyOneWins(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, CONFIG)) {
            Sql.execute(db.sharded(), CREATE);
            try (ChildJvm other = ChildJvm.start(Racer.class, db.url())) {
                other.awaitLine("ready");
                int won = race(db.sharded(), 0);
                int otherWon = Integer.parseInt(other.awaitLine("won ").replaceAll("\\D", ""));

                assertThat(won + otherWon).isEqualTo(RACES);
                assertThat(Sql.rows(db.sharded(), "SELECT COUNT(*), COUNT(DISTINCT email) FROM account"))
                        .containsExactly(RACES + "|" + RACES);
            }
        }
    }

    /** The other process. */
    public static final class Racer {
        private Racer() {}

        public static void main(String[] arguments) throws SQLException {
            try (Connection connection = DriverManager.getConnection(arguments[0])) {
                Sql.execute(connection, "BEGIN", "INSERT INTO account VALUES (-1, 1, 'warm', 0)", "ROLLBACK");
                System.out.println("ready");
                System.out.println("won " + race(connection, 1));
            }
        }
    }

    /** The two sides put each address on different nodes. A loser is quicker, so they keep catching up with each other. */
    private static int race(Connection connection, int side) throws SQLException {
        int won = 0;
        for (int i = 0; i < RACES; i++) {
            try {
                won += Sql.update(
                        connection, "INSERT INTO account VALUES (?, ?, ?, 0)", 2 * i + side, i + side, "e" + i);
            } catch (SQLException e) {
                assertThat(e.getSQLState()).as(e.toString()).isIn("23000", "23505");
            }
        }
        return won;
    }
}
