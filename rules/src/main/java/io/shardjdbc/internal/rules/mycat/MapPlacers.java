package io.shardjdbc.internal.rules.mycat;

import io.shardjdbc.internal.rules.Limits;
import io.shardjdbc.internal.rules.Range;
import io.shardjdbc.internal.rules.RangeRule;
import io.shardjdbc.internal.rules.RuleKeys;
import io.shardjdbc.rules.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The functions that look a key, or a part of it, up. */
final class MapPlacers {
    private MapPlacers() {}

    static Placer range(FunctionDefinition definition) {
        List<Range> ranges = ranges(definition);
        RangeRule rule = new RangeRule(ranges, defaultNode(definition));
        return new Placer(nodesIn(ranges), rule::shardOf, rule::shardsBetween);
    }

    /** Here the number of a line is how many nodes its range is spread over. */
    static Placer rangeMod(FunctionDefinition definition) {
        List<Range> groups = ranges(definition);
        groups.forEach(group -> Limits.count("the size of a group", group.shard()));
        int otherwise = defaultNode(definition);
        return Placer.ofText(groups.stream().mapToInt(Range::shard).sum(), text -> {
            Long key = RuleKeys.int64(text);
            if (key == null) {
                return Placer.NONE;
            }
            long before = 0;
            for (Range group : groups) {
                if (group.contains(key)) {
                    return before + key % group.shard();
                }
                before += group.shard();
            }
            return otherwise;
        });
    }

    static Placer fileMap(FunctionDefinition definition) {
        boolean numeric = definition.integer("type", 0) == 0;
        Map<Object, Integer> nodes = new HashMap<>();
        for (FunctionDefinition.Line line : definition.lines()) {
            Object value = numeric ? int32(line.left()) : line.left();
            Integer node = int32(line.right());
            if (value != null && node != null) {
                nodes.put(value, node);
            }
        }
        int otherwise = defaultNode(definition) >= 0 ? defaultNode(definition) : nodes.getOrDefault("DEFAULT_NODE", -1);
        return Placer.ofText(Set.copyOf(nodes.values()).size(), text -> {
            Object value = numeric ? int32(text) : text;
            return value == null ? Placer.NONE : nodes.getOrDefault(value, otherwise);
        });
    }

    static @Nullable String textInIntegerMap(FunctionDefinition definition) {
        return definition.lines().stream()
                .map(FunctionDefinition.Line::left)
                .filter(value ->
                        definition.integer("type", 0) == 0 && int32(value) == null && !value.equals("DEFAULT_NODE"))
                .findFirst()
                .map(value ->
                        "Its PartitionByFileMap has type 0, which compares integers and skips text in the map, such as '"
                                + value + "'. To compare text, set the function's property type to 1.")
                .orElse(null);
    }

    static Placer pattern(FunctionDefinition definition) {
        List<Range> ranges = ranges(definition);
        RangeRule rule = new RangeRule(ranges, Rule.NO_SHARD);
        int modulus = definition.positive("patternValue", 1024);
        int otherwise = definition.integer("defaultNode", 0);
        return Placer.ofText(nodesIn(ranges), text -> {
            if (!text.chars().allMatch(c -> c >= '0' && c <= '9')) {
                return otherwise;
            }
            Long key = RuleKeys.int64(text);
            return key == null ? Placer.NONE : rule.shardOf(key % modulus);
        });
    }

    static Placer prefix(FunctionDefinition definition) {
        List<Range> ranges = ranges(definition);
        RangeRule rule = new RangeRule(ranges, Rule.NO_SHARD);
        int modulus = definition.positive("patternValue", 1024);
        int length = definition.positive("prefixLength");
        return Placer.ofText(
                nodesIn(ranges), text -> rule.shardOf(text.chars().limit(length).sum() % modulus));
    }

    static Placer substring(FunctionDefinition definition) {
        int start = Limits.within("startIndex", definition.integer("startIndex", 0), 0, Short.MAX_VALUE);
        int end = start + Limits.within("size", definition.positive("size"), 1, Short.MAX_VALUE);
        int count = definition.integer("partitionCount", 0);
        int otherwise = definition.integer("defaultPartition", 0);
        return Placer.ofText(count, text -> {
            Integer node = text.length() < end ? null : int32(text.substring(start, end));
            if (node == null) {
                return Placer.NONE;
            }
            return count > 0 && node >= count ? otherwise : node;
        });
    }

    private static List<Range> ranges(FunctionDefinition definition) {
        List<Range> ranges = new ArrayList<>();
        for (FunctionDefinition.Line line : definition.lines()) {
            int node = line.index();
            try {
                ranges.add(Range.parse(line.left(), node));
            } catch (IllegalArgumentException e) {
                throw line.malformed(String.valueOf(e.getMessage()));
            }
        }
        if (ranges.isEmpty()) {
            throw new IllegalArgumentException("its map has no ranges");
        }
        return ranges;
    }

    private static int nodesIn(List<Range> ranges) {
        return (int) ranges.stream().mapToInt(Range::shard).distinct().count();
    }

    private static int defaultNode(FunctionDefinition definition) {
        return Math.max(definition.integer("defaultNode", Rule.NO_SHARD), Rule.NO_SHARD);
    }

    private static @Nullable Integer int32(String text) {
        Long number = RuleKeys.int64(text);
        return number != null && number == number.intValue() ? number.intValue() : null;
    }
}
