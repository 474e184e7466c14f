package io.shardjdbc.it.jdbc;

import static java.sql.ResultSet.CONCUR_READ_ONLY;
import static java.sql.ResultSet.CONCUR_UPDATABLE;
import static java.sql.ResultSet.TYPE_FORWARD_ONLY;
import static java.sql.ResultSet.TYPE_SCROLL_INSENSITIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.testkit.Engine;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ResultSetTest extends SurfaceTest {
    /** One shard, a merge, a merge with a hidden sort key, an aggregate, a sort by text, a join across shards, none. */
    private static final List<String> QUERIES = List.of(
            "SELECT id, g FROM t WHERE id IN (1, 5) ORDER BY id",
            "SELECT id, g FROM t ORDER BY id",
            "SELECT g AS id FROM t ORDER BY v, t.id",
            "SELECT v AS id, COUNT(*) AS n FROM t GROUP BY v ORDER BY v",
            "SELECT id, g FROM t ORDER BY g, id",
            "SELECT a.id, b.g FROM t a JOIN t b ON b.id = a.v ORDER BY a.id",
            "SELECT id FROM t WHERE v < 0 ORDER BY id");

    @Test
    void everyGetterOfEveryTypeAnswersAsThePlainDriversUnderEachPlan() throws Exception {
        db.both(EveryType.statements(engine));
        for (String sql : List.of(
                "SELECT * FROM typed WHERE id = 1",
                "SELECT * FROM typed ORDER BY id",
                "SELECT * FROM typed ORDER BY c8, id",
                "SELECT a.* FROM typed a JOIN t ON t.id = a.id + 1 ORDER BY a.id")) {
            for (int type : List.of(TYPE_FORWARD_ONLY, TYPE_SCROLL_INSENSITIVE)) {
                assertThat(Getters.differences(getters(db.plain(), sql, type), getters(db.sharded(), sql, type)))
                        .as("%s, type %d", sql, type)
                        .isEmpty();
            }
        }
    }

    @Test
    void valuesThatJavaCannotHoldSurviveACopy() throws Exception {
        List<String> odd = switch (engine) {
            case POSTGRESQL -> List.of("a MONEY, b TIMESTAMP", "1234.5, 'infinity'");
            case H2 -> List.of("a JSON, b DECFLOAT", "JSON '[1]', 1.5e30");
            default -> List.of("a TIME, b DATETIME", "'-100:00:01', '0000-00-00 00:00:00'");
        };
        written("id INT PRIMARY KEY, " + odd.get(0));
        // MySQL's default sql_mode lets a zero date in only with IGNORE.
        db.both((engine.isMySql() ? "INSERT IGNORE" : "INSERT") + " INTO written VALUES (1, " + odd.get(1)
                + "), (2, NULL, NULL)");
        Transcript.assertSame(db, (connection, out) -> {
            ResultSet rows = connection
                    .createStatement(TYPE_SCROLL_INSENSITIVE, CONCUR_READ_ONLY)
                    .executeQuery("SELECT a, b FROM written ORDER BY id");
            out.value("as text", () -> rows);
            rows.first();
            out.value("as objects", () -> new Object[] {rows.getObject(1), rows.getObject(2)});
            if (engine != Engine.H2) {
                out.value("in a zone", () -> rows.getTimestamp(2, Calendar.getInstance()));
            }
        });
    }

    @Test
    void aSelfJoinsColumnsAreToldApartByAliasWhereTheDriverCan() throws Exception {
        Transcript.assertSame(db, (connection, out) -> {
            ResultSet rows =
                    connection.createStatement().executeQuery("SELECT a.id, b.id FROM t a JOIN t b ON b.id = a.v");
            rows.next();
            out.value("b", () -> rows.getString("b.id"));
        });
    }

    @Test
    void aLabelMayBeQualifiedByAnAlias() throws Exception {
        try (Statement statement = db.sharded().createStatement()) {
            ResultSet rows = statement.executeQuery("SELECT a.id, a.g FROM t a ORDER BY id");
            assertThat(rows.next()).isTrue();
            assertThat(rows.getString("a.g")).isEqualTo("x");
        }
    }

    private static Map<String, String> getters(Connection connection, String sql, int type) throws Exception {
        try (Statement statement = connection.createStatement(type, CONCUR_READ_ONLY)) {
            return Getters.readAll(statement.executeQuery(sql));
        }
    }

    @Test
    void scrollsInEveryDirection() throws Exception {
        Transcript.assertSame(db, (connection, out) -> {
            for (String sql : QUERIES) {
                ResultSet rows = connection
                        .createStatement(TYPE_SCROLL_INSENSITIVE, CONCUR_READ_ONLY)
                        .executeQuery(sql);
                out.value(sql, () -> List.of(rows.getType(), rows.isBeforeFirst()));
                out.value("last", () -> at(rows, rows.last()));
                out.value("previous", () -> at(rows, rows.previous()));
                out.value("first", () -> at(rows, rows.first()));
                out.value("relative", () -> at(rows, rows.relative(1)));
                out.value("from the end", () -> at(rows, rows.absolute(-1)));
                out.value("past the end", () -> at(rows, rows.absolute(99)));
                rows.beforeFirst();
                out.value("again", () -> rows);
            }
        });
    }

    @Test
    void aForwardOnlyResultKnowsItsPlace() throws Exception {
        Transcript.assertSame(db, (connection, out) -> {
            for (String sql : QUERIES) {
                ResultSet rows = connection.createStatement().executeQuery(sql);
                out.value(
                        sql, () -> List.of(rows.getType(), rows.getConcurrency(), rows.isBeforeFirst(), rows.getRow()));
                for (int i = 0; i < 2; i++) {
                    out.value("next", () -> at(rows, rows.next()));
                }
                out.value("the rest", () -> rows);
                out.value(
                        "afterwards",
                        () -> List.of(rows.next(), rows.getMetaData().getColumnLabel(1)));
            }
        });
    }

    @Test
    void countsRowsByLastWhereThePlainDriverLetsAForwardOnlyResult() throws Exception {
        Transcript.assertSame(db, (connection, out) -> {
            for (String sql : QUERIES) {
                ResultSet rows = connection.createStatement().executeQuery(sql);
                out.value(sql, () -> List.of(rows.last(), rows.getRow()));
                if (engine != Engine.H2) {
                    out.call("back", rows::beforeFirst);
                    out.value("again", () -> rows);
                }
            }
        });
    }

    private static List<Object> at(ResultSet rows, boolean moved) throws Exception {
        return moved
                ? List.of(rows.getRow(), String.valueOf(rows.getString("ID")), rows.isFirst(), rows.isLast())
                : List.of();
    }

    @Test
    void hiddenAndMissingColumnsAreThePlainDriversErrors() throws Exception {
        Transcript.assertSame(db, (connection, out) -> {
            for (String sql : QUERIES.subList(0, 3)) {
                ResultSet rows = connection.createStatement().executeQuery(sql);
                out.value(sql + ": before the first row", () -> rows.getString(1));
                rows.next();
                out.value(
                        "past the last column",
                        () -> rows.getString(rows.getMetaData().getColumnCount() + 1));
                out.value("the sort key", () -> rows.getString("v"));
                rows.close();
                out.value("closed", () -> List.of(rows.isClosed()));
                out.value("moved when closed", rows::getRow);
            }
        });
    }

    @Test
    void metadataNamesTheLogicalTable() throws Exception {
        Transcript.assertSame(db, (connection, out) -> {
            for (String sql : List.of(QUERIES.get(0), QUERIES.get(1), "SELECT g AS name FROM t WHERE id = 3")) {
                ResultSet rows = connection.createStatement().executeQuery(sql);
                String catalog = connection.getCatalog();
                out.value(sql, () -> described(rows.getMetaData()).replace(catalog, "DB"));
                out.value(
                        "before running",
                        () -> described(connection.prepareStatement(sql).getMetaData())
                                .replace(catalog, "DB"));
            }
        });
    }

    private static String described(ResultSetMetaData columns) throws SQLException {
        return Columns.copyOf(columns).list().stream()
                .map(column ->
                        List.of(column.label(), column.origin(), column.type(), column.nullable(), column.traits()))
                .toList()
                .toString();
    }

    @Test
    void severalStreamsStayOpenWhileOtherStatementsRun() throws Exception {
        Transcript.assertSame(db, (connection, out) -> {
            for (boolean autoCommit : List.of(true, false)) {
                connection.setAutoCommit(autoCommit);
                for (String sql : QUERIES) {
                    Statement outer = connection.createStatement();
                    outer.setFetchSize(1);
                    ResultSet rows = outer.executeQuery(sql);
                    while (rows.next()) {
                        Statement inner = connection.createStatement();
                        inner.setFetchSize(2);
                        out.value(sql, () -> inner.executeQuery("SELECT id FROM t ORDER BY id DESC"));
                        out.value("the outer row", () -> rows.getString(1));
                    }
                }
            }
        });
    }

    @Test
    void rowsOfAnUnlistedTableCanBeUpdatedInPlace() throws Exception {
        db.both("CREATE TABLE unlisted (id INT PRIMARY KEY, v INT)", "INSERT INTO unlisted VALUES (1, 1), (2, 2)");
        Transcript.assertSame(db, (connection, out) -> {
            ResultSet rows = connection
                    .createStatement(TYPE_FORWARD_ONLY, CONCUR_UPDATABLE)
                    .executeQuery("SELECT id, v FROM unlisted ORDER BY id");
            out.value("concurrency", rows::getConcurrency);
            rows.next();
            rows.updateInt("v", 50);
            rows.updateRow();
            rows.moveToInsertRow();
            rows.updateInt(1, 3);
            rows.updateInt(2, 3);
            rows.insertRow();
        });
        db.assertSameTables("unlisted");
    }
}
