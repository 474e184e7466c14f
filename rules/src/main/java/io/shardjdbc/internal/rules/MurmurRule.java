package io.shardjdbc.internal.rules;

import io.shardjdbc.rules.Rule;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A consistent-hash ring over the key's text: one more shard takes keys from the others, and moves no other key. */
public final class MurmurRule implements Rule {
    private static final int MOST_POINTS = 16_000_000;

    private final int seed;
    private final List<Integer> pointsPerShard;

    /** A hash in the upper half and its shard in the lower, ascending. Built on first use, as it can be large. */
    private volatile long @Nullable [] ring;

    /** Each shard has that many points on the ring, and a share of the keys to match. */
    public MurmurRule(int seed, List<Integer> pointsPerShard) {
        Limits.count("count", pointsPerShard.size());
        pointsPerShard.forEach(points -> Limits.within("virtual-buckets", points, 1, MOST_POINTS));
        if (pointsPerShard.stream().mapToLong(Integer::longValue).sum() > MOST_POINTS) {
            throw new IllegalArgumentException("count times virtual-buckets must be at most " + MOST_POINTS);
        }
        this.seed = seed;
        this.pointsPerShard = List.copyOf(pointsPerShard);
    }

    @Override
    public int shardCount() {
        return pointsPerShard.size();
    }

    @Override
    public int shardOf(Object key) {
        long[] points = ring;
        if (points == null) {
            points = buildRing();
            ring = points;
        }
        long hash = new Murmur3(seed).add(RuleKeys.text(key)).hash();
        int found = Arrays.binarySearch(points, hash << 32);
        int next = found >= 0 ? found : -found - 1;
        return (int) points[next == points.length ? 0 : next];
    }

    private long[] buildRing() {
        long[] points =
                new long[pointsPerShard.stream().mapToInt(Integer::intValue).sum()];
        int size = 0;
        for (int shard = 0; shard < shardCount(); shard++) {
            // The name keeps growing: SHARD-2-NODE-0, SHARD-2-NODE-0-NODE-1, and so on.
            Murmur3 name = new Murmur3(seed).add("SHARD-" + shard);
            for (int point = 0; point < pointsPerShard.get(shard); point++) {
                points[size++] = ((long) name.add("-NODE-" + point).hash() << 32) | shard;
            }
        }
        Arrays.sort(points);
        // Of points with one hash, the last shard's wins.
        for (int i = points.length - 2; i >= 0; i--) {
            if (points[i] >> 32 == points[i + 1] >> 32) {
                points[i] = points[i + 1];
            }
        }
        return points;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof MurmurRule rule && seed == rule.seed && pointsPerShard.equals(rule.pointsPerShard);
    }

    @Override
    public int hashCode() {
        return Objects.hash(seed, pointsPerShard);
    }
}
