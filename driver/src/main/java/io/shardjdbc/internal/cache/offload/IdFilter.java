package io.shardjdbc.internal.cache.offload;

import java.util.BitSet;
import java.util.concurrent.ThreadLocalRandom;

/** A Bloom filter of fixed size. It may wrongly say yes, and for other ids each time one is made. */
final class IdFilter {
    private static final int BITS = (int) Math.min(1 << 28, Runtime.getRuntime().maxMemory() / 4);

    /** Odd, as multiplicative hashing needs. */
    private final long[] multipliers =
            ThreadLocalRandom.current().longs(3).map(seed -> seed | 1).toArray();

    private final BitSet bits = new BitSet(BITS);

    void add(String id) {
        for (long multiplier : multipliers) {
            bits.set(position(id, multiplier));
        }
    }

    boolean mayContain(String id) {
        for (long multiplier : multipliers) {
            if (!bits.get(position(id, multiplier))) {
                return false;
            }
        }
        return true;
    }

    private static int position(String id, long multiplier) {
        long hash = 0;
        for (int i = 0; i < id.length(); i++) {
            hash = (hash + id.charAt(i)) * multiplier;
        }
        return (int) ((hash >>> Integer.SIZE) % BITS);
    }
}
