package io.shardjdbc.internal.rules;

import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import io.shardjdbc.rules.TextFold;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Places a key by a list of values. A key of a numeric type is compared as a number, any other as text. */
public final class EnumRule implements Rule {
    private static final Pattern NUMBER = Pattern.compile("[+-]?[0-9]+(\\.[0-9]+)?");

    private final Map<String, Integer> listed;
    private final int otherwise;
    private final TextFold fold;
    private final int count;
    private final Map<String, Integer> byText = new HashMap<>();
    private final NavigableMap<BigDecimal, Integer> byNumber = new TreeMap<>();

    /**
     * Unlisted keys go to {@code otherwise}, which may be {@link #NO_SHARD}.
     *
     * @throws IllegalArgumentException if two values on different shards cannot be told apart
     */
    public EnumRule(Map<String, Integer> listed, int otherwise, TextFold fold) {
        this.listed = new TreeMap<>(listed);
        this.otherwise = otherwise;
        this.fold = fold;
        count = Limits.count("the number of shards", listed.values().stream().reduce(otherwise, Math::max) + 1);
        Map<String, String> spellings = new HashMap<>();
        this.listed.forEach((value, shard) -> {
            Limits.shard("the shard of '" + value + "'", shard);
            Integer before = byText.put(fold.apply(value), shard);
            String twin = spellings.put(fold.apply(value), value);
            if (before != null && !before.equals(shard)) {
                throw new IllegalArgumentException(("'%s' and '%s' are on different shards, but are one value once"
                                + " letter case, accents and trailing spaces are folded. Put them on one shard, or"
                                + " add `exact: true` if the column tells them apart")
                        .formatted(twin, value));
            }
            addNumber(value, shard);
        });
    }

    /** Of 7 and 007, which only a text column keeps apart, a numeric column holds the plain one. */
    private void addNumber(String value, int shard) {
        if (NUMBER.matcher(value).matches()) {
            BigDecimal number = new BigDecimal(value);
            if (RuleKeys.text(number).equals(value) || !byNumber.containsKey(number)) {
                byNumber.put(number, shard);
            }
        }
    }

    @Override
    public int shardCount() {
        return count;
    }

    @Override
    public int shardOf(Object key) {
        BigDecimal number = RuleKeys.number(key);
        return number != null
                ? byNumber.getOrDefault(number, otherwise)
                : byText.getOrDefault(fold.apply(RuleKeys.text(key)), otherwise);
    }

    @Override
    public int shardOfNull() {
        return Math.max(otherwise, 0);
    }

    @Override
    public ShardSet shardsBetween(@Nullable Object low, @Nullable Object high) {
        BigDecimal first = RuleKeys.number(low);
        BigDecimal last = RuleKeys.number(high);
        if (first == null && last == null) {
            return ShardSet.all();
        } else if (first != null && last != null && first.compareTo(last) > 0) {
            return ShardSet.none();
        }
        NavigableMap<BigDecimal, Integer> above = first == null ? byNumber : byNumber.tailMap(first, true);
        NavigableMap<BigDecimal, Integer> within = last == null ? above : above.headMap(last, true);
        return ShardSet.of(within.values().stream().mapToInt(Integer::intValue)).union(ShardSet.of(otherwise));
    }

    @Override
    public boolean foldsText() {
        return fold != TextFold.EXACT;
    }

    @Override
    public Rule folding(TextFold other) {
        return foldsText() && other != fold ? new EnumRule(listed, otherwise, other) : this;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof EnumRule rule
                && listed.equals(rule.listed)
                && otherwise == rule.otherwise
                && fold == rule.fold;
    }

    @Override
    public int hashCode() {
        return Objects.hash(listed, otherwise, fold);
    }
}
