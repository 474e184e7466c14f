package io.shardjdbc.internal.node;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A moment at which waiting ends, from {@link Ticker#after}. An interrupt ends a wait too, and stays set. */
public record Deadline(Ticker ticker, long nanos) {
    /** Such as a latch's {@code await}. */
    public interface TimedWait {
        boolean await(long time, TimeUnit unit) throws InterruptedException;
    }

    public boolean hasPassed() {
        return ticker.nanos() - nanos >= 0;
    }

    public Deadline plus(Duration time) {
        return new Deadline(ticker, nanos + time.toNanos());
    }

    /** This moment, or the end of that time from now if it comes sooner. */
    public Deadline within(Duration time) {
        Deadline other = ticker.after(time);
        return other.nanos - nanos < 0 ? other : this;
    }

    /** Sleeps between two looks at what is awaited. False if it is time to give up instead. */
    public boolean pause(Duration time) {
        return !hasPassed() && ticker.sleep(time);
    }

    /** False if the work has not ended in time. */
    public boolean await(Future<?> work) throws ExecutionException {
        try {
            work.get(nanos - ticker.nanos(), TimeUnit.NANOSECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** As {@link #await(Future)}, for work that reports no error. */
    public boolean awaitQuietly(Future<?> work) {
        try {
            return await(work);
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        }
    }

    /** False if what is awaited has not come in time. */
    public boolean await(TimedWait wait) {
        try {
            return wait.await(nanos - ticker.nanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
