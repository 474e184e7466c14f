package io.shardjdbc.cache.offload;

import io.shardjdbc.catalog.Column;
import io.shardjdbc.catalog.Table;

/** An offloaded column. */
record Target(Table table, Column column) {}
