package io.shardjdbc.internal.cache.offload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableOptions;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.spi.ValueKey;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Swaps the offloaded values of rows that travel beneath the engine, a page to each round trip, and passes the rows on.
 * Their values are in the staging dialect's form. For one thread.
 */
public final class OffloadedPages {
    private static final int PAGE_ROWS = 1000;
    private static final long PAGE_BYTES = 8 << 20;

    private final Offload offload;
    private final DurableValues durable;
    private final Table table;
    private final boolean stores;
    private final SqlConsumer<@Nullable Object[]> next;
    private final List<OffloadedColumn> columns = new ArrayList<>();
    private final ValueLoader loader;
    private final Map<ValueKey, byte[]> unsent = new HashMap<>();
    private final List<@Nullable Object[]> page = new ArrayList<>();
    private long bytes;

    private OffloadedPages(
            Offload offload, Table table, List<Column> ofRows, boolean stores, SqlConsumer<@Nullable Object[]> next) {
        this.offload = offload;
        this.durable = offload.durable();
        this.table = table;
        this.stores = stores;
        this.next = next;
        List<String> names = Each.map(ofRows, Column::name);
        Offload.columns(table).stream()
                .filter(column -> names.contains(column.name()))
                .forEach(column -> columns.add(new OffloadedColumn(names.indexOf(column.name()), table, column)));
        this.loader = new ValueLoader(durable, offload.dialect, null, columns, true);
    }

    /** Puts values in place of references. The rows' snapshot must stay open, which keeps collectors away. */
    public static OffloadedPages loading(
            Offload offload, Table table, List<Column> ofRows, SqlConsumer<@Nullable Object[]> next) {
        return new OffloadedPages(offload, table, ofRows, false, next);
    }

    /** Puts references in place of values. The table must be fenced until the rows are in, which keeps collectors away. */
    public static OffloadedPages storing(
            Offload offload, Table table, List<Column> ofRows, SqlConsumer<@Nullable Object[]> next)
            throws SQLException {
        new TableOptions(table).check();
        for (Column column : Offload.columns(table)) {
            Direction.OUT.set(offload.catalog, table, column);
        }
        return new OffloadedPages(offload, table, ofRows, true, next);
    }

    public void add(@Nullable Object[] row) throws SQLException {
        for (Object value : row) {
            bytes += value instanceof String text ? text.length() : value instanceof byte[] data ? data.length : 0;
        }
        if (stores) {
            columns.forEach(at -> replaceValue(row, at));
        } else {
            loader.add(row);
        }
        page.add(row);
        if (page.size() >= PAGE_ROWS || bytes >= PAGE_BYTES || loader.isFull()) {
            flush();
        }
    }

    private void replaceValue(@Nullable Object[] row, OffloadedColumn at) {
        ColumnType type = at.column().type();
        Object value = row[at.index()];
        byte[] content = value == null
                ? null
                : type.kind() == ColumnType.Kind.BINARY
                        ? offload.dialect.content(type, value)
                        : value.toString().getBytes(UTF_8);
        if (content != null && content.length > 0) {
            String id = durable.references.newId(content.length);
            unsent.put(durable.key(table.name(), id), content);
            row[at.index()] = offload.dialect.toTransit(type, durable.references.to(id, type));
        }
    }

    /** Passes on the rows that it still has. */
    public void flush() throws SQLException {
        loader.load();
        try {
            if (!unsent.isEmpty()) {
                durable.put(unsent);
            }
        } catch (IOException e) {
            throw StoreFailure.of("Cannot store offloaded values in Redis", e);
        }
        unsent.clear();
        for (@Nullable Object[] row : page) {
            next.accept(row);
        }
        page.clear();
        bytes = 0;
    }
}
