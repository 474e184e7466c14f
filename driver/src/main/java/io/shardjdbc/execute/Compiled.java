package io.shardjdbc.execute;

import io.shardjdbc.monitor.Meter;
import io.shardjdbc.monitor.Monitor;
import io.shardjdbc.node.SqlSupplier;
import io.shardjdbc.plan.Plan;
import io.shardjdbc.transaction.Access;
import java.sql.SQLException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** The plan of every text of one shape, at one version of the catalog, with what its executions have learnt. */
final class Compiled {
    final long version;

    /** Null for a text that names no managed table. */
    final @Nullable Plan plan;

    final Effects effects;

    /** What it needs when it has no hint. */
    final Access access;

    /** Whether the texts need nothing but the plan, so that one with a known shape is not looked at further. */
    final boolean ordinary;

    /** Whether it names a table with cached results, counters or offloaded columns. */
    final boolean usesRedis;

    /** Null until a transaction first runs it. */
    volatile @Nullable Boolean readsClock;

    private final Monitor monitor;
    private final List<String> tables;
    private final AtomicReferenceArray<@Nullable Meter> meters = new AtomicReferenceArray<>(Way.values().length);
    private final Map<Object, Object> answers = Collections.synchronizedMap(new IdentityHashMap<>());

    Compiled(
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
        this.usesRedis = WithRedis.concerns(plan);
        this.monitor = monitor;
        this.tables = tables;
    }

    @SuppressWarnings("EnumOrdinal") // An EnumMap is not safe for threads to share.
    Meter meter(Way way) {
        Meter meter = meters.get(way.ordinal());
        if (meter == null) {
            meter = monitor.meter(way.label, tables);
            meters.set(way.ordinal(), meter);
        }
        return meter;
    }

    /** What a node said about a part of the plan, asked only once if it is {@code fixed}. */
    <T> T remember(Object part, boolean fixed, Class<T> type, SqlSupplier<T> question) throws SQLException {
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
