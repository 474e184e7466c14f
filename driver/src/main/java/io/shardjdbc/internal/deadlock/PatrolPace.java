package io.shardjdbc.internal.deadlock;

import java.time.Duration;

/** How long the detector pauses before it next looks at the sessions. Not thread-safe. */
final class PatrolPace {
    private static final long BETWEEN_SCANS_MILLIS = 20;
    private static final long BETWEEN_SEARCHES_MILLIS = 75;

    /** A server that answers a look in less time is not overloaded. */
    private static final long USUAL_LOOK_MILLIS = 200;

    private static final int RESTS_PER_LOOK = 3;
    private static final long LONGEST_REST_MILLIS = 1000;

    private final boolean listsSeldom;
    private long millis = BETWEEN_SCANS_MILLIS;

    PatrolPace(boolean listsSeldom) {
        this.listsSeldom = listsSeldom;
    }

    Duration pause() {
        return Duration.ofMillis(millis);
    }

    /** How long a statement must have run to be worth a search. */
    Duration suspicious() {
        return Duration.ofMillis(Math.min(millis, BETWEEN_SCANS_MILLIS));
    }

    void foundNoSuspect() {
        millis = Math.min(2 * millis, BETWEEN_SCANS_MILLIS);
    }

    /**
     * One deadlock is soon followed by another, and all that queue behind it stand still, so a victim hastens the next search.
     * But on an overloaded server every statement is a suspect, and looks without a break would keep it so.
     */
    void searched(boolean foundVictim, Duration lookTook, Duration sinceLook) {
        long rest = lookTook.toMillis() < USUAL_LOOK_MILLIS
                ? 0
                : Math.min(RESTS_PER_LOOK * lookTook.toMillis(), LONGEST_REST_MILLIS);
        if (listsSeldom) {
            millis = Math.max(1, Math.max(rest, BETWEEN_SEARCHES_MILLIS) - sinceLook.toMillis());
        } else if (foundVictim) {
            millis = 1;
        } else {
            millis = Math.max(Math.min(2 * millis, BETWEEN_SEARCHES_MILLIS), rest - sinceLook.toMillis());
        }
    }
}
