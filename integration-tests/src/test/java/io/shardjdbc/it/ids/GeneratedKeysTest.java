package io.shardjdbc.it.ids;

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
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GeneratedKeysTest {
    private static final int ROWS_PER_PROCESS = 90;

    @OnEngines
    void everyRowGetsItsKeyInRowOrder(Engine engine) throws SQLException {
        try (Fixture db = Schemas.with(engine, "by_id", "by_v", "copied")) {
            for (String table : List.of("by_id", "by_v", "copied")) {
                List<Long> keys = new ArrayList<>();
                keys.addAll(insert(db.sharded(), "INSERT INTO " + table + " (v) VALUES (9), (8), (7)"));
                keys.addAll(batch(db.sharded(), table, 6, 5, 4));
                for (int v = 3; v > 0; v--) {
                    keys.addAll(insert(db.sharded(), "INSERT INTO " + table + " (id, v) VALUES (DEFAULT, " + v + ")"));
                }

                assertThat(keys).as(table).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
                assertThat(Sql.number(db.sharded(), "SELECT COUNT(*) FROM " + table + " WHERE id + v = 10"))
                        .isEqualTo(9);
            }
            for (int shard = 0; shard < 8; shard++) {
                assertThat(Sql.number(db.node(shard % 2), "SELECT COUNT(*) FROM by_id_" + shard))
                        .isPositive();
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void idsFollowExplicitValuesRollbacksAndDdlAsOnOneDatabase(Engine engine) throws SQLException {
        try (Fixture db = Schemas.with(engine, "by_id", "by_v", "remote")) {
            for (String table : List.of("by_id", "by_v", "remote")) {
                String insert = "INSERT INTO " + table + " (v) VALUES (1)";
                db.both(insert, "INSERT INTO " + table + " VALUES (40, 2)", insert);
                db.both("BEGIN", insert, "ROLLBACK", insert);
                db.both("UPDATE " + table + " SET id = 70 WHERE id = 40", insert);
                db.assertSameTables(table);
                db.both("DELETE FROM " + table, insert);
                db.assertSameTables(table);
                db.both("TRUNCATE TABLE " + table + (engine.isMySqlFamily() ? "" : " RESTART IDENTITY"), insert);
                db.assertSameTables(table);
                db.both(restart(engine, table), insert);
                db.assertSameTables(table);
                db.both("DROP TABLE " + table, Schemas.create(engine, table), insert);
                db.assertSameTables(table);
            }
        }
    }

    private static String restart(Engine engine, String table) {
        return switch (engine) {
            case MARIADB, MARIADB_CONNECTOR_J, MYSQL, MYSQL_MARIADB_DRIVER ->
                "ALTER TABLE " + table + " AUTO_INCREMENT = 500";
            case POSTGRESQL -> "SELECT setval(pg_get_serial_sequence('" + table + "', 'id'), 500)";
            case H2 -> "ALTER TABLE " + table + " ALTER COLUMN id RESTART WITH 500";
        };
    }

    @OnEngines({MARIADB, MYSQL})
    void theSessionsIncrementAndOffsetHold(Engine engine) throws SQLException {
        try (Fixture db = Schemas.with(engine, "by_id")) {
            db.both("INSERT INTO by_id VALUES (NULL, 1), (0, 2)");
            db.both("SET auto_increment_increment = 10, auto_increment_offset = 3");
            db.both("INSERT INTO by_id (v) VALUES (3), (4), (5)", "INSERT INTO by_id (v) VALUES (6)");

            db.assertSameTables("by_id");
            db.assertSame("SELECT LAST_INSERT_ID()");
        }
    }

    @Test
    void aTableMadeInTheTransactionGivesIdsAtOnce() throws SQLException {
        try (Fixture db = Schemas.with(Engine.POSTGRESQL)) {
            db.both("BEGIN", Schemas.create(db.engine(), "by_id"), "INSERT INTO by_id (v) VALUES (1), (2)", "COMMIT");
            db.both("BEGIN", "TRUNCATE by_id RESTART IDENTITY", "INSERT INTO by_id (v) VALUES (3)", "COMMIT");

            db.assertSameTables("by_id");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aNewCounterStartsAboveTheRowsThatAreThere(Engine engine) throws SQLException {
        try (Fixture db = Schemas.with(engine)) {
            for (int shard = 0; shard < 4; shard++) {
                Sql.execute(db.node(shard % 2), Schemas.create(engine, "by_v_" + shard));
            }
            Sql.execute(db.node(1), "INSERT INTO by_v_3 VALUES (77, 3)");

            assertThat(insert(db.sharded(), "INSERT INTO by_v (v) VALUES (0)")).containsExactly(78L);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aDrawCostsOneRoundTrip(Engine engine) throws SQLException {
        try (Fixture db = Schemas.with(Fixture.builder(engine).proxied(), "by_id", "unlisted")) {
            assertThat(roundTripsPerInsert(db, "by_id")).isEqualTo(2);
            assertThat(roundTripsPerInsert(db, "unlisted")).isEqualTo(engine.isMySqlFamily() ? 1 : 2);
        }
    }

    /** The median, since pools and leases ask questions of their own now and then. */
    private static long roundTripsPerInsert(Fixture db, String table) throws SQLException {
        long[] counts = new long[31];
        for (int i = 0; i < counts.length; i++) {
            long before = db.proxy(0).requests() + db.proxy(1).requests();
            // Under execute, Connector/J would add a question of its own.
            try (PreparedStatement insert = db.sharded().prepareStatement("INSERT INTO " + table + " (v) VALUES (?)")) {
                insert.setInt(1, i);
                insert.executeUpdate();
            }
            counts[i] = db.proxy(0).requests() + db.proxy(1).requests() - before;
        }
        Arrays.sort(counts);
        return counts[counts.length / 2];
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aBlockOfIdsIsDrawnAtOnce(Engine engine) throws SQLException {
        try (Fixture db = Schemas.with(engine, "blocks")) {
            Sql.execute(db.sharded(), "INSERT INTO blocks (v) VALUES (0)");
            String counter = engine.isMySqlFamily()
                    ? "SELECT last_id FROM shard_ids WHERE table_name = 'blocks'"
                    : "SELECT last_value FROM blocks_id_seq";

            assertThat(batch(db.sharded(), "blocks", 1, 2, 3)).containsExactly(2L, 3L, 4L);
            String placed = "SELECT 1 FROM shard_catalog WHERE kind = 'counter' AND content LIKE '%node=db1%'";
            assertThat(Sql.number(db.node(Sql.rows(db.node(0), placed).size()), counter))
                    .isEqualTo(50);
            assertThat(batch(db.sharded(), "blocks", IntStream.range(0, 60).toArray()))
                    .hasSize(60)
                    .isSorted()
                    .allMatch(id -> id > 4);
            assertThat(db.assertRefused("INSERT INTO blocks VALUES (1000, 1)").getMessage())
                    .contains("id-block");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void twoProcessesNeverGetTheSameId(Engine engine) throws SQLException {
        try (Fixture db = Schemas.with(engine, "by_id", "blocks");
                ChildJvm other = ChildJvm.start(Inserter.class, db.url())) {
            other.awaitLine("ready");
            insertMany(db.sharded());
            other.awaitSuccess();

            for (String table : List.of("by_id", "blocks")) {
                assertThat(Sql.number(db.sharded(), "SELECT COUNT(DISTINCT id) FROM " + table))
                        .isEqualTo(2 * ROWS_PER_PROCESS);
            }
            assertThat(Sql.number(db.sharded(), "SELECT MAX(id) FROM by_id")).isEqualTo(2 * ROWS_PER_PROCESS);
        }
    }

    /** The other process. */
    public static final class Inserter {
        private Inserter() {}

        public static void main(String[] arguments) throws SQLException {
            try (Connection connection = DriverManager.getConnection(arguments[0])) {
                Sql.rows(connection, "SELECT * FROM by_id, blocks");
                System.out.println("ready");
                insertMany(connection);
            }
        }
    }

    private static void insertMany(Connection connection) throws SQLException {
        for (int done = 0; done < ROWS_PER_PROCESS; done += 3) {
            for (String table : List.of("by_id", "blocks")) {
                Sql.execute(connection, "INSERT INTO " + table + " (v) VALUES (1)");
                batch(connection, table, 2, 3);
            }
        }
    }

    private static List<Long> insert(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql, Statement.RETURN_GENERATED_KEYS);
            return keys(statement);
        }
    }

    private static List<Long> batch(Connection connection, String table, int... values) throws SQLException {
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO " + table + " (v) VALUES (?)", new String[] {"id"})) {
            for (int value : values) {
                insert.setInt(1, value);
                insert.addBatch();
            }
            insert.executeBatch();
            return keys(insert);
        }
    }

    private static List<Long> keys(Statement statement) throws SQLException {
        List<Long> keys = new ArrayList<>();
        try (ResultSet rows = statement.getGeneratedKeys()) {
            while (rows.next()) {
                keys.add(rows.getLong(1));
            }
        }
        return keys;
    }
}
