package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.cache.Caching;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.monitor.Meter;
import io.shardjdbc.internal.monitor.Monitor;
import io.shardjdbc.internal.monitor.RouteKind;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Footprint;
import java.sql.SQLException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** The plan of every text of one shape, at one version of the catalog, with what its executions have learnt. */
public final class CompiledPlan {
    public final long version;

    /** Null for a text that names no managed table. */
    public final @Nullable Plan plan;

    public final Effects effects;

    /** What it needs when it has no hint. */
    public final Access access;

    /** Whether the texts need nothing but the plan, so that one with a known shape is not looked at further. */
    public final boolean ordinary;

    /** Whether it names a table with cached results, counters or offloaded columns. */
    public final boolean usesRedis;

    /** Whether it writes such a table, and so must run in a transaction. */
    public final boolean writesRedis;

    /** Null until a transaction first runs it. */
    public volatile @Nullable Boolean readsClock;

    /** Null until a transaction, or a read of several queries, first runs it. */
    public volatile @Nullable Footprint footprint;

    private final Monitor monitor;
    private final List<String> tables;
    private final AtomicReferenceArray<@Nullable Meter> meters = new AtomicReferenceArray<>(RouteKind.values().length);
    private final Map<Object, Object> answers = Collections.synchronizedMap(new IdentityHashMap<>());

    public CompiledPlan(
            long version,
            @Nullable Plan plan,
            Effects effects,
            boolean ordinary,
            Monitor monitor,
            List<String> tables) {
        this.version = version;
        this.plan = plan;
        this.effects = effects;
        this.access = effects.access(Access.READ);
        this.ordinary = ordinary;
        this.usesRedis = plan != null && anyWatched(plan.direct().tables());
        this.writesRedis = plan != null && usesRedis && anyWatched(plan.targets());
        this.monitor = monitor;
        this.tables = tables;
    }

    private static boolean anyWatched(List<Source> sources) {
        return sources.stream()
                .anyMatch(source -> Caching.watches(source.table().config()));
    }

    @SuppressWarnings("EnumOrdinal") // An EnumMap is not safe for threads to share.
    public Meter meter(RouteKind kind) {
        Meter meter = meters.get(kind.ordinal());
        if (meter == null) {
            meter = monitor.meter(kind.label, tables);
            meters.set(kind.ordinal(), meter);
        }
        return meter;
    }

    /** What a node said about a part of the plan, asked only once if it is {@code fixed}. */
    public <T> T remember(Object part, boolean fixed, Class<T> type, SqlSupplier<T> question) throws SQLException {
        Object known = fixed ? answers.get(part) : null;
        if (known == null) {
            known = question.get();
            if (fixed) {
                answers.put(part, known);
            }
        }
        return type.cast(known);
    }
}
