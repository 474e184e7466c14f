package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.node.Cancellation;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/** Fences that outlive whoever put them up, for moving tables: statements fail with the reason instead of waiting. */
public final class Fences {
    private Fences() {}

    /**
     * Returns once no process starts a write to the tables, and the transactions that had written to them have ended.
     *
     * @param reads whether reads are refused too
     * @param reason the message with which statements are refused
     */
    public static void raise(Catalog catalog, Collection<TableLayout> tables, boolean reads, String reason)
            throws SQLException {
        Databases databases = Databases.committed(catalog.layout());
        List<String> names = tables.stream().map(TableLayout::name).toList();
        record(databases, names, reads, reason);
        catalog.publish(names);
        for (TableLayout table : tables) {
            databases.awaitWriters(databases.found(table));
        }
    }

    public static void lift(Catalog catalog, Collection<String> tables) throws SQLException {
        erase(Databases.committed(catalog.layout()), tables);
        new Locks(catalog, Databases.committed(catalog.layout()), false, Cancellation.NEVER).publish(tables);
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
