package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;

/** A position in a row, counted from 0, whose values come unchanged from an offloaded column. */
public record OffloadedColumn(int index, Table table, Column column) {
    /** In a row that has all of the table's columns. */
    public static OffloadedColumn inTable(Table table, Column column) {
        return new OffloadedColumn(column.position(), table, column);
    }
}
