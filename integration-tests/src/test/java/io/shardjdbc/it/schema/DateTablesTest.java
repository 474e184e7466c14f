package io.shardjdbc.it.schema;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

class DateTablesTest {
    private static final String MONTHS = "tables: {events: {key: happened, rule: {type: month, begin: 2020-01-01}}}";

    @OnEngines
    void aNewMonthAppearsWithItsIndexesAndCommitsNobodysWork(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, MONTHS);
                Connection first = process(db, 1);
                Connection second = process(db, 2);
                Connection third = process(db, 3)) {
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE events (id INT PRIMARY KEY, happened DATE NOT NULL, kind INT)",
                    "INSERT INTO events VALUES (1, '2020-01-05', 0)",
                    "CREATE INDEX by_kind ON events (kind)");
            String february = "SELECT id FROM events WHERE happened = '2020-02-03'";
            assertThat(Sql.rows(third, february)).isEmpty();

            first.setAutoCommit(false);
            second.setAutoCommit(false);
            Sql.execute(
                    first,
                    "UPDATE events SET kind = 9 WHERE happened = '2020-01-05'",
                    "INSERT INTO events VALUES (2, '2020-02-03', 0)");
            Sql.execute(second, "INSERT INTO events VALUES (3, '2020-02-03', 0)");
            first.rollback();
            second.commit();

            assertThat(Sql.rows(third, february)).containsExactly("3");
            assertThat(Sql.rows(third, "SELECT id, kind FROM events ORDER BY id"))
                    .containsExactly("1|0", "3|0");
            assertThat(Physical.indexes(db.node(1), "events_202002"))
                    .hasSize(2)
                    .anyMatch(index -> index.startsWith("by_kind"));
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void ddlReachesTheMonthsThatAreThereAndThoseToCome(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, MONTHS)) {
            db.both(
                    "CREATE TABLE events (id INT, happened DATE, CONSTRAINT positive CHECK (id > 0))",
                    "INSERT INTO events VALUES (1, '2020-01-05'), (2, '2020-02-05')",
                    "ALTER TABLE events ADD COLUMN kind VARCHAR(5) DEFAULT 'plain'",
                    "INSERT INTO events (id, happened) VALUES (3, '2020-03-05'), (4, '2020-04-05')");
            db.assertSameTables("events");
            db.assertSameError("INSERT INTO events (id, happened) VALUES (0, '2020-06-05')");
            db.both(
                    "ALTER TABLE events DROP CONSTRAINT positive",
                    "INSERT INTO events (id, happened) VALUES (0, '2020-06-05')",
                    "TRUNCATE TABLE events");
            db.assertSameTables("events");
            db.both("DROP TABLE events");
            assertThat(Physical.tables(db)).isEmpty();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aTransactionThatHasAlreadyReadCanWriteToANewMonthAndReadIt(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 1, MONTHS)) {
            db.both("CREATE TABLE events (id INT, happened DATE)", "INSERT INTO events VALUES (1, '2020-01-05')");
            for (Connection connection : List.of(db.plain(), db.sharded())) {
                connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
                connection.setAutoCommit(false);
            }
            db.assertSameTables("events");
            db.both("INSERT INTO events VALUES (2, '2020-02-05')");
            if (engine.isMySql()) {
                // MySQL lets no transaction read a table that is newer than its snapshot.
                db.assertRefused("SELECT * FROM events");
                db.plain().commit();
                db.sharded().commit();
            }
            db.assertSameTables("events");
        }
    }

    private static Connection process(Fixture db, int number) throws SQLException {
        String yaml = MONTHS + "\nlimits: {staged-rows: " + (1000 + number) + "}";
        return DriverManager.getConnection(Fixture.url(db.writeConfig(number + ".yaml", yaml)));
    }
}
