package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.rows.Cursor;
import java.sql.SQLException;

/** Runs a read on the nodes. */
@FunctionalInterface
public interface UncachedRead {
    /** With {@code onPrimary}, avoids replicas, since they may lack what another process has committed. */
    Cursor run(boolean onPrimary) throws SQLException;
}
