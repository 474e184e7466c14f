package io.shardjdbc.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Engine;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class StatementTest extends SurfaceTest {
    @Test
    void resultsAndCountsFollowEachOther() throws Exception {
        Transcript.assertSame(db, (connection, out) -> {
            Statement statement = connection.createStatement();
            for (String sql : List.of(
                    "SELECT id FROM t ORDER BY id",
                    "SELECT id FROM t WHERE id = 1",
                    "UPDATE t SET v = v",
                    "SELECT 1")) {
                out.value(sql, () -> List.of(statement.execute(sql), statement.getLargeUpdateCount()));
                ResultSet first = statement.getResultSet();
                out.value(
                        "more",
                        () -> Arrays.asList(
                                statement.getMoreResults(), statement.getUpdateCount(), statement.getResultSet()));
                out.value("closed by moving on", () -> first == null || first.isClosed());
            }
        });
    }

    @Test
    void maxRowsCutsTheWholeAnswer() throws Exception {
        Transcript.assertSame(db, (connection, out) -> {
            Statement statement = connection.createStatement();
            statement.setMaxRows(2);
            for (String sql : List.of(
                    "SELECT id FROM t ORDER BY id DESC",
                    "SELECT id FROM t WHERE id IN (1, 5, 3) ORDER BY id",
                    "SELECT g, COUNT(*) FROM t GROUP BY g ORDER BY g",
                    "SELECT id FROM t ORDER BY id LIMIT 3 OFFSET 3",
                    "SELECT COUNT(*) FROM t a JOIN t b ON a.v = b.v")) {
                out.value(sql, () -> statement.executeQuery(sql));
            }
        });
    }

    @Test
    void settingsAreKeptAndChecked() throws Exception {
        Transcript.assertSame(db, (connection, out) -> {
            Statement statement = connection.createStatement();
            out.value(
                    "defaults",
                    () -> List.of(
                            statement.getMaxRows(),
                            statement.getQueryTimeout(),
                            statement.getFetchDirection(),
                            statement.getResultSetType()));
            out.value(
                    "connection",
                    () -> List.of(
                            connection.getAutoCommit(),
                            connection.isReadOnly(),
                            connection.getTransactionIsolation(),
                            connection.getHoldability(),
                            connection.getNetworkTimeout()));
            out.call("negative limit", () -> statement.setMaxRows(-1));
            out.call("negative timeout", () -> statement.setQueryTimeout(-1));
            out.call("negative fetch size", () -> statement.setFetchSize(-1));
            out.call("Connector/J's streaming", () -> statement.setFetchSize(Integer.MIN_VALUE));
            out.value("rows", () -> statement.executeQuery("SELECT id FROM t ORDER BY id"));
            out.value("literal", () -> statement.enquoteLiteral("it's \\"));
            out.value("name", () -> statement.enquoteIdentifier("a b", true));
            Statement once = connection.createStatement();
            once.closeOnCompletion();
            once.executeQuery("SELECT id FROM t").close();
            out.value("closed on completion", once::isClosed);
        });
    }

    @Test
    void misuseIsThePlainDriversError() throws Exception {
        Transcript.assertSame(db, (connection, out) -> {
            PreparedStatement statement = connection.prepareStatement("SELECT v FROM t WHERE id = ?");
            out.value("unset parameter", statement::executeQuery);
            out.call("parameter 0", () -> statement.setInt(0, 1));
            out.call("parameter 2", () -> statement.setInt(2, 1));
            out.value("other SQL", () -> statement.executeQuery("SELECT 1"));
            statement.setInt(1, 1);
            out.value("a query as an update", statement::executeUpdate);
            out.value("an update as a query", () -> connection.createStatement().executeQuery("UPDATE t SET v = v"));
            statement.clearParameters();
            out.value("cleared parameter", statement::executeQuery);
            statement.setInt(1, 1);
            statement.close();
            out.value("closed statement", statement::executeQuery);
            connection.close();
            out.value("closed connection", () -> List.of(connection.isClosed(), connection.isValid(1)));
            out.call("use of it", () -> connection.prepareStatement("SELECT 1").executeQuery());
        });
    }

    @Test
    void batchCountsAreLogicalAndInOrder() throws Exception {
        written("id INT PRIMARY KEY, g VARCHAR(10), v INT");
        List<String> transcript = Transcript.assertSame(db, (connection, out) -> {
            Statement texts = connection.createStatement();
            texts.addBatch(
                    "INSERT INTO written VALUES (1, 'x', 1), (2, 'x', 2), (3, 'y', 3), (4, 'y', 4), (6, 'x', 6)");
            texts.addBatch("DELETE FROM written WHERE v > 9");
            out.value("texts", texts::executeBatch);
            out.value("empty", texts::executeBatch);
            PreparedStatement update = connection.prepareStatement("UPDATE written SET v = 0 WHERE g = ?");
            for (String group : List.of("x", "none", "y")) {
                update.setString(1, group);
                update.addBatch();
            }
            out.value("prepared", update::executeBatch);
        });
        assertThat(transcript).contains("prepared: [3, 0, 2]");
    }

    @Test
    void aFailedBatchOfTextsLeavesWhatThePlainDriverLeaves() throws Exception {
        written("id INT PRIMARY KEY");
        Transcript.assertSame(db, (connection, out) -> {
            Statement texts = connection.createStatement();
            for (int id : List.of(1, 2, 1, 4)) {
                texts.addBatch("INSERT INTO written VALUES (" + id + ")");
            }
            out.value("batch", texts::executeBatch);
        });
        db.assertSameTables("written");
    }

    @Test
    void generatedKeysComeInEachWayOfAsking() throws Exception {
        written("id " + (engine == Engine.POSTGRESQL ? "SERIAL" : "INT AUTO_INCREMENT") + " PRIMARY KEY, v INT");
        Transcript.assertSame(db, (connection, out) -> {
            String insert = "INSERT INTO written (v) VALUES (5)";
            Statement statement = connection.createStatement();
            statement.executeUpdate(insert);
            out.value("not asked for", statement::getGeneratedKeys);
            out.value("by flag", () -> statement.executeUpdate(insert, Statement.RETURN_GENERATED_KEYS));
            out.value("keys", statement::getGeneratedKeys);
            PreparedStatement named = connection.prepareStatement(insert, new String[] {"id"});
            out.value("by name", () -> List.of(named.execute(), named.getUpdateCount()));
            out.value("keys", named::getGeneratedKeys);
            statement.addBatch(insert);
            statement.addBatch(insert);
            statement.executeBatch();
            out.value("of a batch of texts", statement::getGeneratedKeys);
        });
    }

    @Test
    void aNullTextIsAnSqlException() throws Exception {
        try (Statement statement = db.sharded().createStatement()) {
            assertThatThrownBy(() -> statement.execute(null)).isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> db.sharded().prepareStatement(null)).isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> db.sharded().prepareCall(null)).isInstanceOf(SQLException.class);
        }
    }

    @Test
    void escapesWorkOnAnyPlan() throws Exception {
        db.assertSame("SELECT {fn ucase(g)} AS g, {d '2024-02-29'} AS d FROM t WHERE id = 1");
        db.assertSame("SELECT a.id FROM {oj t a LEFT OUTER JOIN t b ON b.id = a.v} ORDER BY a.id");
        db.assertSame("SELECT {fn abs(v)} AS v FROM t WHERE id > ? ORDER BY id", 1);
    }

    @Test
    void warningsAndParameterTypesComeFromTheNode() throws Exception {
        Transcript.assertSame(db, (connection, out) -> {
            Statement statement = connection.createStatement();
            statement.execute(
                    engine.isMySqlFamily() ? "SELECT v / 0 FROM t WHERE id = 1" : "DROP TABLE IF EXISTS absent");
            out.value(
                    "warning",
                    () -> Optional.ofNullable(statement.getWarnings()).map(Throwable::getMessage));
            PreparedStatement prepared = connection.prepareStatement("UPDATE t SET g = ? WHERE v = ?");
            out.value("count", () -> prepared.getParameterMetaData().getParameterCount());
            out.value("type", () -> prepared.getParameterMetaData().getParameterType(2));
            out.value(
                    "no columns",
                    () -> prepared.getMetaData() == null
                            || prepared.getMetaData().getColumnCount() == 0);
        });
    }

    @Test
    void routinesTakeAndGiveParametersAndJoinTheTransaction() throws Exception {
        db.both(
                "CREATE TABLE calls (n INT)",
                switch (engine) {
                    case POSTGRESQL ->
                        "CREATE FUNCTION twice(n INT) RETURNS INT AS 'INSERT INTO calls VALUES (n); SELECT 2 * n' LANGUAGE SQL";
                    case H2 -> "CREATE ALIAS twice FOR 'java.lang.Integer.highestOneBit'";
                    default ->
                        "CREATE PROCEDURE twice(OUT r INT, n INT) BEGIN INSERT INTO calls VALUES (n); SELECT 1; SELECT 2; SET r = 2 * n; END";
                });
        Transcript.assertSame(db, (connection, out) -> {
            CallableStatement call =
                    connection.prepareCall(engine.isMySqlFamily() ? "{call twice(?, ?)}" : "{? = call twice(?)}");
            connection.setAutoCommit(false);
            call.registerOutParameter(1, Types.INTEGER);
            call.setInt(2, 21);
            for (boolean rows = call.execute(); rows && engine != Engine.H2; rows = call.getMoreResults()) {
                out.value("result", call::getResultSet);
            }
            out.value("out", () -> call.getInt(1));
            connection.rollback();
            out.value("after rollback", () -> connection.createStatement().executeQuery("SELECT n FROM calls"));
        });
    }
}
