package io.shardjdbc.internal.ids;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.node.Ticker;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SharedDrawsTest {
    private final SharedDraws draws = new SharedDraws();
    private final List<Integer> trips = new CopyOnWriteArrayList<>();
    private final AtomicLong counter = new AtomicLong();

    @Test
    void thoseWhoComeDuringADrawShareTheNextInTheirOrder() throws Exception {
        assertThat(drawBehindASlowOne(100)).containsExactly("[1]", "[2, 3]", "[4, 5]", "[6, 7]");
        assertThat(trips).containsExactly(1, 6);
    }

    @Test
    void idsThatAreTooFewForAllStillGoToSome() throws Exception {
        assertThat(drawBehindASlowOne(5)).containsExactlyInAnyOrder("[1]", "[2, 3]", "[4, 5]", "none left");
    }

    /** One draws an id, and three more ask for two each before it has its answer. */
    private List<String> drawBehindASlowOne(long lastId) throws Exception {
        Semaphore answers = new Semaphore(0);
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<Future<String>> results = new ArrayList<>();
            for (int count : List.of(1, 2, 2, 2)) {
                CountDownLatch waits = new CountDownLatch(1);
                SqlFunction<Integer, long[]> trip = all -> {
                    waits.countDown();
                    answers.acquireUninterruptibly();
                    return next(all, lastId);
                };
                results.add(threads.submit(() -> {
                    try {
                        return Arrays.toString(draws.draw(count, Ticker.SYSTEM, waits::countDown, trip));
                    } catch (SQLException e) {
                        return e.getMessage();
                    }
                }));
                waits.await();
            }
            answers.release(100);
            List<String> ids = new ArrayList<>();
            for (Future<String> result : results) {
                ids.add(result.get());
            }
            return ids;
        } finally {
            threads.shutdownNow();
        }
    }

    private synchronized long[] next(int count, long lastId) throws SQLException {
        trips.add(count);
        if (counter.get() + count > lastId) {
            throw new SQLException("none left");
        }
        return LongStream.generate(counter::incrementAndGet).limit(count).toArray();
    }
}
