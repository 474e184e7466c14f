package io.shardjdbc.it.ids;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.config.IdSource;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;

/** The sequences that take over from MyCat's. */
class NamedSequencesTest {
    private static final String CONFIG = """
            sequences:
              STORED: {node: db1}
              MISSING: {node: db1}
              COUNTED: {after: 100}
              TIMED: {after: clock}
              BROKEN: {unavailable: it needs ZooKeeper}
            tables:
              item: {key: id, rule: {type: mod, count: 2}, auto-id: {column: id, sequence: COUNTED}}
            """;

    @OnEngines(MARIADB)
    void aCounterStartsAboveWhatWasIssuedAndAboveTheRows(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, CONFIG)) {
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE item (id BIGINT PRIMARY KEY, v INT)",
                    "INSERT INTO item VALUES (500, 0)");
            assertThat(next(db, "COUNTED")).isEqualTo(101);

            Sql.execute(db.sharded(), "INSERT INTO item (v) VALUES (1), (2)");

            assertThat(Sql.number(db.sharded(), "SELECT LAST_INSERT_ID()")).isEqualTo(501);
            assertThat(next(db, "counted")).isEqualTo(503);
            db.assertRefused("INSERT INTO item SELECT NEXT VALUE FOR MYCATSEQ_COUNTED, v FROM item");
        }
    }

    @OnEngines(MARIADB)
    void aClockNeverFallsBehindNorRepeats(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, CONFIG)) {
            long floor = new IdSource.Clock().floor(System.currentTimeMillis());
            long first = next(db, "TIMED");

            assertThat(first).isGreaterThan(floor);
            assertThat(next(db, "TIMED")).isGreaterThan(first);
        }
    }

    @OnEngines(MARIADB)
    void storedBlocksAreSharedWithOtherTakers(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, CONFIG)) {
            Sql.execute(db.node(1), "CREATE TABLE blocks (first INT)", "INSERT INTO blocks VALUES (8)", """
                    CREATE FUNCTION mycat_seq_nextval(name TEXT) RETURNS TEXT DETERMINISTIC BEGIN
                        IF name <> 'STORED' THEN RETURN '-999999999,null'; END IF;
                        UPDATE blocks SET first = first + 2;
                        RETURN (SELECT CONCAT(first, ',2') FROM blocks);
                    END""");

            assertThat(next(db, "STORED")).isEqualTo(10);
            assertThat(Sql.column(db.node(1), "SELECT mycat_seq_nextval('STORED')"))
                    .containsExactly("12,2");
            assertThat(next(db, "STORED")).isEqualTo(11);
            assertThat(next(db, "STORED")).isEqualTo(14);
            assertThat(db.assertFails("F0000", "SELECT NEXT VALUE FOR MYCATSEQ_MISSING")
                            .getMessage())
                    .contains("MISSING");
            assertThat(db.assertFails("F0000", "SELECT NEXT VALUE FOR MYCATSEQ_BROKEN")
                            .getMessage())
                    .contains("ZooKeeper");
        }
    }

    private static long next(Fixture db, String sequence) throws SQLException {
        return Sql.number(db.sharded(), "SELECT NEXT VALUE FOR MYCATSEQ_" + sequence);
    }
}
