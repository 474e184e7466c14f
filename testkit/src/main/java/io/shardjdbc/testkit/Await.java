package io.shardjdbc.testkit;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for something that happens in the background, in place of a sleep of guessed length. */
public final class Await {
    /** Long enough for a busy machine; a wait that succeeds never lasts this long. */
    public static final Duration PATIENCE = Duration.ofSeconds(90);

    private static final long POLL_MILLIS = 20;

    private Await() {}

    public static void until(String what, Callable<Boolean> condition) {
        until(what, PATIENCE, condition);
    }

    /** Polls until the condition holds. An exception counts as "not yet"; the last one is reported on a timeout. */
    public static void until(String what, Duration limit, Callable<Boolean> condition) {
        long deadline = System.nanoTime() + limit.toNanos();
        Exception last = null;
        do {
            try {
                if (condition.call()) {
                    return;
                }
                last = null;
            } catch (Exception notYet) {
                last = notYet;
            }
            try {
                Thread.sleep(POLL_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new AssertionError("Interrupted while waiting until " + what, e);
            }
        } while (System.nanoTime() - deadline < 0);
        throw new AssertionError("Waited " + limit.toSeconds() + " s in vain until " + what, last);
    }
}
