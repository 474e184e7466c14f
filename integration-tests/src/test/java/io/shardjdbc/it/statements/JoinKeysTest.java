package io.shardjdbc.it.statements;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;

class JoinKeysTest {
    private static final String YAML = """
            limits: {staged-rows: 21000}
            tables:
              wanted: {key: id, rule: {type: mod, count: 2}}
              item: {key: id, rule: {type: mod, count: 2}}
            """;

    /** Fills the shards directly. The code of row n is n, after a letter. */
    private static void load(Fixture db, String table, int rows, String letter) throws SQLException {
        Sql.execute(db.sharded(), "CREATE TABLE " + table + " (id INT PRIMARY KEY, n INT, code VARCHAR(9))");
        for (int shard = 0; shard < 2; shard++) {
            Sql.execute(
                    db.node(shard),
                    "INSERT INTO %1$s_%2$d SELECT 2 * seq - %2$d, 2 * seq - %2$d, CONCAT('%3$s', 2 * seq - %2$d) FROM %4$s"
                            .formatted(table, shard, letter, Sql.numbers(db.engine(), rows / 2)));
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void moreThanTenThousandKeysStillNarrowTheOtherTable(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, YAML)) {
            // MySQL's collation ignores case, and so must the filter.
            load(db, "wanted", 10_100, engine.isMySqlFamily() ? "K" : "k");
            load(db, "item", 22_000, "k");
            for (String on : new String[] {"item.id = wanted.n", "item.code = wanted.code"}) {
                String sql = "SELECT COUNT(*), SUM(item.n - wanted.id) FROM wanted JOIN item ON " + on
                        + " WHERE wanted.id > 50";
                assertThat(Sql.rows(db.sharded(), sql)).as(sql).containsExactly("10050|0");
            }
        }
    }
}
