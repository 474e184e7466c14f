package io.shardjdbc.internal.server.session;

import io.shardjdbc.internal.server.protocol.Allowance;

/**
 * What the users of a server divide among them.
 *
 * @param replySpace bytes on disk, for replies that their clients are slow to read
 * @param spareConnections turns at going beyond the size of a node's pool, which other users' transactions may have emptied
 */
public record SharedLimits(
        Allowance logins, Allowance memory, Allowance cursorSpace, Allowance replySpace, Allowance spareConnections) {
    private static final long REPLY_BYTES = 1 << 30;
    private static final int SPARES_PER_USER = 4;

    public static SharedLimits of(int logins, long heldBytes, long cursorBytes, int users) {
        return new SharedLimits(
                new Allowance(logins, users),
                new Allowance(heldBytes, users),
                new Allowance(cursorBytes, users),
                new Allowance(REPLY_BYTES, users),
                new Allowance((long) SPARES_PER_USER * users, users));
    }
}
