package io.shardjdbc.internal.rules.mycat;

import io.shardjdbc.internal.rules.RuleKeys;
import io.shardjdbc.rules.ShardSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A function with its properties read.
 *
 * @param nodesNeeded how many nodes MyCat insists on for this function; 0 if it does not check
 * @param index gives a key's index into the table's nodes, which may be past their end; negative if MyCat had none
 */
record Placer(int nodesNeeded, ToLongFunction<Object> index, Pruning indexes) {
    static final long NONE = -1;

    /** Tells the indexes of the keys between two bounds. */
    interface Pruning {
        ShardSet between(@Nullable Object low, @Nullable Object high);
    }

    /** A function under which a range skips no node. */
    Placer(int nodesNeeded, ToLongFunction<Object> index) {
        this(nodesNeeded, index, (low, high) -> ShardSet.all());
    }

    /** Returns a function of the key's text alone. */
    static Placer ofText(int nodesNeeded, ToLongFunction<String> function) {
        return new Placer(nodesNeeded, key -> function.applyAsLong(RuleKeys.text(key)));
    }
}
