package io.shardjdbc.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LoginThrottleTest {
    private static final InetAddress HOST = InetAddress.getLoopbackAddress();
    private static final Duration LONGEST = Duration.ofHours(1);

    private final LoginThrottle throttle = new LoginThrottle();

    @Test
    void answersEverMoreSlowlyAfterThreeWrongPasswords() {
        List<Duration> waits =
                Stream.generate(() -> attempt("web", false)).limit(10).toList();
        assertThat(waits.subList(0, 3)).containsOnly(Duration.ZERO);
        assertThat(waits.get(3)).isPositive();
        assertThat(waits.get(9)).as("guesses at once wait for one another").isGreaterThan(Duration.ofSeconds(4));
        assertThat(attempt("other", true)).isZero();
        assertThat(attempt("web", true)).isPositive();
        assertThat(attempt("web", false)).isZero();
    }

    private Duration attempt(String user, boolean succeeded) {
        return throttle.attempt(HOST, user, succeeded, LONGEST);
    }
}
