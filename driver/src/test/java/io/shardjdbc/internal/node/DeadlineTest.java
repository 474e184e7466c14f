package io.shardjdbc.internal.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;

class DeadlineTest {
    private static final Duration HOUR = Duration.ofHours(1);

    private final ManualTicker ticker = new ManualTicker();

    @Test
    void passesWhenTheClockReachesIt() {
        Deadline deadline = ticker.after(HOUR);
        ticker.sleep(HOUR.minusNanos(1));
        assertThat(deadline.hasPassed()).isFalse();
        ticker.sleep(Duration.ofNanos(1));
        assertThat(deadline.hasPassed()).isTrue();
        assertThat(deadline.plus(HOUR).hasPassed()).isFalse();
    }

    @Test
    void pausesOnlyUntilItHasPassed() {
        Deadline deadline = ticker.after(HOUR);
        assertThat(deadline.pause(Duration.ofMinutes(40))).isTrue();
        assertThat(deadline.pause(Duration.ofMinutes(40))).isTrue();
        assertThat(deadline.pause(Duration.ofMinutes(40))).isFalse();
        assertThat(ticker.elapsed()).hasMinutes(80);
    }

    @Test
    void oncePassedItTakesOnlyWorkThatHasEnded() throws ExecutionException {
        Deadline deadline = ticker.after(HOUR);
        ticker.sleep(HOUR);
        assertThat(deadline.await(new CompletableFuture<>())).isFalse();
        assertThat(deadline.await(CompletableFuture.completedFuture("done"))).isTrue();
    }

    @Test
    void anInterruptEndsAWaitAndStaysSet() throws ExecutionException {
        Deadline deadline = Ticker.SYSTEM.after(HOUR);
        Thread.currentThread().interrupt();
        try {
            assertThat(deadline.pause(HOUR)).isFalse();
            assertThat(deadline.await(new CompletableFuture<>())).isFalse();
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }
}
