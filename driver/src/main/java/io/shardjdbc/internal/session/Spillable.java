package io.shardjdbc.internal.session;

import java.sql.SQLException;

/** A result that is still being read from its connection. */
@FunctionalInterface
public interface Spillable {
    /** Reads the remaining rows into storage of its own, so that the connection can do something else. */
    void spill() throws SQLException;
}
