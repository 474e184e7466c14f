package io.shardjdbc.internal.execute.redis;

import io.shardjdbc.internal.cache.Caching;
import io.shardjdbc.internal.cache.CountedTable;
import io.shardjdbc.internal.cache.TableKeys;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.KeyValues;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.rows.Binding;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the cache which shard keys a write touches, and the counters what it does to each row. */
public final class WrittenRows {
    private WrittenRows() {}

    /** The keys that a source's conditions list. Reads and writes must judge them alike. */
    static TableKeys keysOf(StatementRun run, Source source) {
        Table table = source.table();
        Filter.OneOf listed = source.isSharded()
                ? run.plan().direct().filters().get(source.index()).listed()
                : null;
        if (listed == null) {
            return new TableKeys(table, null);
        }
        List<@Nullable Object> values = new ArrayList<>();
        for (Operand operand : listed.values()) {
            values.add(KeyValues.of(operand, run));
        }
        return keys(run, table, values);
    }

    /** The rows that an UPDATE or DELETE finds. A key that it gives them is reported by {@link #changed}. */
    static void changing(StatementRun run, Modification plan) throws SQLException {
        for (Source target : plan.targets()) {
            // MERGE also inserts rows, which its conditions do not confine.
            boolean confined = run.tokens.isAny(0, "UPDATE", "DELETE");
            run.cluster
                    .caching()
                    .wrote(run.session, confined ? keysOf(run, target) : new TableKeys(target.table(), null));
        }
    }

    /** An upsert may change rows with other keys than its own. */
    static void inserting(StatementRun run, Insertion plan, List<NewRow> rows) throws SQLException {
        Table table = plan.target().table();
        List<@Nullable Binding[]> images = rows.stream().map(row -> row.image).toList();
        boolean confined = plan.conflicts() == Insertion.OnConflict.FAIL;
        run.cluster.caching().wrote(run.session, confined ? keysIn(run, table, images) : new TableKeys(table, null));
    }

    /** Rows whose tracked columns the driver has followed. */
    public static void changed(StatementRun run, Table table, RowChange.Pages changes) throws SQLException {
        if (!run.compiled.usesRedis) {
            return;
        }
        Caching caching = run.cluster.caching();
        CountedTable counted = caching.counted(table);
        changes.forEach(page -> {
            List<@Nullable Binding[]> images = new ArrayList<>();
            for (RowChange change : page) {
                Stream.of(change.before(), change.after())
                        .filter(Objects::nonNull)
                        .forEach(images::add);
                if (counted != null) {
                    count(run, table, counted, change);
                }
            }
            caching.wrote(run.session, keysIn(run, table, images));
        });
    }

    private static void count(StatementRun run, Table table, CountedTable counted, RowChange change)
            throws SQLException {
        Caching caching = run.cluster.caching();
        @Nullable Object[] before = values(change.before(), counted.tracked());
        @Nullable Object[] after = values(change.after(), counted.tracked());
        // A trigger may have changed or skipped the row.
        if (table.hasTriggers()) {
            caching.lostTrack(run.session, table);
        } else if (table.isSharded() && change.changes(List.of(table.key()))) {
            caching.rowChanged(run.session, counted, before, null);
            caching.rowChanged(run.session, counted, null, after);
        } else {
            caching.rowChanged(run.session, counted, before, after);
        }
    }

    /** A value that is not plain stands as its binding, of which the counters know only that they cannot tell it. */
    private static @Nullable Object @Nullable [] values(@Nullable Binding @Nullable [] image, List<Column> columns) {
        return image == null
                ? null
                : RowChange.values(image, columns).stream()
                        .map(value -> value.plain() || value.value() == null ? value.value() : value)
                        .toArray();
    }

    /** An image that lacks the key has kept it, so it is among those that the statement found. */
    private static TableKeys keysIn(StatementRun run, Table table, List<@Nullable Binding[]> images) {
        if (!table.isSharded()) {
            return new TableKeys(table, null);
        }
        List<@Nullable Object> values = new ArrayList<>();
        for (@Nullable Binding[] image : images) {
            Binding key = image[table.key().position()];
            if (key != null) {
                values.add(KeyValues.of(key));
            }
        }
        return keys(run, table, values);
    }

    private static TableKeys keys(StatementRun run, Table table, List<@Nullable Object> values) {
        List<Object> keys = new ArrayList<>();
        for (Object value : values) {
            Object key = value == null || KeyValues.NULL.equals(value)
                    ? null
                    : KeyValues.compared(table.key().type(), value, run.dialect());
            if (key == null) {
                return new TableKeys(table, null);
            }
            keys.add(key);
        }
        return new TableKeys(table, keys);
    }
}
