package io.shardjdbc.internal.node;

import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a job that may block, with a pause between runs, until it is stopped or the nodes are closed. */
public final class Periodic {
    private static final Logger LOG = LoggerFactory.getLogger(Periodic.class);

    private final Threads threads;
    private final Duration pause;
    private final Runnable job;
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile boolean stopped;

    Periodic(Threads threads, Duration pause, Runnable job) {
        this.threads = threads;
        this.pause = pause;
        this.job = job;
    }

    /** The first run follows a pause. Later calls do nothing, and are cheap. */
    public void start() {
        if (!started.get() && started.compareAndSet(false, true)) {
            scheduleNext();
        }
    }

    public void stop() {
        stopped = true;
    }

    private void scheduleNext() {
        try {
            var unused = threads.timer.schedule(
                    () -> threads.workers.execute(this::run), pause.toMillis(), TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException closed) {
            stop();
        }
    }

    private void run() {
        if (stopped) {
            return;
        }
        try {
            job.run();
        } catch (RuntimeException e) {
            LOG.warn("A background job failed and will run again", e);
        }
        scheduleNext();
    }
}
