package io.shardjdbc.internal.ids;

import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Ticker;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Lets the sessions that want ids of one counter at the same time share a round trip. One draw is under way at a time,
 * and the next is for all who came meanwhile. Nobody gets ids from a draw that began before they asked, so ids rise just
 * as if each had drawn alone. Thread-safe.
 */
final class SharedDraws {
    private static final Duration BETWEEN_CHECKS = Duration.ofMillis(20);

    private static final class Request {
        final int count;
        final CountDownLatch called = new CountDownLatch(1);

        /** Set if it is to draw for the others. */
        boolean leads;

        /** Null if the draw failed. */
        long @Nullable [] ids;

        Request(int count) {
            this.count = count;
        }
    }

    private final List<Request> waiting = new ArrayList<>();
    private boolean drawing;

    /** An error concerns the caller alone, since those who shared a draw that failed each make their own. */
    long[] draw(int count, Ticker ticker, Cancellation cancellation, SqlFunction<Integer, long[]> trip)
            throws SQLException {
        Request own = new Request(count);
        synchronized (this) {
            waiting.add(own);
            if (!drawing) {
                callNext();
            }
        }
        try {
            while (!ticker.after(BETWEEN_CHECKS).await(own.called::await)) {
                cancellation.check();
                if (Thread.currentThread().isInterrupted()) {
                    throw Errors.of("Interrupted while waiting for an id.", "HY008", 0);
                }
            }
            if (own.leads) {
                lead(trip);
            }
        } finally {
            leave(own);
        }
        return own.ids != null ? own.ids : trip.apply(count);
    }

    private void lead(SqlFunction<Integer, long[]> trip) throws SQLException {
        List<Request> group;
        synchronized (this) {
            group = List.copyOf(waiting);
            waiting.clear();
        }
        try {
            int count = 0;
            for (Request request : group) {
                count += request.count;
            }
            long[] ids = trip.apply(count);
            int from = 0;
            for (Request request : group) {
                request.ids = Arrays.copyOfRange(ids, from, from + request.count);
                from += request.count;
            }
        } catch (SQLException e) {
            // There may be ids enough for some.
            if (group.size() == 1 || Connecting.isUnreachable(e)) {
                throw e;
            }
        } finally {
            group.forEach(request -> request.called.countDown());
        }
    }

    private synchronized void leave(Request own) {
        waiting.remove(own);
        if (own.leads) {
            callNext();
        }
    }

    private void callNext() {
        drawing = !waiting.isEmpty();
        if (drawing) {
            waiting.get(0).leads = true;
            waiting.get(0).called.countDown();
        }
    }
}
