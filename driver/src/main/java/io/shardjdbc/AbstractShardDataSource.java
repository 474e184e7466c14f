package io.shardjdbc;

import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.error.Errors;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Logger;
import javax.naming.NamingException;
import javax.naming.Reference;
import javax.naming.Referenceable;
import javax.naming.StringRefAddr;
import javax.sql.CommonDataSource;
import org.jspecify.annotations.Nullable;

/**
 * The properties and life cycle of both data sources. Give {@code url} or {@code config}, the YAML itself. The
 * configuration is read at the first connection, and the pools then stay open until {@link #close()}. Thread-safe.
 */
public abstract class AbstractShardDataSource implements CommonDataSource, Referenceable, AutoCloseable {
    private final Map<Login, Clusters.Shared> clusters = new ConcurrentHashMap<>();
    private final @Nullable Configuration built;
    private volatile @Nullable String url;
    private volatile @Nullable String config;
    private volatile @Nullable String user;
    private volatile @Nullable String password;
    private volatile @Nullable PrintWriter logWriter;
    private volatile int loginTimeout;
    private boolean closed;

    private record Login(
            @Nullable String url,
            @Nullable String config,
            @Nullable String user,
            @Nullable String password) {}

    AbstractShardDataSource(@Nullable Configuration built) {
        this.built = built;
    }

    final StatementDispatcher newDispatcher() throws SQLException {
        return newDispatcher(user, password);
    }

    final StatementDispatcher newDispatcher(@Nullable String asUser, @Nullable String withPassword)
            throws SQLException {
        Login login = new Login(url, config, asUser, withPassword);
        Clusters.Shared shared = clusters.get(login);
        return (shared == null || shared.isClosed() ? open(login) : shared).connect();
    }

    private synchronized Clusters.Shared open(Login login) throws SQLException {
        if (closed) {
            throw Errors.of("The data source is closed", "08003", 0);
        }
        Clusters.Shared shared = clusters.get(login);
        if (shared == null || shared.isClosed()) {
            String source = login.url() == null ? "" : login.url();
            shared = ShardDriver.CLUSTERS.use(
                    Clusters.ClusterKey.of(source, read(login), login.user(), login.password()));
            clusters.put(login, shared);
        }
        return shared;
    }

    private Configuration read(Login login) throws SQLException {
        String givenUrl = login.url();
        String yaml = login.config();
        if (givenUrl != null && yaml == null && built == null) {
            return ShardDriver.configuration(givenUrl, login.user());
        } else if (givenUrl == null && yaml != null && built == null) {
            return ConfigLoader.fromYaml(yaml);
        } else if (givenUrl == null && yaml == null && built != null) {
            return built;
        }
        throw Errors.configuration(
                "A data source needs exactly one of url, config (the YAML itself) and a ClusterConfig");
    }

    /** Stops the pools and threads, unless other data sources or connections with the same settings still use them. */
    @Override
    public synchronized void close() {
        closed = true;
        clusters.values().forEach(Clusters.Shared::releaseNow);
        clusters.clear();
    }

    @Override
    public Reference getReference() throws NamingException {
        if (built != null) {
            throw new NamingException("A data source that was configured in code has no JNDI reference");
        }
        Reference reference = new Reference(getClass().getName(), ShardDataSourceFactory.class.getName(), null);
        reference.add(new StringRefAddr("url", url));
        reference.add(new StringRefAddr("config", config));
        reference.add(new StringRefAddr("user", user));
        reference.add(new StringRefAddr("password", password));
        return reference;
    }

    /** The {@code jdbc:shard:} URL, if one was set. */
    public @Nullable String getUrl() {
        return url;
    }

    /** A {@code jdbc:shard:} URL that names the configuration. */
    public void setUrl(@Nullable String url) {
        this.url = url;
    }

    /** The YAML, if it was set. */
    public @Nullable String getConfig() {
        return config;
    }

    /** The configuration itself, in place of a URL. */
    public void setConfig(@Nullable String yaml) {
        this.config = yaml;
    }

    /** The user, if one was set. */
    public @Nullable String getUser() {
        return user;
    }

    /** The user for nodes whose configuration names none. */
    public void setUser(@Nullable String user) {
        this.user = user;
    }

    /** The password, if one was set. */
    public @Nullable String getPassword() {
        return password;
    }

    /** The password for nodes whose configuration names none. */
    public void setPassword(@Nullable String password) {
        this.password = password;
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    /** Kept for JDBC's sake only: the driver logs through SLF4J. */
    @Override
    public void setLogWriter(@Nullable PrintWriter writer) {
        logWriter = writer;
    }

    @Override
    public int getLoginTimeout() {
        return loginTimeout;
    }

    /** Kept for JDBC's sake only: each node's wait is its pool's {@code connectionTimeout}. */
    @Override
    public void setLoginTimeout(int seconds) {
        loginTimeout = seconds;
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw ShardDriver.noParentLogger();
    }
}
