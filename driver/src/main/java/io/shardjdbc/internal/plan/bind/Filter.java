package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.catalog.UniqueKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The values that one column must have for a row to matter. It holds operands, not values, so plans can be shared. */
public sealed interface Filter {
    enum Any implements Filter {
        VALUE
    }

    record OneOf(List<Operand> values) implements Filter {}

    /** As {@link OneOf}, but a NULL among the values lets NULL pass. */
    record NullSafe(List<Operand> values) implements Filter {}

    /** One of the elements of an array parameter. */
    record InArray(Operand array) implements Filter {}

    /** A bound from below or above. */
    record Beyond(Operand bound, boolean above, boolean inclusive) implements Filter {}

    /** One of the shard keys that a unique key's index table has for these values of its columns. */
    record Indexed(Source source, UniqueKey key, List<OneOf> columns) implements Filter {
        public boolean isForOneRow() {
            return columns.stream().allMatch(column -> column.values().size() == 1);
        }

        /** Each execution files its look-ups by this, and the key's whole definition is slow to hash. */
        @Override
        public int hashCode() {
            return columns.hashCode();
        }
    }

    record All(List<Filter> parts) implements Filter {}

    record Either(List<Filter> parts) implements Filter {}

    static Filter all(List<Filter> filters) {
        List<Filter> parts = new ArrayList<>();
        for (Filter filter : filters) {
            if (filter instanceof All nested) {
                parts.addAll(nested.parts());
            } else if (!(filter instanceof Any)) {
                parts.add(filter);
            }
        }
        return parts.isEmpty() ? Any.VALUE : parts.size() == 1 ? parts.get(0) : new All(parts);
    }

    static Filter either(List<Filter> parts) {
        return parts.contains(Any.VALUE) ? Any.VALUE : new Either(parts);
    }

    /** The look-ups in index tables that it may take. */
    default List<Indexed> lookUps() {
        return this instanceof All all
                ? all.parts().stream().flatMap(part -> part.lookUps().stream()).toList()
                : this instanceof Indexed indexed ? List.of(indexed) : List.of();
    }

    /** A list that has every value which passes, if the filter implies one. */
    default @Nullable OneOf listed() {
        if (this instanceof All all) {
            return all.parts().stream()
                    .map(Filter::listed)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null);
        }
        if (this instanceof Either either) {
            List<Operand> values = new ArrayList<>();
            for (Filter part : either.parts()) {
                OneOf listed = part.listed();
                if (listed == null) {
                    return null;
                }
                values.addAll(listed.values());
            }
            return new OneOf(values);
        }
        return this instanceof OneOf list ? list : null;
    }
}
