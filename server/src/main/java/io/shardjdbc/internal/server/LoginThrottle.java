package io.shardjdbc.internal.server;

import java.net.InetAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Slows down guessing. After a few wrong passwords for one name from one address, those logins are answered one at a
 * time, ever further apart. The right password waits too, or a quick answer would give it away. Thread-safe.
 */
final class LoginThrottle {
    private static final int FREE_FAILURES = 3;
    private static final long FIRST_DELAY = Duration.ofMillis(250).toNanos();
    private static final int MOST_DOUBLINGS = 4;
    private static final int MOST_RECORDS = 10_000;

    private record FailedLogins(int count, long nextAnswer) {}

    /** In the order of their last use. */
    private final Map<String, FailedLogins> failures = new LinkedHashMap<>();

    /**
     * Records an attempt, and returns how long its answer must wait.
     *
     * @param user empty for all unknown names
     * @param longest an attempt that would wait longer is never answered, and so takes no turn
     */
    synchronized Duration attempt(InetAddress address, String user, boolean succeeded, Duration longest) {
        String key = address.getHostAddress() + " " + user;
        long now = System.nanoTime();
        FailedLogins before = Objects.requireNonNullElse(failures.remove(key), new FailedLogins(0, now));
        long gap = before.count < FREE_FAILURES
                ? 0
                : FIRST_DELAY << Math.min(before.count - FREE_FAILURES, MOST_DOUBLINGS);
        long wait = Math.max(before.nextAnswer - now, 0) + gap;
        if (wait >= longest.toNanos()) {
            failures.put(key, before);
        } else if (!succeeded) {
            failures.put(key, new FailedLogins(before.count + 1, now + wait));
        }
        if (failures.size() > MOST_RECORDS) {
            failures.remove(failures.keySet().iterator().next());
        }
        return Duration.ofNanos(wait);
    }
}
