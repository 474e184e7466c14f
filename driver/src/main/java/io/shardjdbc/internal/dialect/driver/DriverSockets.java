package io.shardjdbc.internal.dialect.driver;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;

/** MariaDB's driver drains a socket before it closes it, so its {@code abort} waits behind a thread that is reading there. */
public final class DriverSockets {
    private DriverSockets() {}

    /** Closes the socket beneath a connection of that driver. The others need no such help. */
    public static void close(Connection connection) throws SQLException {
        if (!connection.getClass().getName().startsWith("org.mariadb.jdbc.")) {
            return;
        }
        try {
            Object client = connection.getClass().getMethod("getClient").invoke(connection);
            Field socket = client.getClass().getDeclaredField("socket");
            socket.setAccessible(true);
            ((Socket) socket.get(client)).close();
        } catch (ReflectiveOperationException | InaccessibleObjectException | IOException e) {
            throw new SQLException("Could not close the socket of a connection.", "HY000", e);
        }
    }
}
