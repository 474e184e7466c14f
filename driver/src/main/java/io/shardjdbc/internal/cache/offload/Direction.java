package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Notes;
import io.shardjdbc.internal.catalog.Table;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Where a column's new values go. It is noted in the catalog, because a process whose configuration lacks the option
 * must learn that the column has references, and because all processes must stop writing them before the last one can
 * be taken back.
 */
enum Direction {
    /** No reference was ever written. With the option, the first write changes this. */
    UNUSED,
    OUT,
    /** To the database, while some references remain. */
    RETURNING,
    /** To the database, and no reference remains. */
    BACK;

    private static final String PREFIX = "offload.";

    static Direction of(Catalog catalog, Table table, Column column) throws SQLException {
        Map<String, String> notes = catalog.notes();
        String note = notes.isEmpty() ? null : notes.get(key(catalog, table.name(), column.name()));
        return note == null ? UNUSED : valueOf(note.toUpperCase(Locale.ROOT));
    }

    /** Returns once every process must know. */
    void set(Catalog catalog, Table table, Column column) throws SQLException {
        String key = key(catalog, table.name(), column.name());
        String value = name().toLowerCase(Locale.ROOT);
        if (!new Notes(catalog).isSet(key, value)) {
            // OUT is set by a write, for whose rows other statements may be waiting.
            new Notes(catalog).set(table.name(), key, value, this != OUT);
        }
    }

    /** The names of the table's columns that have a direction. */
    static List<String> noted(Catalog catalog, String table) throws SQLException {
        String start = key(catalog, table, "");
        return catalog.notes().keySet().stream()
                .filter(key -> key.startsWith(start))
                .map(key -> key.substring(start.length()))
                .toList();
    }

    static void forget(Catalog catalog, String table, String column) throws SQLException {
        new Notes(catalog).remove(table, key(catalog, table, column));
    }

    boolean leavesReferences() {
        return this == OUT || this == RETURNING;
    }

    private static String key(Catalog catalog, String table, String column) {
        return PREFIX + catalog.layout().key(table) + "." + column;
    }
}
