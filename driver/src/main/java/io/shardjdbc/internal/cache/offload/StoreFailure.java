package io.shardjdbc.internal.cache.offload;

import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTransientException;

/** The error for work that cannot do without Redis. */
public final class StoreFailure {
    /** An I/O error outside the database. Class 08 would make pools discard a connection that is sound. */
    private static final String STATE = "58030";

    private StoreFailure() {}

    public static SQLException of(String what, IOException cause) {
        return new SQLTransientException(what + ": " + cause.getMessage(), STATE, cause);
    }
}
