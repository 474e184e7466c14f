package io.shardjdbc.benchmark.overhead;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Properties;
import org.h2.jdbc.JdbcConnection;
import org.jspecify.annotations.Nullable;

/** H2, so that the driver finds a catalog; but the measured query is answered by objects that do nothing. */
final class IdleDriver extends org.h2.Driver {
    static final String SCHEME = "jdbc:idle:";
    static final String QUERY_START = "SELECT balance FROM ";
    static final long BALANCE = 42;

    private static final ResultSet ROW = idle(ResultSet.class);
    private static final PreparedStatement IDLE_STATEMENT = idle(PreparedStatement.class);

    @Override
    public boolean acceptsURL(String url) {
        return url.startsWith(SCHEME);
    }

    @Override
    public @Nullable Connection connect(String url, Properties login) throws SQLException {
        return acceptsURL(url) ? new IdleConnection(url.replace(SCHEME, "jdbc:h2:mem:"), login) : null;
    }

    private static <T> T idle(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(
                IdleDriver.class.getClassLoader(),
                new Class<?>[] {type},
                (self, method, arguments) -> switch (method.getName()) {
                    case "execute", "next" -> true;
                    case "executeQuery", "getResultSet" -> ROW;
                    case "getLong" -> BALANCE;
                    case "setLong", "close", "getWarnings" -> null;
                    default -> throw new UnsupportedOperationException("An idle node has no " + method);
                }));
    }

    private static final class IdleConnection extends JdbcConnection {
        IdleConnection(String url, Properties login) throws SQLException {
            super(url, login, null, null, false);
        }

        @Override
        public PreparedStatement prepareStatement(String sql) throws SQLException {
            return sql.startsWith(QUERY_START) ? IDLE_STATEMENT : super.prepareStatement(sql);
        }

        @Override
        public PreparedStatement prepareStatement(String sql, int type, int concurrency) throws SQLException {
            return sql.startsWith(QUERY_START) ? IDLE_STATEMENT : super.prepareStatement(sql, type, concurrency);
        }
    }
}
