package io.shardjdbc.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Sql;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NoLeakTest extends SurfaceTest {
    @Test
    void noGetterLeadsToANodesObject() throws Exception {
        try (Connection connection = db.connect()) {
            PreparedStatement prepared = connection.prepareStatement("SELECT id FROM t WHERE id = 1");
            CallableStatement callable = connection.prepareCall(aCall());
            Statement plain = connection.createStatement();
            List<Wrapper> objects =
                    new ArrayList<>(List.of(connection, connection.getMetaData(), prepared, callable, plain));
            objects.addAll(
                    List.of(prepared.executeQuery(), callable.executeQuery(), plain.executeQuery("SELECT id FROM t")));
            objects.add(connection.getMetaData().getTables(null, null, "%", null));
            for (Wrapper object : objects) {
                assertOurs(object, connection, 3);
            }
            Class<? extends Connection> nodes = db.plain().getClass();
            assertThat(connection.isWrapperFor(nodes)).isFalse();
            assertThatThrownBy(() -> connection.unwrap(nodes)).isInstanceOf(SQLException.class);
        }
    }

    private String aCall() throws SQLException {
        if (!engine.isMySqlFamily()) {
            return "SELECT 1";
        }
        Sql.execute(db.sharded(), "CREATE PROCEDURE IF NOT EXISTS one() SELECT 1");
        return "{call one()}";
    }

    private static void assertOurs(Wrapper object, Connection connection, int depth) throws Exception {
        assertThat(object.unwrap(Object.class).getClass().getName())
                .doesNotStartWith("org.")
                .doesNotStartWith("com.");
        if (object instanceof Connection) {
            assertThat(object).isSameAs(connection);
        }
        for (Method getter : depth == 0 ? new Method[0] : object.getClass().getMethods()) {
            if (getter.getName().matches("get(Connection|Statement|ResultSet|.*MetaData)")
                    && getter.getParameterCount() == 0) {
                getter.setAccessible(true);
                if (getter.invoke(object) instanceof Wrapper next) {
                    assertOurs(next, connection, depth - 1);
                }
            }
        }
    }

    @Test
    void aCallableStatementTakesNoOtherSql() throws Exception {
        try (CallableStatement callable = db.sharded().prepareCall(aCall())) {
            for (Method method : Statement.class.getMethods()) {
                if (method.getName().matches("execute.*|addBatch") && method.getParameterCount() > 0) {
                    Object[] arguments = zeros(method);
                    arguments[0] = "DELETE FROM t_0";
                    assertThatThrownBy(() -> method.invoke(callable, arguments))
                            .cause()
                            .hasMessageContaining("other SQL");
                }
            }
        }
        assertThat(Sql.number(db.sharded(), "SELECT COUNT(*) FROM t")).isEqualTo(6);
    }

    @Test
    void closedObjectsThrowOnlySqlExceptions() throws Exception {
        Connection connection = db.connect();
        PreparedStatement statement = connection.prepareStatement("SELECT id FROM t");
        ResultSet rows = statement.executeQuery();
        connection.close();
        assertThat(List.of(statement.isClosed(), rows.isClosed())).containsOnly(true);
        assertThat(uncheckedFailures(Connection.class, connection)).isEmpty();
        assertThat(uncheckedFailures(PreparedStatement.class, statement)).isEmpty();
        assertThat(uncheckedFailures(ResultSet.class, rows)).isEmpty();
    }

    private static <T> List<String> uncheckedFailures(Class<T> type, T object) throws IllegalAccessException {
        // JDBC itself prescribes a NullPointerException for these.
        Set<String> takeNoNull =
                Set.of("unwrap", "isWrapperFor", "setClientInfo", "isSimpleIdentifier", "enquoteIdentifier");
        List<String> failures = new ArrayList<>();
        for (Method method : type.getMethods()) {
            try {
                if (!takeNoNull.contains(method.getName())) {
                    method.invoke(object, zeros(method));
                }
            } catch (InvocationTargetException e) {
                if (!(e.getCause() instanceof SQLException)) {
                    failures.add(method + ": " + e.getCause());
                }
            }
        }
        return failures;
    }

    private static Object[] zeros(Method method) {
        return Arrays.stream(method.getParameterTypes())
                .map(type -> Array.get(Array.newInstance(type, 1), 0))
                .toArray();
    }
}
