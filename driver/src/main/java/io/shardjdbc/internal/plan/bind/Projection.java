package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.sql.ComputedList;
import io.shardjdbc.internal.sql.Condition;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a condition says about one column. Every filter but {@link Filter.Any} and {@link Filter.NullSafe} also
 * means that NULL does not pass.
 *
 * @param ownNulls a NULL in the column is one that its table holds, not one that an outer join supplies
 */
record Projection(Bound bound, Ref column, boolean ownNulls) {
    /** Whether the column is a shard key, perhaps passed on by derived tables in which no outer join makes it NULL. */
    static boolean isKeyAsStored(Bound bound, Ref column) {
        Set<Ref> passed = new HashSet<>();
        Ref found = column;
        while (!found.source().isTable()) {
            found = passed.add(found) ? bound.inner(found) : null;
            if (found == null || !found.source().block.preserved().contains(found.source())) {
                return false;
            }
        }
        return found.isShardKey();
    }

    Filter of(Condition condition) {
        if (condition instanceof Condition.And and) {
            return Filter.all(and.parts().stream().map(this::of).toList());
        }
        if (condition instanceof Condition.Or or) {
            return Filter.either(or.parts().stream().map(this::of).toList());
        }
        if (condition instanceof Condition.Equal equal && (ownNulls || !equal.nullSafe())) {
            Filter filter = Filter.all(List.of(equal(equal.left(), equal.right()), equal(equal.right(), equal.left())));
            return equal.nullSafe() ? nullSafe(filter) : filter;
        }
        if (condition instanceof Condition.In in) {
            List<Operand> plain = column.equals(bound.ref(in.left())) ? plainValues(in.list()) : null;
            return plain != null
                    ? new Filter.OneOf(plain)
                    : oneOf(in.left(), bound.tokens().split(in.list(), ","));
        }
        if (condition instanceof Condition.Less less) {
            boolean above = column.equals(bound.ref(less.larger()));
            boolean below = column.equals(bound.ref(less.smaller()));
            Operand limit = above || below ? Operand.of(bound, above ? less.smaller() : less.larger()) : null;
            return limit == null ? Filter.Any.VALUE : new Filter.Beyond(limit, above, less.orEqual());
        }
        if (condition instanceof Condition.Between between) {
            List<Filter> bounds = List.of(of(between.above()), of(between.below()));
            return bounds.contains(Filter.Any.VALUE) ? Filter.Any.VALUE : Filter.all(bounds);
        }
        return Filter.Any.VALUE;
    }

    /** Null unless each value is a literal or a parameter, with at most a sign. A long list then takes little memory. */
    private @Nullable List<Operand> plainValues(Span list) {
        Tokens tokens = bound.tokens();
        IntStream.Builder found = IntStream.builder();
        for (int at = list.from(); at <= list.to(); ) {
            int end = at + (tokens.is(at, "-") ? 2 : 1);
            if (end > list.to()
                    || (end < list.to() && !tokens.is(end, ","))
                    || Operand.simple(tokens, new Span(at, end)) == null) {
                return null;
            }
            found.add(at);
            at = end + 1;
        }
        int[] starts = found.add(list.to() + 1).build().toArray();
        return new ComputedList<>(starts.length - 1, n -> {
            Span value = new Span(starts[n], starts[n + 1] - 1);
            return new Operand(value, value.last(), value.size() == 2, null);
        });
    }

    private static Filter nullSafe(Filter equality) {
        return equality instanceof Filter.OneOf list && list.values().stream().noneMatch(Operand::isExpression)
                ? new Filter.NullSafe(list.values())
                : Filter.Any.VALUE;
    }

    private Filter equal(Span tested, Span value) {
        Tokens tokens = bound.tokens();
        int first = value.from();
        if (!tokens.isAny(first, "ANY", "SOME") || !tokens.isParenthesised(new Span(first + 1, value.to()))) {
            return oneOf(tested, List.of(value));
        }
        Span array = new Span(first + 2, value.last());
        if (tokens.are(array.from(), "ARRAY", "[") && tokens.closer(array.from() + 1) == array.last()) {
            return oneOf(tested, tokens.entries(array.from() + 1));
        }
        boolean parameter = array.size() == 1 && tokens.is(array.from(), TokenKind.PARAMETER);
        return parameter && column.equals(bound.ref(tested))
                ? new Filter.InArray(new Operand(array, array.from(), false, null))
                : Filter.Any.VALUE;
    }

    /** The column may be the whole of {@code tested}, or one field of a row. */
    private Filter oneOf(Span tested, List<Span> values) {
        List<Span> fields = fields(tested);
        int position = 0;
        while (position < fields.size() && !column.equals(bound.ref(fields.get(position)))) {
            position++;
        }
        if (position == fields.size()
                || values.isEmpty()
                || bound.tokens().isAny(values.get(0).from(), "SELECT", "WITH")) {
            return Filter.Any.VALUE;
        }
        List<Operand> operands = new ArrayList<>(values.size());
        for (Span value : values) {
            List<Span> parts = fields(value);
            Operand operand = parts.size() == fields.size() ? Operand.of(bound, parts.get(position)) : null;
            if (operand == null) {
                return Filter.Any.VALUE;
            }
            operands.add(operand);
        }
        return new Filter.OneOf(operands);
    }

    private List<Span> fields(Span value) {
        Tokens tokens = bound.tokens();
        boolean row = tokens.isParenthesised(value) && !tokens.isAny(value.from() + 1, "SELECT", "WITH", "VALUES");
        return row ? tokens.split(value.inside(), ",") : List.of(value);
    }
}
