package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Sets the {@linkplain Catalog#notes notes} that every process must have seen before anything relies on them. */
public record Notes(Catalog catalog) {
    /** Whether the note has this value, and every process must have seen it. No I/O while the lease holds. */
    public boolean isSet(String key, String value) throws SQLException {
        Map<String, String> notes = catalog.notes();
        return value.equals(notes.get(key)) && !notes.containsKey(untold(key, value));
    }

    /**
     * Sets a note about a table, and returns once every process must have seen it. Until then a second note stands beside
     * it, so that the next caller finishes what this one could not.
     *
     * @param awaitsStatements also waits for those that are on their way, so the caller must hold no rows
     */
    public void set(String table, String key, String value, boolean awaitsStatements) throws SQLException {
        RecordStore store = Databases.committed(catalog.layout()).store();
        if (!value.equals(catalog.refreshed().notes.get(key))) {
            store.put(RecordKind.NOTE, untold(key, value), Fields.NONE);
            store.put(RecordKind.NOTE, key, Fields.NONE.with("value", value));
        }
        catalog.noLocks().rollCall(List.of(table), awaitsStatements, false);
        store.remove(RecordKind.NOTE, untold(key, value));
        catalog.refreshed();
        catalog.changeEnded();
    }

    public void remove(String table, String key) throws SQLException {
        Databases.committed(catalog.layout()).store().remove(RecordKind.NOTE, key);
        catalog.noLocks().rollCall(List.of(table), false, false);
        catalog.changeEnded();
    }

    private static String untold(String key, String value) {
        return "untold." + value + "." + key;
    }
}
