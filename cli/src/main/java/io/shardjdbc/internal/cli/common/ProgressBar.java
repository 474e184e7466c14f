package io.shardjdbc.internal.cli.common;

import io.shardjdbc.internal.tool.Figures;
import io.shardjdbc.internal.tool.Progress;
import java.io.PrintWriter;
import java.time.Duration;

/**
 * Shows how many rows a long step has done. On a terminal it redraws one line; elsewhere it writes a line now and then,
 * so that a log stays readable. Closing writes the final count. Thread-safe; advance it by batches, not by rows.
 */
public final class ProgressBar implements Progress {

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

    @Override
    public synchronized void advance(long rows) {
        done += rows;
        if (System.nanoTime() - drawn >= intervalNanos) {
            draw(!terminal);
        }
    }

    @Override
    public synchronized long done() {
        return done;
    }

    @Override
    public synchronized void close() {
        draw(true);
    }

    /** A bar of {@code width} characters, filled in proportion. Any value above zero shows. */
    public static String bar(long value, long largest, int width) {
        int filled = value <= 0 ? 0 : (int) Math.max(1, Math.round((double) width * value / Math.max(value, largest)));
        return "█".repeat(filled) + " ".repeat(width - filled);
    }

    private String timeLeft(long elapsed) {
        return done == 0 || done >= total
                ? ""
                : ", about " + Figures.duration(Math.round((double) elapsed * (total - done) / done)) + " left";
    }

    private void draw(boolean endLine) {
        drawn = System.nanoTime();
        long elapsed = Math.max(1, drawn - started);
        String bar = total > 0 ? " [" + bar(done, total, WIDTH) + "]" : "";
        err.printf(
                "%s%s%s %s in %s, %s/s%s%s",
                terminal ? ERASE_LINE : "",
                label,
                bar,
                Figures.count(done, "row"),
                Figures.duration(elapsed),
                Figures.count(Math.round(done * 1e9 / elapsed)),
                timeLeft(elapsed),
                endLine ? System.lineSeparator() : "");
        err.flush();
    }
}
