package io.shardjdbc.internal.rules.mycat;

import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import org.jspecify.annotations.Nullable;

/** Places a key as MyCat did, by its exact text. An index past the table's nodes is no shard. */
public final class MyCatRule implements Rule {
    private final FunctionDefinition definition;
    private final Placer placer;

    /** Fails with an {@code IllegalArgumentException} where MyCat would have refused to start. */
    public MyCatRule(FunctionDefinition definition) {
        this.definition = definition;
        placer = definition.function().placer.apply(definition);
        if (placer.nodesNeeded() > definition.count()) {
            throw new IllegalArgumentException("%s needs %d nodes or sub-tables, but the table has %d"
                    .formatted(definition.function().className(), placer.nodesNeeded(), definition.count()));
        }
    }

    @Override
    public int shardCount() {
        return definition.count();
    }

    @Override
    public int shardOf(Object key) {
        long index = placer.index().applyAsLong(key);
        return index >= 0 && index < shardCount() ? (int) index : NO_SHARD;
    }

    /** MyCat hands its functions the word as it stands in the statement. */
    @Override
    public int shardOfNull() {
        return shardOf("NULL");
    }

    /** Says why lines of the map place no key, and the remedy; null if nothing is amiss. */
    public @Nullable String mapProblem() {
        return definition.function() == MyCatFunction.FILE_MAP ? MapPlacers.textInIntegerMap(definition) : null;
    }

    @Override
    public ShardSet shardsBetween(@Nullable Object low, @Nullable Object high) {
        ShardSet indexes = placer.indexes().between(low, high);
        return indexes.isAll() ? indexes : indexes.intersect(ShardSet.range(0, shardCount() - 1));
    }

    /** The hot-date function answers by the clock, and nothing moves the rows as they age. */
    @Override
    public boolean findsRows() {
        return definition.function() != MyCatFunction.HOT_DATE;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof MyCatRule rule && definition.equals(rule.definition);
    }

    @Override
    public int hashCode() {
        return definition.hashCode();
    }
}
