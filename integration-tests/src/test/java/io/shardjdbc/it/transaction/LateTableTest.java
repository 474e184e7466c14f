package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

class LateTableTest {
    @OnEngines({MARIADB, POSTGRESQL})
    void aTransactionOvertakenOnATableThatItReadsLastSucceedsWhenRetried(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, """
                        tables:
                          calm: {key: id, rule: {type: mod, count: 2}}
                          busy: {key: id, rule: {type: mod, count: 2}}
                        """);
                Connection reader = db.connect()) {
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE calm (id INT PRIMARY KEY)",
                    "CREATE TABLE busy (id INT PRIMARY KEY, n INT)",
                    "INSERT INTO busy VALUES (0, 0), (1, 0)");
            reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            reader.setAutoCommit(false);

            assertThatThrownBy(() -> readBesideACommit(db, reader))
                    .isInstanceOfSatisfying(
                            SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("40001"));
            reader.rollback();
            assertThat(readBesideACommit(db, reader)).containsExactly("1", "1");
        }
    }

    private static List<String> readBesideACommit(Fixture db, Connection reader) throws SQLException {
        Sql.rows(reader, "SELECT id FROM calm WHERE id = ?", 0);
        Sql.execute(db.sharded(), "UPDATE busy SET n = n + 1");
        Sql.rows(reader, "SELECT id FROM calm WHERE id = ?", 1);
        return Sql.column(reader, "SELECT n FROM busy");
    }
}
