package io.shardjdbc.internal.rules;

import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import io.shardjdbc.rules.TextFold;
import org.jspecify.annotations.Nullable;

/** Folds text keys before another rule sees them. */
public record FoldedRule(Rule rule, TextFold fold) implements Rule {
    @Override
    public int shardCount() {
        return rule.shardCount();
    }

    @Override
    public int shardOf(long key) {
        return rule.shardOf(key);
    }

    @Override
    public int shardOf(Object key) {
        return rule.shardOf(key instanceof String text ? fold.apply(text) : key);
    }

    @Override
    public int shardOfNull() {
        return rule.shardOfNull();
    }

    @Override
    public ShardSet shardsBetween(@Nullable Object low, @Nullable Object high) {
        // Only the database knows how text sorts.
        return low instanceof String || high instanceof String ? ShardSet.all() : rule.shardsBetween(low, high);
    }

    @Override
    public boolean foldsText() {
        return fold != TextFold.EXACT;
    }

    @Override
    public Rule folding(TextFold other) {
        return foldsText() ? new FoldedRule(rule, other) : this;
    }

    @Override
    public boolean findsRows() {
        return rule.findsRows();
    }
}
