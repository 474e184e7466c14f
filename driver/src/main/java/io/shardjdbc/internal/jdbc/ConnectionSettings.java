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
    private final SessionGate guard;
    private final Properties clientInfo = new Properties();
    private Map<String, Class<?>> typeMap = Map.of();
    private int holdability;

    ConnectionSettings(Session session, ReentrantLock lock, NodeDriver driver) {
        this.session = session;
        this.driver = driver;
        this.guard = new SessionGate(lock, driver);
        this.holdability = driver.defaultHoldability();
    }

    final Session session() {
        return session;
    }

    final NodeDriver driver() {
        return driver;
    }

    @Override
    final SessionGate guard() {
        return guard;
    }

    final int notNegative(int value, String what) throws SQLException {
        if (value < 0) {
            throw driver.error(Misuse.INVALID_ARGUMENT, "The " + what + " must not be negative");
        }
        return value;
    }

    @Override
    public void setAutoCommit(boolean on) throws SQLException {
        guard.run(() -> session.setAutoCommit(on));
    }

    @Override
    public boolean getAutoCommit() throws SQLException {
        return guard.call(session::getAutoCommit);
    }

    @Override
    public void commit() throws SQLException {
        guard.run(session::commit);
    }

    @Override
    public void rollback() throws SQLException {
        guard.run(session::rollback);
    }

    @Override
    public Savepoint setSavepoint() throws SQLException {
        return guard.call(() -> session.setSavepoint(null));
    }

    @Override
    public Savepoint setSavepoint(String name) throws SQLException {
        return guard.call(() -> session.setSavepoint(name));
    }

    @Override
    public void rollback(Savepoint savepoint) throws SQLException {
        guard.run(() -> session.rollback(savepoint));
    }

    @Override
    public void releaseSavepoint(Savepoint savepoint) throws SQLException {
        guard.run(() -> session.releaseSavepoint(savepoint));
    }

    @Override
    public void setReadOnly(boolean on) throws SQLException {
        guard.run(() -> session.setReadOnly(on));
    }

    @Override
    public boolean isReadOnly() throws SQLException {
        return guard.call(session::isReadOnly);
    }

    @Override
    public void setTransactionIsolation(int level) throws SQLException {
        guard.run(() -> session.setTransactionIsolation(level));
    }

    @Override
    public int getTransactionIsolation() throws SQLException {
        return guard.call(session::getTransactionIsolation);
    }

    @Override
    public void setCatalog(String catalog) throws SQLException {
        guard.run(() -> session.setCatalog(catalog));
    }

    @Override
    public String getCatalog() throws SQLException {
        return guard.call(session::getCatalog);
    }

    @Override
    public void setSchema(String schema) throws SQLException {
        guard.run(() -> session.setSchema(schema));
    }

    @Override
    public @Nullable String getSchema() throws SQLException {
        return guard.call(() -> Optional.ofNullable(session.getSchema())).orElse(null);
    }

    @Override
    public void setNetworkTimeout(Executor executor, int millis) throws SQLException {
        guard.run(() -> session.setNetworkTimeout(notNegative(millis, "timeout")));
    }

    @Override
    public int getNetworkTimeout() throws SQLException {
        return guard.call(session::getNetworkTimeout);
    }

    @Override
    public boolean isValid(int seconds) throws SQLException {
        notNegative(seconds, "timeout");
        return !isClosed() && guard.call(() -> session.isValid(seconds));
    }

    @Override
    public boolean isClosed() {
        return guard.isClosed();
    }

    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        guard.checkOpen();
        return null;
    }

    @Override
    public void clearWarnings() throws SQLException {
        guard.checkOpen();
    }

    @Override
    public Map<String, Class<?>> getTypeMap() throws SQLException {
        guard.checkOpen();
        return new HashMap<>(typeMap);
    }

    @Override
    public void setTypeMap(Map<String, Class<?>> map) throws SQLException {
        guard.run(() -> typeMap = Map.copyOf(map));
    }

    @Override
    public void setHoldability(int wanted) throws SQLException {
        guard.checkOpen();
        holdability = wanted;
    }

    @Override
    public int getHoldability() throws SQLException {
        guard.checkOpen();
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
        guard.checkOpen();
        return (Properties) clientInfo.clone();
    }
}
