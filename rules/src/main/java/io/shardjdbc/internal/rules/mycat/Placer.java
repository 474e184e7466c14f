package io.shardjdbc.internal.rules.mycat;

import io.shardjdbc.internal.rules.RuleKeys;
import io.shardjdbc.rules.ShardSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A function with its properties read. */
interface Placer {
    long NONE = -1;

    /** Returns an index into the table's nodes, which may be past their end; negative if MyCat had none. */
    long indexOf(Object key);

    /** Returns how many nodes MyCat insists on for this function; 0 if it does not check. */
    default int nodesNeeded() {
        return 0;
    }

    default ShardSet indexesBetween(@Nullable Object low, @Nullable Object high) {
        return ShardSet.all();
    }

    /** Returns a function of the key's text alone. */
    static Placer ofText(int nodesNeeded, ToLongFunction<String> function) {
        return new Placer() {
            @Override
            public long indexOf(Object key) {
                return function.applyAsLong(RuleKeys.text(key));
            }

            @Override
            public int nodesNeeded() {
                return nodesNeeded;
            }
        };
    }
}
