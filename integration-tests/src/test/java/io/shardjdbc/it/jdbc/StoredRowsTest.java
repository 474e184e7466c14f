package io.shardjdbc.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Map;

class StoredRowsTest {
    private static final String ALL = "SELECT * FROM typed ORDER BY id";

    @OnEngines
    void rowsThatWentThroughBytesAnswerEveryGetterAsTheirDriverDid(Engine engine) throws Exception {
        Map<String, String> expected;
        byte[] bytes;
        try (Database database = Server.shared(engine).createDatabase();
                Connection plain = database.connect();
                Statement statement = plain.createStatement()) {
            Sql.execute(plain, EveryType.statements(engine));
            expected = Getters.readAll(statement.executeQuery(ALL));
            bytes = StoredRows.copyOf(statement.executeQuery(ALL)).toBytes();
        }
        Map<String, String> actual = Getters.readAll(StoredRows.fromBytes(bytes).resultSet());
        assertThat(actual).hasSameSizeAs(expected).isNotEmpty();
        assertThat(Getters.differences(expected, actual)).isEmpty();
    }
}
