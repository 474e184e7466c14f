package io.shardjdbc.rules;

import java.util.Arrays;
import java.util.BitSet;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An immutable set of shard numbers, which may run on without end. */
public final class ShardSet {
    private static final int OPEN = Integer.MAX_VALUE;
    private static final ShardSet ALL = new ShardSet(new int[] {0, OPEN});
    private static final ShardSet NONE = new ShardSet(new int[0]);

    /** The first and last shard of each interval, ascending. Intervals never touch. */
    private final int[] bounds;

    private ShardSet(int[] bounds) {
        this.bounds = bounds;
    }

    /** Returns the set of every shard, which has no end. */
    public static ShardSet all() {
        return ALL;
    }

    /** Returns the empty set. */
    public static ShardSet none() {
        return NONE;
    }

    /** Returns the set of one shard; for {@link Rule#NO_SHARD}, the empty set. */
    public static ShardSet of(int shard) {
        return range(shard, shard);
    }

    /** Returns the set of these shards, leaving out {@link Rule#NO_SHARD}. */
    public static ShardSet of(IntStream shards) {
        BitSet members = new BitSet();
        shards.filter(shard -> shard >= 0).forEach(members::set);
        IntStream.Builder bounds = IntStream.builder();
        for (int from = members.nextSetBit(0); from >= 0; from = members.nextSetBit(members.nextClearBit(from))) {
            bounds.add(from).add(members.nextClearBit(from) - 1);
        }
        return new ShardSet(bounds.build().toArray());
    }

    /** Returns the shards between two inclusive bounds; an end of {@code Integer.MAX_VALUE} is open. */
    public static ShardSet range(int from, int toInclusive) {
        int first = Math.max(from, 0);
        return first > toInclusive ? NONE : new ShardSet(new int[] {first, toInclusive});
    }

    /** Returns the positions from {@code first} to {@code last}, each taken modulo {@code count}. */
    public static ShardSet wrapped(long first, long last, int count) {
        if (first > last) {
            return NONE;
        } else if (last - first >= count - 1) {
            return ALL;
        }
        int from = Math.floorMod(first, count);
        int to = Math.floorMod(last, count);
        return from <= to ? range(from, to) : range(0, to).union(range(from, count - 1));
    }

    /** Returns the shards that are in either set. */
    public ShardSet union(ShardSet other) {
        int[] merged = new int[bounds.length + other.bounds.length];
        int size = 0;
        int i = 0;
        int j = 0;
        while (i < bounds.length || j < other.bounds.length) {
            boolean mine = j == other.bounds.length || (i < bounds.length && bounds[i] <= other.bounds[j]);
            int from = mine ? bounds[i++] : other.bounds[j++];
            int to = mine ? bounds[i++] : other.bounds[j++];
            if (size > 0 && from - 1 <= merged[size - 1]) {
                merged[size - 1] = Math.max(merged[size - 1], to);
            } else {
                merged[size++] = from;
                merged[size++] = to;
            }
        }
        return new ShardSet(Arrays.copyOf(merged, size));
    }

    /** Returns the shards that are in both sets. */
    public ShardSet intersect(ShardSet other) {
        int[] common = new int[bounds.length + other.bounds.length];
        int size = 0;
        int i = 0;
        int j = 0;
        while (i < bounds.length && j < other.bounds.length) {
            int from = Math.max(bounds[i], other.bounds[j]);
            int to = Math.min(bounds[i + 1], other.bounds[j + 1]);
            if (from <= to) {
                common[size++] = from;
                common[size++] = to;
            }
            if (bounds[i + 1] < other.bounds[j + 1]) {
                i += 2;
            } else {
                j += 2;
            }
        }
        return new ShardSet(Arrays.copyOf(common, size));
    }

    /** Whether the set has this shard. */
    public boolean contains(int shard) {
        int found = Arrays.binarySearch(bounds, shard);
        return found >= 0 || (-found - 1) % 2 == 1;
    }

    /** Whether this is {@link #all()}. A set that lists every shard of some table is not. */
    public boolean isAll() {
        return equals(ALL);
    }

    /** Whether the set has no shard. */
    public boolean isEmpty() {
        return bounds.length == 0;
    }

    /** Whether the set has a last shard, or is empty. */
    public boolean isBounded() {
        return isEmpty() || bounds[bounds.length - 1] != OPEN;
    }

    /** Returns the shard if the set has exactly one, and otherwise -1. */
    public int only() {
        return bounds.length == 2 && bounds[0] == bounds[1] ? bounds[0] : -1;
    }

    /** Returns the shards in ascending order. The set must be {@linkplain #isBounded bounded}. */
    public int[] toArray() {
        if (!isBounded()) {
            throw new IllegalStateException("The shards " + this + " have no end");
        }
        int size = 0;
        for (int i = 0; i < bounds.length; i += 2) {
            size += bounds[i + 1] - bounds[i] + 1;
        }
        int[] shards = new int[size];
        int next = 0;
        for (int i = 0; i < bounds.length; i += 2) {
            for (int shard = bounds[i]; shard <= bounds[i + 1]; shard++) {
                shards[next++] = shard;
            }
        }
        return shards;
    }

    /** Two sets are equal if they have the same shards. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ShardSet set && Arrays.equals(bounds, set.bounds);
    }

    /** Agrees with {@link #equals}. */
    @Override
    public int hashCode() {
        return Arrays.hashCode(bounds);
    }

    /** Returns a text such as <code>{0, 3..5, 9..}</code>. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < bounds.length; i += 2) {
            int to = bounds[i + 1];
            text.add(bounds[i] + (to == bounds[i] ? "" : to == OPEN ? ".." : ".." + to));
        }
        return text.toString();
    }
}
