package io.shardjdbc.rules;

import org.jspecify.annotations.Nullable;

/**
 * Decides which shard holds the rows of a key. Implementations are immutable and thread-safe, and
 * two rules that are {@code equals} place every key alike.
 *
 * <p>A key arrives converted to its column's type: a {@code Long} (a {@code BigInteger} beyond 64
 * bits), {@code BigDecimal}, {@code String}, {@code LocalDate}, {@code LocalDateTime}, {@code
 * Instant}, {@code UUID}, {@code Boolean} or {@code byte[]}. Keys that the database calls equal must get the same shard.
 */
public interface Rule {
    /** The answer of {@link #shardOf} for a key that has no place. */
    int NO_SHARD = -1;

    /** The answer of {@link #shardCount} for a rule whose shards appear as rows arrive. */
    int OPEN_ENDED = -1;

    /** Returns the number of shards, or {@link #OPEN_ENDED}. */
    int shardCount();

    /** Returns the key's shard, counted from 0, or {@link #NO_SHARD}. */
    int shardOf(Object key);

    /** The same as {@link #shardOf(Object)}; rules override it to avoid boxing. */
    default int shardOf(long key) {
        return shardOf((Object) key);
    }

    /**
     * Returns the shard of the rows whose key is NULL, or {@link #NO_SHARD}. It also takes values that have none of the
     * types above, such as a zero date or NaN.
     */
    default int shardOfNull() {
        return 0;
    }

    /**
     * Returns every shard that may hold a row whose key the database calls equal to this one. Text
     * that has no place of its own can still match stored text, as {@code '7 '} matches {@code '7'}.
     */
    default ShardSet shardsOf(Object key) {
        int shard = shardOf(key);
        boolean unknown = !findsRows() || (shard == NO_SHARD && key instanceof String && !foldsText());
        return unknown ? ShardSet.all() : ShardSet.of(shard);
    }

    /**
     * Returns every shard that may hold a key between the bounds. Both are inclusive, and null is
     * unbounded. A rule that cannot tell answers {@link ShardSet#all()}.
     */
    default ShardSet shardsBetween(@Nullable Object low, @Nullable Object high) {
        return ShardSet.all();
    }

    /** Whether text keys are folded first, so that {@code 'Bob'} and {@code 'bob'} share a shard. */
    default boolean foldsText() {
        return false;
    }

    /**
     * Returns this rule with the fold of the key column's collation, if it folds text at all.
     *
     * @throws IllegalArgumentException if that fold makes two values one that the rule keeps apart
     */
    default Rule folding(TextFold fold) {
        return this;
    }

    /**
     * Whether a key tells where its stored rows are. If not, {@link #shardOf} is good for new rows
     * only: reads visit every shard, and rows with equal keys may live apart.
     */
    default boolean findsRows() {
        return true;
    }
}
