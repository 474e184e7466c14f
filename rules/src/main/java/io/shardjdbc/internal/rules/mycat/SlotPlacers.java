package io.shardjdbc.internal.rules.mycat;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.rules.Limits;
import io.shardjdbc.internal.rules.Range;
import io.shardjdbc.internal.rules.RangeRule;
import io.shardjdbc.internal.rules.RuleKeys;
import io.shardjdbc.rules.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.zip.CRC32;

/** The functions that hash a key to one of a fixed number of slots, which are dealt out to the nodes. */
final class SlotPlacers {
    private static final int SLOTS = 1024;
    private static final int CRC_SLOTS = 102_400;

    private SlotPlacers() {}

    static Placer ofLong(FunctionDefinition definition) {
        int[] nodes = deal(definition);
        boolean mixesHalves = definition.release() == Release.LATEST;
        return Placer.ofText(0, text -> {
            Long key = RuleKeys.int64(text);
            return key == null ? Placer.NONE : nodes[(int) (mixesHalves ? key ^ (key >>> 32) : key) & (SLOTS - 1)];
        });
    }

    static Placer ofString(FunctionDefinition definition) {
        int[] nodes = deal(definition);
        String slice = definition.text("hashSlice", definition.text("hashLength", "0:8"));
        int colon = slice.indexOf(':');
        int left = sliceBound(colon < 0 ? slice : slice.substring(0, colon));
        int start = colon < 0 ? Math.min(left, 0) : left;
        int end = colon < 0 ? Math.max(left, 0) : sliceBound(slice.substring(colon + 1));
        return Placer.ofText(nodes[SLOTS - 1] + 1, text -> {
            int from = Math.max(start < 0 ? text.length() + start : start, 0);
            int to = Math.min(end <= 0 ? text.length() + end : end, text.length());
            return nodes[from < to ? text.substring(from, to).hashCode() & (SLOTS - 1) : 0];
        });
    }

    private static int sliceBound(String text) {
        return text.isBlank() ? 0 : FunctionDefinition.parse("a bound of hashSlice", text);
    }

    /** Returns the node of each slot. */
    private static int[] deal(FunctionDefinition definition) {
        int[] counts = numbers(definition, "partitionCount");
        int[] lengths = numbers(definition, "partitionLength");
        if (counts.length != lengths.length) {
            throw new IllegalArgumentException("partitionCount and partitionLength must be lists of equal length");
        }
        List<Integer> nodes = new ArrayList<>();
        int node = 0;
        for (int group = 0; group < counts.length && nodes.size() <= SLOTS; group++) {
            for (int member = 0; member < counts[group]; member++, node++) {
                nodes.addAll(Collections.nCopies(lengths[group], node));
            }
        }
        if (nodes.size() != SLOTS) {
            throw new IllegalArgumentException("partitionCount times partitionLength must add up to " + SLOTS);
        }
        return nodes.stream().mapToInt(Integer::intValue).toArray();
    }

    private static int[] numbers(FunctionDefinition definition, String name) {
        return Arrays.stream(definition.text(name).split(",", -1))
                .mapToInt(number -> Limits.within(name, FunctionDefinition.parse(name, number), 0, SLOTS))
                .toArray();
    }

    static Placer crc32(FunctionDefinition definition) {
        RangeRule nodes =
                new RangeRule(definition.map().isEmpty() ? even(definition) : saved(definition), Rule.NO_SHARD);
        return Placer.ofText(nodes.shardCount(), text -> {
            CRC32 sum = new CRC32();
            sum.update(text.getBytes(UTF_8));
            return nodes.shardOf(sum.getValue() % CRC_SLOTS);
        });
    }

    private static List<Range> even(FunctionDefinition definition) {
        int count = definition.release() == Release.UP_TO_1_6_5
                ? Limits.count("count", definition.positive("count"))
                : definition.count();
        long each = CRC_SLOTS / count;
        List<Range> ranges = new ArrayList<>();
        for (int node = 0; node < count; node++) {
            ranges.add(new Range(node * each, node == count - 1 ? CRC_SLOTS : (node + 1) * each - 1, node));
        }
        return ranges;
    }

    /** Reads lines such as {@code 2=34133-51199,7}. */
    private static List<Range> saved(FunctionDefinition definition) {
        List<Range> ranges = new ArrayList<>();
        for (FunctionDefinition.Line line : definition.lines()) {
            int node = FunctionDefinition.parse("the node of saved slots", line.left());
            for (String slots : line.right().split(",", -1)) {
                if (!slots.isBlank()) {
                    ranges.add(Range.parse(slots.contains("-") ? slots : slots + "-" + slots, node));
                }
            }
        }
        return ranges;
    }
}
