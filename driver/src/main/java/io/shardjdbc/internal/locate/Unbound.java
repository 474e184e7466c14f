package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The parameters that EXPLAIN ROUTE was given no values for. Each stands for some value: the first of a list for one in
 * the first shard, the second for one in the next, and so on. Nothing else runs with such parameters.
 */
public final class Unbound {
    /** Stands for the value in a new row. */
    public static final Binding VALUE = Binding.of(null);

    private Unbound() {}

    public static boolean anyIn(StatementRun run) {
        return run.parameters.length < run.tokens.parameterCount();
    }

    public static boolean is(StatementRun run, int token) {
        return anyIn(run) && run.tokens.is(token, TokenKind.PARAMETER) && run.parameterAt(token) == null;
    }

    @SuppressWarnings("ReferenceEquality") // It equals any NULL.
    static boolean is(Binding value) {
        return value == VALUE;
    }

    static int shard(Rule rule, int position) {
        return rule.shardCount() == Rule.OPEN_ENDED ? 0 : position % rule.shardCount();
    }

    /** The shards of a list of keys; null unless some are unbound. */
    static @Nullable ShardSet shards(StatementRun run, Rule rule, Filter filter) {
        Filter.OneOf list = anyIn(run) && !(filter instanceof Filter.All) ? filter.listed() : null;
        if (list == null || list.values().stream().noneMatch(value -> is(run, value.token()))) {
            return null;
        }
        return Pruner.union(IntStream.range(0, list.values().size())
                .mapToObj(position -> ShardSet.of(shard(rule, position)))
                .toList());
    }
}
