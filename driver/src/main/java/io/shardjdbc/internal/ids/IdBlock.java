package io.shardjdbc.internal.ids;

import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.SQLException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The ids that this process drew ahead for one table. */
final class IdBlock {
    private long[] ids = {};
    private int used;
    private @Nullable Object drawnFrom;

    /**
     * The ids of one statement come from one block, so they are consecutive; what is left of a block that is too small
     * is given up. So is a block of another origin.
     *
     * @param refill draws at least {@code count} ids
     */
    long[] take(int count, Object origin, SqlSupplier<long[]> refill) throws SQLException {
        synchronized (this) {
            if (origin.equals(drawnFrom) && count <= ids.length - used) {
                used += count;
                return Arrays.copyOfRange(ids, used - count, used);
            }
        }
        // No lock is held meanwhile: a caller that waited for one could be neither cancelled nor timed out.
        long[] fresh = refill.get();
        synchronized (this) {
            ids = fresh;
            used = count;
            drawnFrom = origin;
        }
        return Arrays.copyOf(fresh, count);
    }
}
