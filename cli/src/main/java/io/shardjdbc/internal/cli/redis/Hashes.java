package io.shardjdbc.internal.cli.redis;

import java.io.IOException;
import java.sql.SQLException;

/** Turns rows into {@code HSET} commands. */
interface Hashes {
    /** Takes the row that the result is on. Returns false if a NULL leaves it out. */
    boolean addRow() throws SQLException, IOException;

    default void flush() throws IOException {}
}
