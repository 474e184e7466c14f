package io.shardjdbc.it.jdbc;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Array;
import java.sql.PreparedStatement;
import java.sql.ResultSet;

class ArrayTest {
    @OnEngines({POSTGRESQL, H2})
    void arraysGoToAnyNodeAndComeBack(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 2, "tables: {written: {key: id, rule: {type: mod, count: 2}}}")) {
            db.both("CREATE TABLE written (id INT PRIMARY KEY, a INT ARRAY)");
            Transcript.assertSame(db, (connection, out) -> {
                Array ids = connection.createArrayOf("integer", new Integer[] {1, 2, null});
                Sql.update(connection, "INSERT INTO written VALUES (1, ?)", ids);
                ResultSet row = connection.createStatement().executeQuery("SELECT a FROM written");
                row.next();
                Array read = row.getArray(1);
                PreparedStatement copy = connection.prepareStatement("INSERT INTO written VALUES (2, ?)");
                copy.setArray(1, read);
                copy.executeUpdate();
                out.value(
                        "any",
                        () -> Sql.rows(connection, "SELECT id FROM written WHERE id = ANY (?) ORDER BY id", ids));
                out.value("elements", read::getArray);
                out.value("as rows", read::getResultSet);
            });
            db.assertSameTables("written");
        }
    }
}
