package io.shardjdbc.internal.server.protocol;

import java.util.HashMap;
import java.util.Map;

/**
 * An amount of something that all clients draw on. Half of it is reserved, in equal parts, for the users, and the rest
 * goes to whoever comes first. So no user can leave another without any, and a sole user can have all. Thread-safe.
 */
public final class Allowance {
    private final long reserved;
    private final Map<String, Long> takenByUser = new HashMap<>();
    private long unreservedLeft;

    public Allowance(long total, int users) {
        this.reserved = total < users ? 0 : Math.max(1, total / 2 / users);
        this.unreservedLeft = total - reserved * users;
    }

    public Portion newPortion(String user) {
        return new Portion(user);
    }

    /** For a client that has yet to log in. */
    public Portion newPortion() {
        return new Portion("");
    }

    private synchronized boolean draw(String user, long amount, boolean regardless) {
        long before = takenByUser.getOrDefault(user, 0L);
        long unreserved = Math.max(before + amount, reserved) - Math.max(before, reserved);
        if (unreserved > Math.max(unreservedLeft, 0) && !regardless) {
            return false;
        }
        unreservedLeft -= unreserved;
        takenByUser.put(user, before + amount);
        return true;
    }

    /** What one holder has drawn. */
    public final class Portion {
        private String user;
        private long size;

        private Portion(String user) {
            this.user = user;
        }

        public synchronized long size() {
            return size;
        }

        /** Returns false, and changes nothing, if too little is left. Shrinking always works. */
        public synchronized boolean resize(long wanted) {
            if (wanted != size && !draw(user, wanted - size, false)) {
                return false;
            }
            size = wanted;
            return true;
        }

        public void release() {
            resize(0);
        }

        /** What it has goes with it, whether or not that user has room. */
        public synchronized void passTo(String next) {
            draw(user, -size, true);
            draw(next, size, true);
            user = next;
        }
    }
}
