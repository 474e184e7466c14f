package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.dialect.driver.Misuse;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.session.Session;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A connection's transaction and settings. The session keeps all that a node must hear of. */
abstract class ConnectionSettings extends ConnectionFactories {
    private final Session session;
    private final NodeDriver driver;
    private final SessionGate gate;
    private final Properties clientInfo = new Properties();
    private Map<String, Class<?>> typeMap = Map.of();
    private int holdability;

    ConnectionSettings(Session session, ReentrantLock lock, NodeDriver driver) {
        this.session = session;
        this.driver = driver;
        this.gate = new SessionGate(lock, driver);
        this.holdability = driver.defaultHoldability();
    }

    final Session session() {
        return session;
    }

    final NodeDriver driver() {
        return driver;
    }

    @Override
    final SessionGate gate() {
        return gate;
    }

    final SQLException misuse(Misuse kind, String message) {
        return driver.error(kind, message);
    }

    final int notNegative(int value, String what) throws SQLException {
        if (value < 0) {
            throw misuse(Misuse.INVALID_ARGUMENT, "The " + what + " must not be negative");
        }
        return value;
    }

    @Override
    public void setAutoCommit(boolean on) throws SQLException {
        gate.run(() -> session.setAutoCommit(on));
    }

    @Override
    public boolean getAutoCommit() throws SQLException {
        return gate.call(session::getAutoCommit);
    }

    @Override
    public Savepoint setSavepoint() throws SQLException {
        return gate.call(() -> session.setSavepoint(null));
    }

    @Override
    public Savepoint setSavepoint(String name) throws SQLException {
        return gate.call(() -> session.setSavepoint(name));
    }

    @Override
    public void rollback(Savepoint savepoint) throws SQLException {
        gate.run(() -> session.rollback(savepoint));
    }

    @Override
    public void releaseSavepoint(Savepoint savepoint) throws SQLException {
        gate.run(() -> session.releaseSavepoint(savepoint));
    }

    @Override
    public void setReadOnly(boolean on) throws SQLException {
        gate.run(() -> session.setReadOnly(on));
    }

    @Override
    public boolean isReadOnly() throws SQLException {
        return gate.call(session::isReadOnly);
    }

    @Override
    public void setTransactionIsolation(int level) throws SQLException {
        gate.run(() -> session.setTransactionIsolation(level));
    }

    @Override
    public int getTransactionIsolation() throws SQLException {
        return gate.call(session::getTransactionIsolation);
    }

    @Override
    public void setCatalog(String catalog) throws SQLException {
        gate.run(() -> session.setCatalog(catalog));
    }

    @Override
    public String getCatalog() throws SQLException {
        return gate.call(session::getCatalog);
    }

    @Override
    public void setSchema(String schema) throws SQLException {
        gate.run(() -> session.setSchema(schema));
    }

    @Override
    public @Nullable String getSchema() throws SQLException {
        return gate.call(() -> Optional.ofNullable(session.getSchema())).orElse(null);
    }

    @Override
    public void setNetworkTimeout(Executor executor, int millis) throws SQLException {
        gate.run(() -> session.setNetworkTimeout(notNegative(millis, "timeout")));
    }

    @Override
    public int getNetworkTimeout() throws SQLException {
        return gate.call(session::getNetworkTimeout);
    }

    @Override
    public boolean isValid(int seconds) throws SQLException {
        notNegative(seconds, "timeout");
        return !isClosed() && gate.call(() -> session.isValid(seconds));
    }

    @Override
    public boolean isClosed() {
        return gate.isClosed();
    }

    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        gate.checkOpen();
        return null;
    }

    @Override
    public void clearWarnings() throws SQLException {
        gate.checkOpen();
    }

    @Override
    public Map<String, Class<?>> getTypeMap() throws SQLException {
        gate.checkOpen();
        return new HashMap<>(typeMap);
    }

    @Override
    public void setTypeMap(Map<String, Class<?>> map) throws SQLException {
        gate.run(() -> typeMap = Map.copyOf(map));
    }

    @Override
    public void setHoldability(int wanted) throws SQLException {
        gate.checkOpen();
        holdability = wanted;
    }

    @Override
    public int getHoldability() throws SQLException {
        gate.checkOpen();
        return holdability;
    }

    @Override
    public void setClientInfo(String name, @Nullable String value) {
        if (value == null) {
            clientInfo.remove(name);
        } else {
            clientInfo.setProperty(name, value);
        }
    }

    @Override
    public void setClientInfo(Properties properties) {
        clientInfo.clear();
        clientInfo.putAll(properties);
    }

    @Override
    public @Nullable String getClientInfo(String name) throws SQLException {
        return getClientInfo().getProperty(name);
    }

    @Override
    public Properties getClientInfo() throws SQLException {
        gate.checkOpen();
        return (Properties) clientInfo.clone();
    }
}
