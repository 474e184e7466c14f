package io.shardjdbc.internal.monitor;

import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs statements with their literals and comments removed, since either may hold personal data. */
final class StatementLog implements StatementLogMXBean {
    private static final Logger ROUTES = LoggerFactory.getLogger("io.shardjdbc.route");
    private static final Logger SLOW = LoggerFactory.getLogger("io.shardjdbc.slow");
    private static final int MAX_CHARACTERS = 2000;
    /** A literal or comment that is cut short is still one. */
    private static final int MAX_READ = 100_000;

    private final Syntax syntax;
    private volatile long slowNanos;

    StatementLog(Syntax syntax, Duration slow) {
        this.slowNanos = slow.toNanos();
        this.syntax = syntax;
    }

    boolean isSlow(long nanos) {
        return nanos >= slowNanos && SLOW.isWarnEnabled();
    }

    void logical(String planKind, List<String> tables, String sql, long nanos, boolean failed, NodeTraffic traffic) {
        boolean slow = isSlow(nanos);
        if (slow || ROUTES.isDebugEnabled()) {
            String line = "%s on %s %s %d ms: %s"
                    .formatted(planKind, tables, failed ? "failed after" : "took", millis(nanos), withoutValues(sql));
            if (slow) {
                SLOW.warn(line + traffic.summary());
            } else {
                ROUTES.debug(line);
            }
        }
    }

    void physical(String node, String sql, long nanos) {
        if (ROUTES.isTraceEnabled()) {
            ROUTES.trace("{} took {} ms: {}", node, millis(nanos), withoutValues(sql));
        }
    }

    @Override
    public long getSlowMillis() {
        return millis(slowNanos);
    }

    @Override
    public void setSlowMillis(long millis) {
        slowNanos = TimeUnit.MILLISECONDS.toNanos(millis);
    }

    String withoutValues(String sql) {
        Tokens tokens;
        try {
            tokens = Tokens.of(sql.substring(0, Math.min(sql.length(), MAX_READ)), syntax);
        } catch (SQLException e) {
            return "(malformed SQL)";
        }
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < tokens.size(); i++) {
            if (text.length() > MAX_CHARACTERS) {
                return text + " ...";
            }
            if (i > 0 && tokens.start(i) > tokens.end(i - 1)) {
                text.append(' ');
            }
            TokenKind kind = tokens.kind(i);
            text.append(kind == TokenKind.STRING || kind == TokenKind.NUMBER ? "?" : tokens.text(i));
        }
        return text.toString();
    }

    private static long millis(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(nanos);
    }
}
