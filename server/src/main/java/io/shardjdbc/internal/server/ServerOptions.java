package io.shardjdbc.internal.server;

import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where a server listens, and its limits.
 *
 * @param port 0 for any free one
 * @param maxPacket in bytes
 * @param maxCursorBytes for the rows of all open cursors
 * @param maxHeldBytes for the unfinished packets, prepared statements and variables of all clients
 * @param certificate a chain in PEM, which comes with its {@code key}; null for one that the server signs itself
 */
public record ServerOptions(
        String address,
        int port,
        int maxConnections,
        int maxPacket,
        long maxCursorBytes,
        long maxHeldBytes,
        Duration loginTimeout,
        @Nullable Path certificate,
        @Nullable Path key,
        boolean requiresTls) {
    public static final String DEFAULT_ADDRESS = "127.0.0.1";
    public static final int DEFAULT_PORT = 8066;
    public static final int DEFAULT_MAX_CONNECTIONS = 10_000;
    public static final int DEFAULT_MAX_PACKET = 16 << 20;
    public static final long DEFAULT_MAX_CURSOR_BYTES = 1 << 30;
    public static final int DEFAULT_LOGIN_SECONDS = 10;
}
