package io.shardjdbc.internal.server.guard;

import io.shardjdbc.internal.server.protocol.ServerError;
import java.sql.SQLException;

/** The error for what no client of the server may do. */
public final class Denials {
    private Denials() {}

    public static SQLException of(String what) {
        return ServerError.DENIED.of(
                "Access denied: the server keeps each user inside its own schemas, and does not allow " + what
                        + ". An administrator can do that on the nodes.");
    }
}
