package io.shardjdbc.internal.rules.mycat;

import io.shardjdbc.internal.rules.Limits;
import io.shardjdbc.internal.rules.ModRule;
import io.shardjdbc.internal.rules.MurmurRule;
import io.shardjdbc.rules.Rule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleBinaryOperator;

/** The functions that hash a key straight to a node. {@code String.hashCode} is fixed by Java's specification. */
final class HashPlacers {
    private static final double TWO_TO_31 = 1L << 31;

    private HashPlacers() {}

    static Placer mod(FunctionDefinition definition) {
        ModRule mod = new ModRule(definition.positive("count"));
        return Placer.ofText(mod.count(), text -> {
            int shard = mod.shardOf(text);
            return shard == Rule.NO_SHARD ? mod.shardOf(text.hashCode()) : shard;
        });
    }

    static Placer hashMod(FunctionDefinition definition) {
        int count = definition.positive("count");
        return Placer.ofText(count, text -> {
            int x = text.hashCode();
            x = (x << 21) - x - 1;
            x = (x ^ (x >> 24)) * 265;
            x = (x ^ (x >> 14)) * 21;
            x ^= x >> 28;
            x += x << 31;
            return Math.abs((long) x) % count;
        });
    }

    static Placer murmur(FunctionDefinition definition) {
        int count = Limits.count("count", definition.positive("count"));
        int buckets = definition.positive("virtualBucketTimes", 160);
        List<Integer> points = new ArrayList<>(Collections.nCopies(count, buckets));
        for (FunctionDefinition.Line weight : definition.lines()) {
            int node = FunctionDefinition.parse("the node of a weight", weight.left());
            if (node >= 0 && node < count) {
                points.set(node, (int) Math.min((long) buckets * Math.max(weight.index(), 1), Integer.MAX_VALUE));
            }
        }
        MurmurRule ring = new MurmurRule(definition.integer("seed", 0), points);
        return Placer.ofText(count, ring::shardOf);
    }

    static Placer jump(FunctionDefinition definition) {
        int buckets = definition.positive("totalBuckets");
        return Placer.ofText(
                buckets, text -> jump(text.hashCode(), buckets, (next, draw) -> next * (TWO_TO_31 / draw)));
    }

    /** The same jump with its divisions in another order, which now and then rounds the other way. */
    static long consistentHash(long key, int buckets) {
        return jump(key, buckets, (next, draw) -> next / (draw / TWO_TO_31));
    }

    /** Lamping and Veach's jump consistent hash. */
    private static long jump(long key, int buckets, DoubleBinaryOperator leap) {
        long state = key;
        long bucket = 0;
        long next = 0;
        while (next < buckets) {
            bucket = next;
            state = state * 2862933555777941757L + 1;
            next = (long) leap.applyAsDouble((double) (bucket + 1), (double) ((state >>> 33) + 1));
        }
        return bucket;
    }
}
