package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/** Fences that outlive whoever put them up, for moving tables: statements fail with the reason instead of waiting. */
public final class Fences {
    private Fences() {}

    /**
     * Returns once no process starts a statement on the tables, and the transactions that had written to them have ended.
     *
     * @param locked keeps to the connection that holds the caller's locks, so that one who has lost them changes nothing
     * @param reason the message with which statements are refused
     */
    public static void raise(Catalog catalog, Databases locked, Collection<TableLayout> tables, String reason)
            throws SQLException {
        List<String> names = tables.stream().map(TableLayout::name).toList();
        record(locked, names, true, reason);
        catalog.publish(names);
        Databases committed = Databases.committed(catalog.layout());
        for (TableLayout table : tables) {
            committed.awaitWriters(committed.found(table));
        }
    }

    public static void lift(Catalog catalog, Databases locked, Collection<String> tables) throws SQLException {
        erase(locked, tables);
        catalog.tell(tables);
    }

    /** Only writes the records; the caller sees to it that every process reads them. */
    public static void record(Databases databases, Collection<String> tables, boolean reads, String reason)
            throws SQLException {
        Fields fence = Fields.NONE.with("reads", reads).with("reason", reason);
        for (String table : tables) {
            databases.store().put(RecordKind.FENCE, table, fence);
        }
    }

    public static void erase(Databases databases, Collection<String> tables) throws SQLException {
        for (String table : tables) {
            databases.store().remove(RecordKind.FENCE, table);
        }
    }
}
