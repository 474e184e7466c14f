package io.shardjdbc.internal.node;

import java.time.Duration;

/** The clock that waiting goes by. It is passed in, so that a test can move it. Thread-safe. */
public interface Ticker {
    Ticker SYSTEM = new Ticker() {
        @Override
        public long nanos() {
            return System.nanoTime();
        }

        @Override
        public boolean sleep(Duration time) {
            try {
                Thread.sleep(time.toMillis());
                return true;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }
    };

    /** Only the difference between two readings means anything. */
    long nanos();

    /** False, at once, if the thread is interrupted; it stays so. */
    boolean sleep(Duration time);

    default Deadline after(Duration time) {
        return new Deadline(this, nanos() + time.toNanos());
    }
}
