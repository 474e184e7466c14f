package io.shardjdbc.internal.rules;

import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.rules.mycat.FunctionDefinition;
import io.shardjdbc.internal.rules.mycat.MyCatFunction;
import io.shardjdbc.internal.rules.mycat.MyCatRule;
import io.shardjdbc.internal.rules.mycat.Release;
import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import io.shardjdbc.rules.TextFold;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PruningTest {
    private static final LocalDate BEGIN = LocalDate.of(2010, 10, 20);

    /** Until 2011 its clocks went back from one minute past midnight, into the day before. */
    private static final ZoneId ST_JOHNS = ZoneId.of("America/St_Johns");

    private static final List<Range> RANGES = List.of(new Range(0, 9, 2), new Range(5, 30, 0), new Range(40, 45, 1));

    static Stream<Rule> rulesOfNumbers() {
        return Stream.of(
                new ModRule(1),
                new ModRule(7),
                new ModRule(64),
                new RangeRule(RANGES, Rule.NO_SHARD),
                new RangeRule(RANGES, 3),
                new EnumRule(Map.of("-3", 0, "007", 1, "20", 2, "x", 3), Rule.NO_SHARD, TextFold.STANDARD),
                new EnumRule(Map.of("1", 0, "2", 1), 2, TextFold.EXACT));
    }

    static Stream<Rule> rulesOfTimes() {
        return Stream.of(
                new DateRule(BEGIN, 1, Rule.OPEN_ENDED, ST_JOHNS),
                new DateRule(BEGIN, 3, 4, ST_JOHNS),
                new MonthRule(YearMonth.of(2010, 11), Rule.OPEN_ENDED, ST_JOHNS),
                new MonthRule(YearMonth.of(2010, 11), 5, ST_JOHNS),
                new HourRule(24, ST_JOHNS),
                new HourRule(5, ST_JOHNS),
                myCat(
                        MyCatFunction.DATE,
                        Map.of("dateFormat", "yyyyMMdd", "sBeginDate", "20101106", "sPartionDay", "1")),
                myCat(
                        MyCatFunction.DATE,
                        Map.of(
                                "dateFormat",
                                "yyyy-MM-dd HH:mm",
                                "sBeginDate",
                                "2010-11-01 00:30",
                                "sEndDate",
                                "2010-11-04 00:00",
                                "sPartionDay",
                                "1")),
                myCat(MyCatFunction.MONTH, Map.of("sBeginDate", "2010-11-01", "sEndDate", "2011-01-01")));
    }

    private static Rule myCat(MyCatFunction function, Map<String, String> properties) {
        return new MyCatRule(new FunctionDefinition(function, properties, List.of(), 40, ST_JOHNS, Release.LATEST));
    }

    @ParameterizedTest
    @MethodSource("rulesOfNumbers")
    void aRangeOfNumbersKeepsTheShardOfEveryKeyInIt(Rule rule) {
        assertKeepsEveryKey(rule, step -> step - 60);
        assertKeepsEveryKey(rule, step -> BigDecimal.valueOf(5 * (step - 60), 1));
        assertKeepsEveryKey(rule, step -> BigInteger.valueOf(Long.MAX_VALUE).add(BigInteger.valueOf(step - 60)));
        assertKeepsEveryKey(rule, step -> Long.MIN_VALUE + step);
    }

    @ParameterizedTest
    @MethodSource("rulesOfTimes")
    void aRangeOfTimesKeepsTheShardOfEveryKeyInIt(Rule rule) {
        assertKeepsEveryKey(rule, step -> BEGIN.plusDays(step - 20));
        assertKeepsEveryKey(rule, step -> LocalDateTime.of(2010, 10, 28, 0, 0).plusMinutes(170 * step));
        assertKeepsEveryKey(rule, step -> Instant.parse("2010-11-07T01:30:00Z").plusSeconds(60 * step));
    }

    private static void assertKeepsEveryKey(Rule rule, LongFunction<Object> ascending) {
        Random random = new Random(2);
        for (int round = 0; round < 100; round++) {
            int low = random.nextInt(100);
            int high = low + random.nextInt(20);
            ShardSet both = rule.shardsBetween(ascending.apply(low), ascending.apply(high));
            ShardSet above = rule.shardsBetween(ascending.apply(low), null);
            ShardSet below = rule.shardsBetween(null, ascending.apply(high));
            ShardSet kept = both.intersect(above).intersect(below);
            for (int step = low; step <= high; step++) {
                ShardSet shard = ShardSet.of(rule.shardOf(ascending.apply(step)));
                assertThat(kept.intersect(shard))
                        .as("%s", ascending.apply(step))
                        .isEqualTo(shard);
            }
        }
    }

    @Test
    void aRangeLeavesOutTheShardsThatItCannotReach() {
        assertThat(new ModRule(8).shardsBetween(14L, 17L).toArray()).containsExactly(0, 1, 6, 7);
        assertThat(new ModRule(8).shardsBetween(-2L, 1L).toArray()).containsExactly(0, 1, 2);
        assertThat(new RangeRule(RANGES, 3).shardsBetween(10L, 35L).toArray()).containsExactly(0, 3);
        assertThat(new RangeRule(RANGES, Rule.NO_SHARD)
                        .shardsBetween(new BigDecimal("30.5"), null)
                        .only())
                .isEqualTo(1);
        Rule days = new DateRule(BEGIN, 10, Rule.OPEN_ENDED, UTC);
        assertThat(days.shardsBetween(BEGIN.plusDays(25), null)).isEqualTo(ShardSet.range(2, Integer.MAX_VALUE));
        assertThat(days.shardsBetween(null, BEGIN.minusDays(1)).isEmpty()).isTrue();
        assertThat(new HourRule(4, UTC)
                        .shardsBetween(BEGIN.atTime(5, 59), BEGIN.atTime(12, 0))
                        .toArray())
                .containsExactly(76, 77, 78);
    }

    @Test
    void textBoundsPruneNothingSinceTextDoesNotSortAsNumbersDo() {
        Stream.concat(rulesOfNumbers(), rulesOfTimes())
                .forEach(rule -> assertThat(rule.shardsBetween("10", "11").isAll())
                        .as("%s", rule)
                        .isTrue());
    }

    @Test
    void textWithNoPlaceMayStillMatchStoredText() {
        assertThat(new ModRule(4).shardsOf("7 ").isAll()).isTrue();
        assertThat(new ModRule(4).shardsOf("7").only()).isEqualTo(3);
        assertThat(new RangeRule(RANGES, Rule.NO_SHARD).shardsOf(99L).isEmpty()).isTrue();
    }

    @Test
    void extremeBoundsAreAnsweredWithoutWritingThemOut() {
        Rule ranges = new RangeRule(RANGES, Rule.NO_SHARD);
        assertThat(ranges.shardsBetween(new BigDecimal("1e-999999999"), new BigDecimal("1e999999999"))
                        .toArray())
                .containsExactly(0, 1, 2);
        assertThat(new ModRule(3).shardOf(new BigDecimal("1e999999999"))).isEqualTo(Rule.NO_SHARD);
        rulesOfTimes().forEach(rule -> {
            assertThat(rule.shardsBetween(Instant.MIN, Instant.MAX).contains(0)).isTrue();
            assertThat(rule.shardsBetween(LocalDateTime.MIN, LocalDateTime.MAX).contains(0))
                    .isTrue();
        });
    }
}
