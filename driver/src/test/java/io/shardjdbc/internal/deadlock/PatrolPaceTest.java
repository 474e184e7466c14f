package io.shardjdbc.internal.deadlock;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PatrolPaceTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSlowServerRestsBetweenLooksForASecondAtMost(boolean listsSeldom) {
        PatrolPace pace = new PatrolPace(listsSeldom);

        pace.searched(false, ofMillis(200), ofMillis(50));
        assertThat(pace.pause()).hasMillis(550);
        pace.searched(false, ofMillis(4500), ZERO);
        assertThat(pace.pause()).hasMillis(1000);
        pace.searched(false, ofMillis(150), ZERO);
        assertThat(pace.pause()).hasMillis(75);
        pace.foundNoSuspect();
        assertThat(pace.pause()).hasMillis(20);
    }

    @Test
    void aVictimIsConfirmedAtOnceHoweverSlowTheServer() {
        PatrolPace pace = new PatrolPace(false);

        pace.searched(true, ofMillis(200), ZERO);
        assertThat(pace.pause()).hasMillis(1);
        pace.searched(false, ZERO, ZERO);
        assertThat(pace.pause()).hasMillis(2);
        assertThat(pace.suspicious()).hasMillis(2);
    }

    @Test
    void aListThatIsSeldomRenewedIsNotReadSoonerForAVictim() {
        PatrolPace pace = new PatrolPace(true);

        pace.searched(true, ofMillis(1), ofMillis(5));
        assertThat(pace.pause()).hasMillis(70);
    }
}
