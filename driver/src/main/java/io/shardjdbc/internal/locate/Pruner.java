package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rules.mycat.MyCatRule;
import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import java.sql.Array;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out, with one execution's values, which shards of a table a filter on its key leaves. */
public final class Pruner {
    /** Ways to read the clock that stopping it for a statement does not reach. */
    private static final Pattern RUNNING_CLOCK = Pattern.compile("(?i)age|'.*(now|today|tomorrow|yesterday).*'");

    private static final Duration TICK = Duration.ofNanos(1);
    /** How many values' shards are held before they are united. */
    private static final int MOST_SETS = 4096;

    private final StatementRun run;
    private final Lookups lookups;
    private final Rule rule;
    private final ColumnType type;

    Pruner(StatementRun run, Lookups lookups, Table table) {
        this.run = run;
        this.lookups = lookups;
        this.rule = table.rule();
        this.type = table.key().type();
    }

    ShardSet shards(Filter filter) throws SQLException {
        ShardSet supposed = Unbound.shards(run, rule, filter);
        if (supposed != null) {
            return supposed;
        }
        if (filter instanceof Filter.OneOf list) {
            if (list.values().size() == 1) {
                return equalTo(list.values().get(0));
            }
            List<ShardSet> sets = new ArrayList<>();
            for (Operand value : list.values()) {
                sets.add(list.values().size() > 8 ? equalTo(KeyValues.of(value, run)) : equalTo(value));
                if (sets.size() == MOST_SETS) {
                    sets = new ArrayList<>(List.of(union(sets)));
                }
            }
            return union(sets);
        }
        if (filter instanceof Filter.NullSafe list) {
            List<ShardSet> sets = new ArrayList<>();
            for (Operand value : list.values()) {
                sets.add(KeyValues.NULL.equals(KeyValues.of(value, run)) ? ofNull() : equalTo(value));
            }
            return union(sets);
        }
        if (filter instanceof Filter.All all) {
            return all(all.parts());
        }
        if (filter instanceof Filter.Either either) {
            List<ShardSet> sets = new ArrayList<>();
            for (Filter part : either.parts()) {
                sets.add(shards(part));
            }
            return union(sets);
        }
        if (filter instanceof Filter.InArray array) {
            Object value = KeyValues.of(array.array(), run);
            return anyOf(value instanceof Array given ? given.getArray() : value);
        }
        if (filter instanceof Filter.Indexed indexed) {
            return lookups.shards(indexed);
        }
        return filter instanceof Filter.Beyond ? all(List.of(filter)) : ShardSet.all();
    }

    /** The bounds are taken in pairs, since under a rule that wraps around each alone leaves every shard. */
    private ShardSet all(List<Filter> parts) throws SQLException {
        ShardSet shards = ShardSet.all();
        List<@Nullable Object> lows = new ArrayList<>();
        List<@Nullable Object> highs = new ArrayList<>();
        for (Filter part : parts) {
            if (part instanceof Filter.Beyond bound && shards.only() < 0) {
                (bound.above() ? lows : highs).add(bound(bound.bound(), bound.above(), bound.inclusive()));
            } else if (!(part instanceof Filter.Indexed) && shards.only() < 0) {
                shards = shards.intersect(shards(part));
            }
        }
        for (int i = 0; i < Math.max(lows.size(), highs.size()); i++) {
            shards = shards.intersect(between(nth(lows, i), nth(highs, i)));
        }
        for (Filter part : parts) {
            if (part instanceof Filter.Indexed && shards.only() < 0 && !shards.isEmpty()) {
                shards = shards.intersect(shards(part));
            }
        }
        return shards;
    }

    /** A range that is open at one end takes in the zero date or an infinity, which are kept with the NULLs. */
    private ShardSet between(@Nullable Object low, @Nullable Object high) {
        boolean dated = type.kind().isDated();
        boolean outermost = run.has(Feature.INFINITE_VALUES)
                ? (dated || type.kind() == ColumnType.Kind.DECIMAL) && (isOpen(low) || isOpen(high))
                : run.has(Feature.ZERO_DATES) && dated && isOpen(low);
        ShardSet shards = rule.shardsBetween(low, high);
        return outermost && !(rule instanceof MyCatRule) ? shards.union(ShardSet.of(rule.shardOfNull())) : shards;
    }

    private static boolean isOpen(@Nullable Object bound) {
        return bound == null || TimeKeys.mayBeInfinite(bound);
    }

    /** MyCat itself looks everywhere, since its releases and clients differ in where they put such rows. */
    private ShardSet ofNull() {
        return rule instanceof MyCatRule || !rule.findsRows() ? ShardSet.all() : ShardSet.of(rule.shardOfNull());
    }

    /** The shards that can hold a row whose key was read as this value. */
    public ShardSet holding(@Nullable Object key) {
        // As text, a long number would be taken for one that MySQL compares as a double.
        boolean numeric = type.kind() == ColumnType.Kind.INTEGER || type.kind() == ColumnType.Kind.DECIMAL;
        return key == null ? ofNull() : equalTo(numeric ? KeyValues.fetched(type, key, run.dialect()) : key);
    }

    private static @Nullable Object nth(List<@Nullable Object> bounds, int n) {
        return bounds.isEmpty() ? null : bounds.get(Math.min(n, bounds.size() - 1));
    }

    private ShardSet anyOf(@Nullable Object array) {
        if (array == null || !array.getClass().isArray() || array instanceof byte[]) {
            return ShardSet.all();
        }
        return union(IntStream.range(0, java.lang.reflect.Array.getLength(array))
                .mapToObj(i -> java.lang.reflect.Array.get(array, i))
                .map(element -> equalTo(element == null ? KeyValues.NULL : element))
                .toList());
    }

    // By halves, so that a long list over many shards is not quadratic.
    public static ShardSet union(List<ShardSet> sets) {
        int half = sets.size() / 2;
        if (half == 0) {
            return sets.isEmpty() ? ShardSet.none() : sets.get(0);
        }
        return union(sets.subList(0, half)).union(union(sets.subList(half, sets.size())));
    }

    private ShardSet equalTo(Operand operand) throws SQLException {
        ShardSet shards = equalTo(KeyValues.of(operand, run));
        if (!type.kind().isDated() || shards.only() >= 0 || shards.isEmpty()) {
            return shards;
        }
        Instant moment = ask(operand);
        return moment == null ? shards : rule.shardsOf(TimeKeys.key(type, moment));
    }

    /** The shards that can hold rows equal to a Java value, to {@link KeyValues#NULL}, or to an unknown one. */
    public ShardSet equalTo(@Nullable Object value) {
        if (value == null || KeyValues.NULL.equals(value)) {
            return value == null ? ShardSet.all() : ShardSet.none();
        }
        Object key = KeyValues.compared(type, value, run.dialect());
        if (key != null) {
            return rule.shardsOf(key);
        }
        Instant near = type.kind().isDated() ? TimeKeys.roughly(value) : null;
        return near == null ? ShardSet.all() : around(near);
    }

    private ShardSet around(Instant moment) {
        return rule.shardsBetween(
                TimeKeys.key(type, moment.minus(TimeKeys.DOUBT)), TimeKeys.key(type, moment.plus(TimeKeys.DOUBT)));
    }

    /** An inclusive bound that is no tighter than the true one; null for none. */
    private @Nullable Object bound(Operand operand, boolean low, boolean inclusive) throws SQLException {
        Object value = KeyValues.of(operand, run);
        if (KeyValues.NULL.equals(value)) {
            return null;
        }
        Object key = value == null ? null : KeyValues.compared(type, value, run.dialect());
        if (key != null) {
            return inclusive ? key : step(key, low);
        }
        if (!type.kind().isDated()) {
            return null;
        }
        Instant near = value == null ? null : TimeKeys.roughly(value);
        if (near != null && around(near).only() >= 0) {
            return TimeKeys.key(type, low ? near.minus(TimeKeys.DOUBT) : near.plus(TimeKeys.DOUBT));
        }
        Instant moment = ask(operand);
        if (moment == null) {
            return null;
        }
        return TimeKeys.key(type, inclusive || low ? moment : moment.minus(TICK));
    }

    /** The next key inside an exclusive bound, where that can leave out a shard. */
    private static Object step(Object key, boolean up) {
        if (key instanceof Long number && number != Long.MIN_VALUE && number != Long.MAX_VALUE) {
            return number + (up ? 1 : -1);
        }
        if (key instanceof LocalDate day && !day.equals(LocalDate.MIN) && !day.equals(LocalDate.MAX)) {
            return day.plusDays(up ? 1 : -1);
        }
        if (up) {
            return key;
        }
        if (key instanceof LocalDateTime local && !local.equals(LocalDateTime.MIN)) {
            return local.minus(TICK);
        }
        return key instanceof Instant moment ? moment.minus(TICK) : key;
    }

    /**
     * What the database takes a value for when it compares it with the key; null if we should not ask. A statement that
     * reads the clock here runs with it stopped, so the answer holds on every node.
     */
    private @Nullable Instant ask(Operand operand) throws SQLException {
        if (!operand.isExpression()) {
            Binding bound = run.parameterAt(operand.token());
            Object given = bound != null ? bound.value() : KeyValues.of(operand, run);
            if (given == null || TimeKeys.roughly(given) == null) {
                return null;
            }
        }
        if (operand.span()
                .anyMatch(at -> RUNNING_CLOCK.matcher(run.tokens.text(at)).matches())) {
            return null;
        }
        Sql value = new Sql().add(operand.span(), run);
        return Evaluator.moments(
                        run, List.of(new Evaluator.TypedExpression(value, run.cluster.dialect.comparedAs(type))))
                .get(0);
    }
}
