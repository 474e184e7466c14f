package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** PostgreSQL cannot prepare a transaction that has notified, so at most one node of a commit may have. */
class NotifyTest {
    private static final String TABLES = """
            tables:
              loud: {key: id, rule: {type: mod, count: 2}}
              quiet: {key: id, rule: {type: mod, count: 2}}
            """;

    private Fixture db;

    @BeforeEach
    void createTables() throws SQLException {
        db = Fixture.create(POSTGRESQL, 2, TABLES);
        db.both(
                "CREATE TABLE loud (id INT PRIMARY KEY, v INT)",
                "CREATE TABLE quiet (id INT PRIMARY KEY)",
                "INSERT INTO quiet VALUES (100), (101)",
                "CREATE FUNCTION tell(n INT) RETURNS void LANGUAGE sql AS $$ SELECT pg_notify('news', n::text) $$",
                "CREATE FUNCTION on_row() RETURNS trigger LANGUAGE plpgsql"
                        + " AS $$ BEGIN IF NEW.v > 0 THEN PERFORM tell(NEW.id); END IF; RETURN NEW; END $$",
                "CREATE TRIGGER on_row AFTER INSERT OR UPDATE ON loud FOR EACH ROW EXECUTE FUNCTION on_row()");
    }

    @AfterEach
    void dropDatabases() throws SQLException {
        db.close();
    }

    @Test
    void aCommitSucceedsWhicheverOneNodeNotified() throws SQLException {
        Sql.execute(db.node(1), "LISTEN news");
        db.both("BEGIN", "INSERT INTO quiet VALUES (2)", "INSERT INTO loud VALUES (1, 1)", "COMMIT");
        assertThat(db.node(1).unwrap(PGConnection.class).getNotifications(0))
                .extracting(PGNotification::getParameter)
                .containsExactly("1");

        db.assertSame("UPDATE loud SET v = 2 WHERE v = 1");
        db.both("BEGIN", "INSERT INTO quiet VALUES (3)", "INSERT INTO loud VALUES (2, 1)", "COMMIT");
        db.both("BEGIN", "INSERT INTO loud VALUES (3, 0)", "INSERT INTO quiet VALUES (4)", "NOTIFY news", "COMMIT");
        db.both(
                "BEGIN",
                "INSERT INTO loud VALUES (5, 0)",
                "INSERT INTO quiet VALUES (6)",
                "SELECT pg_notify('news', '')",
                "COMMIT");
        db.both("BEGIN", "INSERT INTO loud VALUES (7, 0)", "CREATE TEMPORARY TABLE mine (id INT)", "COMMIT");
        db.assertSameTables("loud", "quiet");
    }

    @Test
    void aCommitInWhichTwoNodesNotifiedIsRefusedAndChangesNothing() throws SQLException {
        assertThat(db.assertRefused("INSERT INTO loud VALUES (1, 1), (2, 1)").getMessage())
                .contains("NOTIFY", "commit: per-node");

        db.assertSame("INSERT INTO loud VALUES (1, 0), (2, 0)");
        db.assertSameTables("loud");
    }
}
