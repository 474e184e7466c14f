package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.spi.Counter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tells which counters a row of a table adds to. Immutable. */
public final class CountedTable {
    static final Counter TOTAL = new Counter("*", "");

    private final Table table;
    private final List<CountedColumn> counted = new ArrayList<>();
    private final List<Column> tracked = new ArrayList<>();
    private final @Nullable CountedColumn marker;
    private final @Nullable Counter deleted;

    CountedTable(Table table, Dialect dialect) throws SQLException {
        this.table = table;
        for (String name : Objects.requireNonNull(table.config().counters())) {
            CountedColumn column = CountedColumn.of(table, track(name), dialect);
            if (column == null) {
                throw Errors.configuration(
                        ("The option counters of table %s takes exact numbers, booleans, dates, UUIDs,"
                                        + " and text under a general, Unicode or binary collation, but %s is %s."
                                        + " Take it off the list.")
                                .formatted(
                                        table,
                                        name,
                                        tracked.get(tracked.size() - 1).type().declaration()));
            }
            counted.add(column);
        }
        TableConfig.SoftDelete softDelete = table.config().softDelete();
        this.marker = softDelete == null ? null : CountedColumn.of(table, track(softDelete.column()), dialect);
        this.deleted = marker == null || softDelete == null ? null : marker.stored(softDelete.deleted());
    }

    /** The columns whose values decide a row's counters; one may be listed twice. */
    public List<Column> tracked() {
        return List.copyOf(tracked);
    }

    /** Whether the rows with this value are counted. With no column it is all rows, which always are. */
    public boolean counts(@Nullable Column column, @Nullable Object value) {
        return asked(column, value) != null;
    }

    Table table() {
        return table;
    }

    List<CountedColumn> columns() {
        return counted;
    }

    /** Null for the total. */
    @Nullable
    CountedColumn columnOf(Counter counter) {
        return Each.find(counted, column -> column.owns(counter));
    }

    /** Null if the database must be asked. */
    @Nullable
    Counter asked(@Nullable Column column, @Nullable Object value) {
        if (column == null) {
            return TOTAL;
        }
        CountedColumn found = Each.find(counted, each -> each.column().equals(column));
        return found == null || value == null ? null : found.asked(value);
    }

    /** The counters of a row, given its tracked values; null if they cannot be told. */
    @Nullable
    List<Counter> countersOf(@Nullable Object[] row) {
        Object mark = tracked.size() > counted.size() ? row[counted.size()] : null;
        if (mark != null) {
            Counter found = marker == null ? null : marker.stored(mark);
            if (found == null || deleted == null) {
                return null;
            } else if (found.slot().equals(deleted.slot())) {
                return found.equals(deleted) ? List.of() : null;
            }
        }
        List<Counter> counters = new ArrayList<>(List.of(TOTAL));
        for (int i = 0; i < counted.size(); i++) {
            Object value = row[i];
            if (value != null) {
                Counter counter = counted.get(i).stored(value);
                if (counter == null) {
                    return null;
                }
                counters.add(counter);
            }
        }
        return counters;
    }

    private Column track(String name) {
        Column column = Objects.requireNonNull(table.configuredColumn(name));
        tracked.add(column);
        return column;
    }
}
