package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a reshard that is under way asks of every process.
 *
 * @param id tells its working tables from those of any other
 * @param nodes those that the new layouts use
 * @param layouts the {@link LayoutRecord} that each moving table is to have, by the table's name
 * @param indexTables those that it makes, which have no records until the switch
 */
public record ReshardNote(String id, List<String> nodes, Map<String, Fields> layouts, List<String> indexTables) {
    private static final String NAME = "move";

    public static @Nullable ReshardNote in(Records records) {
        Fields note = records.get(RecordKind.NOTE, NAME);
        return note == null
                ? null
                : new ReshardNote(note.get("id"), note.all("node"), note.nested("table"), note.all("index"));
    }

    public static boolean moves(Records records, String table) {
        ReshardNote note = in(records);
        return note != null && note.layouts.containsKey(table);
    }

    /** Whether it moves the table, or one that the view reads. */
    static boolean concerns(Records records, Layout layout, String name) {
        return in(records) != null
                && Each.any(
                        View.withAllBelow(name, records, layout),
                        each -> moves(records, layout.of(each).name()));
    }

    /** Refuses a change that the copies of the tables would miss. */
    public static void requireAtRest(List<TableLayout> tables, Records records) throws SQLException {
        TableLayout moving = Each.find(tables, table -> moves(records, table.name()));
        if (moving != null) {
            throw Errors.refused("Cannot change " + moving.name() + " while `shard reshard` moves it. Let that finish,"
                    + " or give it up by running it with --to naming the old configuration.");
        }
    }

    /** Whether its tables have their new layouts, so that only tidying is left. */
    public boolean isSwitched(Records records) {
        return Each.any(
                tables(), table -> LayoutRecord.lastSwitch(records, table).equals(id));
    }

    public List<String> tables() {
        return List.copyOf(layouts.keySet());
    }

    public void save(RecordStore store) throws SQLException {
        store.put(
                RecordKind.NOTE,
                NAME,
                Fields.NONE
                        .with("id", id)
                        .withAll("node", nodes)
                        .withNested("table", layouts)
                        .withAll("index", indexTables));
    }

    public void remove(RecordStore store) throws SQLException {
        store.remove(RecordKind.NOTE, NAME);
    }
}
