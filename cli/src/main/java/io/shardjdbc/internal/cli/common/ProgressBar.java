package io.shardjdbc.internal.cli.common;

import java.io.PrintWriter;
import java.time.Duration;

/**
 * Shows how many rows a long step has done. On a terminal it redraws one line; elsewhere it writes a line now and then,
 * so that a log stays readable. Closing writes the final count. Thread-safe; advance it by batches, not by rows.
 */
public final class ProgressBar implements AutoCloseable {
    public static final long UNKNOWN_TOTAL = -1;

    private static final int WIDTH = 24;
    private static final String ERASE_LINE = "\r\033[K";

    private final PrintWriter err;
    private final String label;
    private final long total;
    private final boolean terminal = Terminals.isInteractive();
    private final long intervalNanos =
            Duration.ofMillis(terminal ? 100 : 10_000).toNanos();
    private final long started = System.nanoTime();
    private long drawn = started;
    private long done;

    /** {@code total} may be an estimate, or {@link #UNKNOWN_TOTAL}. */
    public ProgressBar(PrintWriter err, String label, long total) {
        this.err = err;
        this.label = label;
        this.total = total;
    }

    public synchronized void advance(long rows) {
        done += rows;
        if (System.nanoTime() - drawn >= intervalNanos) {
            draw(!terminal);
        }
    }

    public synchronized long done() {
        return done;
    }

    @Override
    public synchronized void close() {
        draw(true);
    }

    private void draw(boolean endLine) {
        drawn = System.nanoTime();
        long elapsed = Math.max(1, drawn - started);
        String bar = total > 0 ? " [" + Bars.bar(done, total, WIDTH) + "]" : "";
        err.printf(
                "%s%s%s %s in %s, %s/s%s",
                terminal ? ERASE_LINE : "",
                label,
                bar,
                Bars.count(done, "row"),
                Bars.duration(elapsed),
                Bars.count(Math.round(done * 1e9 / elapsed)),
                endLine ? System.lineSeparator() : "");
        err.flush();
    }
}
