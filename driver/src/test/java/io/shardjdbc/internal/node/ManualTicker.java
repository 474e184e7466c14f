package io.shardjdbc.internal.node;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when someone sleeps, which takes no real time. It starts just short of overflowing. */
public final class ManualTicker implements Ticker {
    private static final long START = Long.MAX_VALUE - 1;

    private final AtomicLong now = new AtomicLong(START);

    @Override
    public long nanos() {
        return now.get();
    }

    @Override
    public boolean sleep(Duration time) {
        now.addAndGet(time.toNanos());
        return true;
    }

    public Duration elapsed() {
        return Duration.ofNanos(now.get() - START);
    }
}
