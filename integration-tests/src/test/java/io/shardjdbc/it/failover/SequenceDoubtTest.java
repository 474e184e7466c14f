package io.shardjdbc.it.failover;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Sightings;
import io.shardjdbc.internal.dialect.transaction.FailoverDialect;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** A sequence that is below rows or drawn ids may have lost commits, or be just as its user wants it. */
class SequenceDoubtTest {
    private static final String TABLES = "tables: {event: {key: id, rule: {type: mod, count: 2}}}";
    private static final String INSERT = "INSERT INTO event VALUES (DEFAULT) RETURNING id";

    // Each makes the run that was last searched differ from the present one: in its start, or in its server.
    private static final String RESTART = "CONCAT(content, '0')";
    private static final String FAILOVER = "replace(content, 'run=', 'run=0')";

    @OnEngines(Engine.POSTGRESQL)
    void onlyDrawsThatTheLogDoesNotCoverStopTables(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            Sql.execute(db.sharded(), "CREATE TABLE event (id SMALLSERIAL PRIMARY KEY)", INSERT);
            Sql.execute(db.sharded(), "INSERT INTO event VALUES (2), (3)");
            assertThat(insertAfter(RESTART, db)).isEqualTo(4);
            Sql.execute(db.sharded(), "INSERT INTO event VALUES (5), (6)");
            assertThat(insertAfter(FAILOVER, db)).isEqualTo(7);

            Sql.execute(db.sharded(), "SELECT setval('event_id_seq', 2)");
            witness(db, 7, true);
            assertThat(insertAfter(FAILOVER, db)).isEqualTo(8);

            Sql.execute(db.sharded(), "DELETE FROM event WHERE id > 5", "SELECT setval('event_id_seq', 6, false)");
            witness(db, 8, false);
            assertThat(insertAfter(FAILOVER, db)).isEqualTo(9);

            Sql.execute(db.sharded(), "SELECT setval('event_id_seq', 1, false)");
            witness(db, 9, false);
            try (Connection started = startAfter(FAILOVER, db)) {
                Bank.assertStopped(started, INSERT, "db0");
            }
        }
    }

    @OnEngines({Engine.MARIADB, Engine.POSTGRESQL})
    void idsThatWereLostWithoutATraceAreNotGivenAgain(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            Sql.execute(db.sharded(), "CREATE TABLE event (id SERIAL PRIMARY KEY)", INSERT);
            assertThat(insertAfter(RESTART, db)).isEqualTo(2);

            Sql.execute(db.sharded(), "DELETE FROM event WHERE id = 2");
            Sql.execute(
                    counterNode(db),
                    engine.isMySqlFamily() ? "UPDATE shard_ids SET last_id = 1" : "SELECT setval('event_id_seq', 1)");
            assertThat(insertAfter(FAILOVER, db)).isEqualTo(10_002);
            assertThat(insertAfter(RESTART, db)).isEqualTo(10_003);
        }
    }

    private static Connection counterNode(Fixture db) throws SQLException {
        String onSecond = "SELECT COUNT(*) FROM shard_catalog WHERE kind = 'counter' AND content LIKE '%node=db1%'";
        return db.node((int) Sql.number(db.node(0), onSecond));
    }

    /** Leaves what a process would that has drawn this id, and perhaps read the log's position since. */
    private static void witness(Fixture db, long drawn, boolean withPosition) throws SQLException {
        Catalog catalog = db.sharded().unwrap(Cluster.class).catalog();
        Node node = catalog.layout().defaultNode();
        Sql.execute(db.node(0), "DELETE FROM shard_catalog WHERE kind = 'seen'");
        Sightings draw = Sightings.NONE.with(
                "event", new Catalog.Draw(catalog.committedRecords().epoch("event"), drawn));
        Sightings.LogPosition position =
                new Sightings.LogPosition("another", FailoverDialect.POSTGRESQL.position(db.node(0)));
        (withPosition ? draw.with(node, position) : draw).store(Sightings.NONE, catalog.layout(), node, db.node(0));
    }

    private static long insertAfter(String change, Fixture db) throws SQLException {
        try (Connection started = startAfter(change, db)) {
            started.unwrap(Cluster.class).losses.settle();
            return Sql.number(started, INSERT);
        }
    }

    private static Connection startAfter(String change, Fixture db) throws SQLException {
        String url = Fixture.url(db.writeConfig("started.yaml", TABLES));
        ShardDriver.shutdown(url);
        assertThat(Sql.update(
                        counterNode(db), "UPDATE shard_catalog SET content = " + change + " WHERE kind = 'audit'"))
                .isOne();
        return DriverManager.getConnection(url);
    }
}
