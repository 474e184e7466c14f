package io.shardjdbc.internal.failover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.internal.node.ManualTicker;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class SynchronyTest {
    private final ManualTicker ticker = new ManualTicker();
    private final Synchrony synchrony = new Synchrony(ticker);

    @Test
    void keepsAnAnswerUntilItIsTimeToAskAgain() throws SQLException {
        assertThat(synchrony.isOn(() -> true)).isTrue();
        ticker.sleep(Synchrony.RECHECK.minusMillis(1));
        assertThat(synchrony.isOn(() -> false)).isTrue();
        ticker.sleep(Synchrony.RECHECK);
        assertThat(synchrony.isOn(() -> false)).isFalse();
    }

    @Test
    void asksAgainAtOnceAfterAFailure() throws SQLException {
        assertThatThrownBy(() -> synchrony.isOn(() -> {
                    throw new SQLException("The node is down.");
                }))
                .hasMessage("The node is down.");
        assertThat(synchrony.isOn(() -> true)).isTrue();
    }
}
