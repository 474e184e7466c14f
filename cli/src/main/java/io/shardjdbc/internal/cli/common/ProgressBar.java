package io.shardjdbc.internal.cli.common;

import io.shardjdbc.internal.tool.Figures;
import io.shardjdbc.internal.tool.Progress;
import java.io.PrintWriter;
import java.util.Timer;
import java.util.TimerTask;

/**
 * Shows how far a command has come. On a terminal it redraws one line; elsewhere it writes a line now and then, so that a
 * log stays readable. It goes on while the command waits for a node. Closing writes the final count. Thread-safe; advance it by batches, not by rows.
 */
public final class ProgressBar implements Progress {
    private static final String ERASE_LINE = "\r\033[K";
    private static final int WIDTH = 24;

    private final PrintWriter err;
    private final String label;
    private final boolean terminal = Terminals.isInteractive();
    private final long started = System.nanoTime();
    private final Timer timer = new Timer("shard-progress", true);
    private String stage = "";
    private long rows;
    private long work;
    private long total;
    private boolean closed;

    /** {@code total} may be an estimate, or {@link #UNKNOWN_TOTAL}. */
    public ProgressBar(PrintWriter err, String label, long total) {
        this.err = err;
        this.label = label;
        this.total = total;
        long intervalMillis = terminal ? 100 : 10_000;
        TimerTask redraw = new TimerTask() {
            @Override
            public void run() {
                draw(!terminal);
            }
        };
        timer.schedule(redraw, intervalMillis, intervalMillis);
    }

    /** Makes room on a terminal for a line of other text. A bar that was there comes back below it. */
    public static void erase(PrintWriter err) {
        if (Terminals.isInteractive()) {
            err.print(ERASE_LINE);
            err.flush();
        }
    }

    @Override
    public synchronized void advance(long more) {
        rows += more;
        work += more;
    }

    @Override
    public synchronized long done() {
        return rows;
    }

    @Override
    public synchronized void stage(String what) {
        stage = what;
    }

    @Override
    public synchronized void expect(long left) {
        total = work + left;
    }

    @Override
    public synchronized void worked(long more) {
        work += more;
    }

    @Override
    public synchronized void close() {
        timer.cancel();
        stage = "";
        if (rows > 0) {
            draw(true);
        } else {
            erase(err);
        }
        closed = true;
    }

    /** A bar of {@code width} characters, filled in proportion. Any value above zero shows. */
    public static String bar(long value, long largest, int width) {
        int filled = value <= 0 ? 0 : (int) Math.max(1, Math.round((double) width * value / Math.max(value, largest)));
        return "█".repeat(filled) + " ".repeat(width - filled);
    }

    private String timeLeft(long elapsed) {
        return rows == 0 || work >= total
                ? ""
                : ", about " + Figures.duration(Math.round((double) elapsed * (total - work) / work)) + " left";
    }

    private synchronized void draw(boolean endLine) {
        if (closed) {
            return;
        }
        long elapsed = Math.max(1, System.nanoTime() - started);
        String bar = total > 0 ? " [" + bar(work, total, WIDTH) + "]" : "";
        err.printf(
                "%s%s%s %s in %s, %s/s%s%s%s",
                terminal ? ERASE_LINE : "",
                label,
                bar,
                Figures.count(rows, "row"),
                Figures.duration(elapsed),
                Figures.count(Math.round(rows * 1e9 / elapsed)),
                timeLeft(elapsed),
                stage.isEmpty() ? "" : ": " + stage,
                endLine ? System.lineSeparator() : "");
        err.flush();
    }
}
