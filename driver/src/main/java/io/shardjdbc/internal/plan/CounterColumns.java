package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.config.TableConfig;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** The columns that are tracked for a table's counters. */
final class CounterColumns {
    private CounterColumns() {}

    /** The shard key tells when a row moves. Without one any column will do, so that rows are followed at all. */
    static Set<Column> columns(Table table) {
        TableConfig config = table.config();
        if (config.counters() == null) {
            return new LinkedHashSet<>();
        }
        List<String> names = new ArrayList<>(config.counters());
        if (config.softDelete() != null) {
            names.add(config.softDelete().column());
        }
        Set<Column> columns = new LinkedHashSet<>();
        names.forEach(name -> columns.add(Objects.requireNonNull(table.configuredColumn(name))));
        if (table.isSharded()) {
            columns.add(table.key());
        } else if (columns.isEmpty()) {
            UniqueKey key = table.primaryKey();
            columns.add((key != null && key.plain() ? key.columns() : table.columns()).get(0));
        }
        return columns;
    }
}
