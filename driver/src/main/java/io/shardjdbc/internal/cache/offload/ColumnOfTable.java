package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;

/** An offloaded column. */
record ColumnOfTable(Table table, Column column) {}
