package io.shardjdbc.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.server.ServerOptions;
import io.shardjdbc.internal.server.ShardServer;
import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;

/** A server in this JVM, on a free port. Each test user's password is its name with {@code -pw}. */
record Served(ShardServer server) implements AutoCloseable {
    static final String USERS = "\ndatabase: shop\nusers: {web: {password: web-pw}, other: {password: other-pw}}\n";
    static final int MAX_PACKET = 1 << 20;

    /** Either of two users can have three quarters of these. */
    static final int MAX_CURSOR_BYTES = 4 << 20;

    static final int MAX_HELD_BYTES = (16 << 20) / 3;

    static Served start(Path config) throws SQLException, IOException {
        return start(config, 100, Await.PATIENCE, false);
    }

    static Served start(Path config, int maxConnections, Duration loginTimeout, boolean requiresTls)
            throws SQLException, IOException {
        ServerOptions options = new ServerOptions(
                Ports.HOST,
                0,
                maxConnections,
                MAX_PACKET,
                MAX_CURSOR_BYTES,
                MAX_HELD_BYTES,
                loginTimeout,
                null,
                null,
                requiresTls);
        return new Served(ShardServer.start(config.toString(), options));
    }

    int port() {
        return server.port();
    }

    /** As the user web, by MariaDB's driver. */
    Connection connect(String options) throws SQLException {
        return connect("mariadb", "web", "shop?" + options);
    }

    Connection connect(String driver, String user, String path) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:%s://%s:%d/%s".formatted(driver, Ports.HOST, port(), path), user, user + "-pw");
    }

    RawClient raw() throws IOException {
        return raw("web");
    }

    RawClient raw(String user) throws IOException {
        return new RawClient(port()).logIn(user, user + "-pw", "shop");
    }

    static SQLException failure(Connection connection, String sql) {
        SQLException failure = Answer.of(connection, sql).failure();
        assertThat((Throwable) failure).as(sql).isNotNull();
        return failure;
    }

    @Override
    public void close() {
        server.close();
    }
}
