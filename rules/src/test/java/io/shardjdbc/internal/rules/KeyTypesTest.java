package io.shardjdbc.internal.rules;

import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.common.hash.Hashing;
import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.TextFold;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class KeyTypesTest {
    @Test
    void theShardOfANumberDoesNotDependOnItsJavaType() {
        List<Rule> rules = List.of(
                new ModRule(8),
                ring(5),
                new RangeRule(List.of(new Range(0, 5, 1)), 2),
                new EnumRule(Map.of("-3", 1, "100", 2), 0, TextFold.STANDARD));
        for (Rule rule : rules) {
            for (long key : new long[] {-3, 0, 100, Long.MIN_VALUE}) {
                List<Object> forms =
                        List.of(key, BigInteger.valueOf(key), new BigDecimal(key + ".00"), Long.toString(key));
                assertThat(forms).extracting(rule::shardOf).containsOnly(rule.shardOf(key));
            }
        }
    }

    @Test
    void anInstantIsPlacedByItsDateInTheZoneOfTheRule() {
        Instant key = Instant.parse("2025-01-31T23:30:00Z");
        YearMonth begin = YearMonth.of(2025, 1);
        assertThat(new MonthRule(begin, Rule.OPEN_ENDED, UTC).shardOf(key)).isZero();
        assertThat(new MonthRule(begin, Rule.OPEN_ENDED, ZoneId.of("Asia/Shanghai")).shardOf(key))
                .isOne();
        assertThat(new HourRule(24, ZoneId.of("Asia/Shanghai")).shardOf(key)).isEqualTo(7);
    }

    @Test
    void aCalendarShardHoldsExactlyTheDaysThatItNames() {
        List<CalendarRule> rules = List.of(
                new DateRule(LocalDate.of(2024, 2, 20), 10, Rule.OPEN_ENDED, UTC),
                new MonthRule(YearMonth.of(2024, 1), Rule.OPEN_ENDED, UTC));
        for (CalendarRule rule : rules) {
            for (int shard = 0; shard < 30; shard++) {
                assertThat(rule.shardOf(rule.firstDay(shard))).isEqualTo(shard);
                assertThat(rule.shardOf(rule.lastDay(shard).atTime(23, 59, 59))).isEqualTo(shard);
                assertThat(rule.shardOf(rule.firstDay(shard).minusDays(1))).isEqualTo(shard - 1);
            }
            assertThat(rule.shardOf(LocalDate.MAX)).isEqualTo(rule.shardOfNull());
        }
    }

    @Test
    void theHashIsGuavasHoweverTheTextIsFed() {
        Random random = new Random(3);
        for (int round = 0; round < 1000; round++) {
            int[] characters = random.ints(random.nextInt(12), 0, 0x20000).toArray();
            String text = new String(characters, 0, characters.length);
            int seed = random.nextInt();
            int cut = random.nextInt(text.length() + 1);
            assertThat(new Murmur3(seed)
                            .add(text.substring(0, cut))
                            .add(text.substring(cut))
                            .hash())
                    .isEqualTo(Hashing.murmur3_32_fixed(seed)
                            .hashUnencodedChars(text)
                            .asInt());
        }
    }

    @Test
    void aLargerRingMovesKeysOnlyToTheNewShard() {
        Rule four = ring(4);
        Rule five = ring(5);
        long[] moved = LongStream.range(0, 10_000)
                .filter(key -> four.shardOf(key) != five.shardOf(key))
                .toArray();
        assertThat(LongStream.of(moved).map(five::shardOf)).containsOnly(4L).hasSizeBetween(1500, 2500);
    }

    @Test
    void anEnumSaysWhenACollationCannotTellItsValuesApart() {
        Rule rule = new EnumRule(Map.of("masse", 0, "maße", 1), Rule.NO_SHARD, TextFold.STANDARD);
        assertThat(rule.folding(TextFold.GENERAL).shardOf("MASE")).isOne();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> rule.folding(TextFold.UCA_400))
                .withMessageContainingAll("masse", "maße", "exact: true");
    }

    @Test
    void rulesWithDifferentFoldsAreNotEqual() {
        Rule folded = new FoldedRule(ring(4), TextFold.STANDARD);
        assertThat(folded)
                .isEqualTo(new FoldedRule(ring(4), TextFold.STANDARD))
                .isNotEqualTo(folded.folding(TextFold.GENERAL));
        Rule exact = new FoldedRule(ring(4), TextFold.EXACT);
        assertThat(exact.folding(TextFold.GENERAL)).isEqualTo(exact);
    }

    private static Rule ring(int count) {
        return new MurmurRule(0, Collections.nCopies(count, 160));
    }
}
