package io.shardjdbc.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.node.ManualTicker;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class OutageTest {
    private final ManualTicker ticker = new ManualTicker();
    private final Outage outage = new Outage("The store", ticker);

    @Test
    void aStoreThatFailedSlowlyIsLeftAloneForLonger() {
        Outage.StoreCall<String> timingOut = () -> {
            ticker.sleep(Duration.ofSeconds(10));
            throw new IOException("timed out");
        };
        assertThat(outage.attempt(timingOut)).isNull();

        ticker.sleep(Duration.ofMillis(40_499));
        assertThat(outage.attempt(() -> "answer")).isNull();

        ticker.sleep(Duration.ofMillis(1));
        assertThat(outage.attempt(() -> "answer")).isEqualTo("answer");
        assertThat(outage.attempt(() -> "another")).isEqualTo("another");
    }
}
