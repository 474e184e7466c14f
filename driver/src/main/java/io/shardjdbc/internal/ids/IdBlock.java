package io.shardjdbc.internal.ids;

import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.SQLException;
import java.util.Arrays;

/** The ids that this process drew ahead for one table. */
final class IdBlock {
    private long[] ids = {};
    private int used;
    private long drawnAtVersion;

    /**
     * The ids of one statement come from one block, so they are consecutive; what is left of a block that is too small
     * is given up. So is a block from before a schema change, which may have restarted the counter.
     *
     * @param refill draws at least {@code count} ids
     */
    long[] take(int count, long catalogVersion, SqlSupplier<long[]> refill) throws SQLException {
        synchronized (this) {
            if (catalogVersion == drawnAtVersion && count <= ids.length - used) {
                used += count;
                return Arrays.copyOfRange(ids, used - count, used);
            }
        }
        // No lock is held meanwhile: a caller that waited for one could be neither cancelled nor timed out.
        long[] fresh = refill.get();
        synchronized (this) {
            ids = fresh;
            used = count;
            drawnAtVersion = catalogVersion;
        }
        return Arrays.copyOf(fresh, count);
    }
}
