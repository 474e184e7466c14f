package io.shardjdbc.cache;

import io.shardjdbc.rows.Cursor;
import java.sql.SQLException;

/** Runs a read on the nodes. */
@FunctionalInterface
public interface Execution {
    /** With {@code onPrimary}, avoids replicas, since they may lack what another process has committed. */
    Cursor run(boolean onPrimary) throws SQLException;
}
