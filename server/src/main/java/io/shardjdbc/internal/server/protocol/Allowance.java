package io.shardjdbc.internal.server.protocol;

import java.util.concurrent.atomic.AtomicLong;

/** An amount of something that all clients draw on. Thread-safe. */
public final class Allowance {
    private final long total;
    private final AtomicLong taken = new AtomicLong();

    public Allowance(long total) {
        this.total = total;
    }

    public long total() {
        return total;
    }

    public Portion newPortion() {
        return new Portion();
    }

    /** What one holder has drawn. One thread at a time. */
    public final class Portion {
        private long size;

        private Portion() {}

        public long size() {
            return size;
        }

        /** Returns false, and changes nothing, if too little is left. Shrinking always works. */
        public boolean resize(long wanted) {
            long more = wanted - size;
            if (more != 0 && taken.getAndUpdate(now -> now + more > total ? now : now + more) + more > total) {
                return false;
            }
            size = wanted;
            return true;
        }

        public void release() {
            resize(0);
        }
    }
}
