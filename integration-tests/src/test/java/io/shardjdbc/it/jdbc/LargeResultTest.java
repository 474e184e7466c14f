package io.shardjdbc.it.jdbc;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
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
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

class LargeResultTest {
    private static final int ROWS = 1_000_000;
    private static final int SHARDS = 4;

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void aMillionOrderedRowsStreamAndSpillInASmallHeap(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 2, "tables: {big: {key: id, rule: {type: mod, count: 4}}}")) {
            Sql.execute(db.sharded(), "CREATE TABLE big (id INT PRIMARY KEY)");
            String numbers = Sql.numbers(engine, engine.affordable(ROWS) / SHARDS);
            for (int shard = 0; shard < SHARDS; shard++) {
                Sql.execute(
                        db.node(shard % 2),
                        "INSERT INTO big_%d SELECT (seq - 1) * 4 + %d FROM %s".formatted(shard, shard, numbers));
            }
            try (ChildJvm reader = ChildJvm.start(List.of("-Xmx96m"), Reader.class, db.url())) {
                assertThat(reader.awaitSuccess()).contains("in order: " + engine.affordable(ROWS));
            }
        }
    }

    /** Reads 120 MB. Another statement near the start makes the driver keep nearly all of it somewhere. */
    static final class Reader {
        public static void main(String[] arguments) throws SQLException {
            try (Connection connection = DriverManager.getConnection(arguments[0]);
                    Statement statement = connection.createStatement()) {
                statement.setFetchSize(1000);
                ResultSet rows = statement.executeQuery("SELECT id, REPEAT('x', 120) FROM big ORDER BY id");
                int inOrder = 0;
                while (rows.next()
                        && rows.getInt(1) == inOrder
                        && rows.getString(2).length() == 120) {
                    if (++inOrder == ROWS / 100) {
                        Sql.rows(connection, "SELECT id FROM big WHERE id IN (0, 1)");
                    }
                }
                System.out.println("in order: " + inOrder);
            }
        }

        private Reader() {}
    }
}
