package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.KeyShards;
import io.shardjdbc.internal.locate.KeyValues;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs an UPDATE or DELETE as written although it touches tracked columns, by locking its rows and reading those
 * columns first. This is the path of an ORM's update, which assigns every column and seldom changes a key.
 */
public final class TrackedWrite {
    /** A row came to match between the locking read and the write. */
    private static final class Overtaken extends SQLException {
        private static final long serialVersionUID = 1;
    }

    private final StatementRun run;
    private final Table table;
    private final Modification.Watch watch;
    private final Map<Column, Binding> assigned = new HashMap<>();

    public TrackedWrite(StatementRun run, Source target, Modification.Watch watch) {
        this.run = run;
        this.table = target.table();
        this.watch = watch;
    }

    /** Null, with nothing changed, if a row must move or a value is one that only the database can judge. */
    @Nullable
    Outcome run(List<Placement> places, SqlSupplier<Outcome> write) throws SQLException {
        for (Map.Entry<Column, Operand> entry : Objects.requireNonNullElse(watch.assigned(), Map.<Column, Operand>of())
                .entrySet()) {
            Binding value = NewRows.known(run, entry.getValue(), entry.getKey());
            if (value == null
                    || (value.value() != null && key(entry.getKey(), value) == null && isReferenced(entry.getKey()))) {
                return null;
            }
            assigned.put(entry.getKey(), value);
        }
        try (FetchedRows rows =
                new FetchedRows(watch.columns().stream().map(Column::type).toList())) {
            for (Placement place : places) {
                long before = rows.rows.size();
                lock(place, rows);
                if (rows.rows.size() > before && !stays(place)) {
                    return null;
                }
            }
            // A lock on a unique value's row leaves no room for another, and MySQL locks the gaps too.
            boolean alone = watch.oneRow() && rows.rows.size() > 0;
            return alone ? write(rows, write) : run.session.attempt(() -> write(rows, write));
        } catch (Overtaken e) {
            return null;
        }
    }

    private boolean isReferenced(Column column) {
        return table.referencedBy().stream()
                .anyMatch(
                        key -> !key.real() && table.columns(key.parentColumns()).contains(column));
    }

    private @Nullable Object key(Column column, Binding binding) {
        Object value = KeyValues.of(binding);
        return value == null || KeyValues.NULL.equals(value)
                ? value
                : KeyValues.compared(column.type(), value, run.dialect());
    }

    public Sql query(Placement place) throws SQLException {
        return new Sql("SELECT " + ColumnSql.fetchList(run, watch.columns()))
                .add(watch.from(), run, place)
                .add(run.cluster.dialect.updateLock());
    }

    private void lock(Placement place, FetchedRows rows) throws SQLException {
        try (Lease lease = run.session.lease(place.node, Access.LOCK)) {
            NodeSender.query(
                    run,
                    lease,
                    query(place),
                    !watch.oneRow(),
                    result -> rows.read(run, result, place.shard, Long.MAX_VALUE));
        }
    }

    private boolean stays(Placement place) throws SQLException {
        Binding key = table.isSharded() ? assigned.get(table.key()) : null;
        return key == null || KeyShards.of(run, table, List.of(key))[0] == place.shard;
    }

    private Outcome write(FetchedRows rows, SqlSupplier<Outcome> write) throws SQLException {
        RowChange.Pages changes = consumer -> FetchedRows.inPages(
                rows.rows,
                page -> consumer.accept(page.stream().map(this::change).toList()));
        KeyEnforcer enforcer = new KeyEnforcer(run, table);
        enforcer.before(changes);
        Outcome outcome = write.get();
        long count = outcome.updateCount();
        try (Cursor returned = outcome.rows()) {
            if (returned != null) {
                StoredRows stored = StoredRows.copyOf(returned);
                count = stored.size();
                outcome.withRows(stored.cursor());
            }
        }
        if (count > rows.rows.size()) {
            throw new Overtaken();
        }
        if (count < rows.rows.size()
                && run.has(Feature.SKIPS_ROWS_SILENTLY)
                && (table.hasTriggers() || table.hasRowSecurity())) {
            changes.forEach(page -> {
                if (page.stream().anyMatch(change -> change.changes(watch.columns()))) {
                    throw Triggers.skippedRow(table);
                }
            });
        }
        enforcer.after(changes);
        return outcome;
    }

    private RowChange change(@Nullable Object[] row) {
        @Nullable Binding[] before = new Binding[table.columns().size()];
        @Nullable Binding[] after = new Binding[before.length];
        for (int i = 0; i < watch.columns().size(); i++) {
            Column column = watch.columns().get(i);
            Binding old = run.inTransit(column.type(), row[i]);
            Binding value = assigned.get(column);
            Object oldKey = value == null ? null : key(column, old);
            before[column.position()] = old;
            after[column.position()] =
                    value == null || (oldKey != null && Objects.deepEquals(oldKey, key(column, value))) ? old : value;
        }
        return new RowChange(before, watch.assigned() == null ? null : after);
    }
}
