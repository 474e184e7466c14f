package io.shardjdbc.internal.error;

import java.sql.SQLException;

/**
 * Refuses work that would overflow the heap. It goes by estimates and the heap's greatest size, not by what is free, so
 * that a statement gets the same answer each time.
 */
public final class Heap {
    public static final long BYTES = Runtime.getRuntime().maxMemory();

    /** The rest is for the application, the nodes' drivers and the collector. */
    private static final long AVAILABLE = Math.max(BYTES / 4, (BYTES - (16 << 20)) / 4 * 3);

    private Heap() {}

    /** Fails unless so many bytes fit. {@code work} and {@code remedy} each start a sentence. */
    public static void require(long bytes, String work, String remedy) throws SQLException {
        if (bytes > AVAILABLE) {
            throw tooSmall(work, remedy);
        }
    }

    public static SQLException tooSmall(String work, String remedy) {
        return Errors.limit("%s needs more memory than a heap of %d MB can spare. %s, or raise -Xmx."
                .formatted(work, BYTES >> 20, remedy));
    }
}
