package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Counters;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Removes what a table leaves behind, whether all of it is there or only some. */
record Removal(RunningDdl change) {

    /** The physical tables that exist, templates included. */
    static List<Shard> remains(TableLayout table, Databases databases) throws SQLException {
        List<Shard> remains = Each.filter(
                table.permanent(),
                shard -> (shard.index() == Shard.NO_ROWS || table.isLocal()) && databases.exists(shard));
        remains.addAll(table.isLocal() ? List.of() : databases.found(table));
        return remains;
    }

    /** Drops the debris of a CREATE or DROP that did not finish. */
    void discard(TableLayout table) throws SQLException {
        for (Shard shard : remains(table, change.databases)) {
            change.databases.drop(shard);
        }
        forget(table, null);
    }

    /** Drops the table's index tables, sequence and records. Keys that refer to it stay. */
    void forget(TableLayout table, @Nullable Table last) throws SQLException {
        Records records = change.records();
        new IndexTables(change.databases).drop(records.indexTables(table.name()));
        for (ForeignKey key : records.foreignKeysOf(table.name())) {
            change.databases.store().remove(key);
        }
        if (records.hasTable(table.name())) {
            new Numbering(change).dropped(table, last);
            change.databases.store().remove(RecordKind.FENCE, table.name());
            change.databases.store().remove(RecordKind.TABLE, table.name());
        } else if (records.get(RecordKind.COUNTER, table.name()) != null) {
            new Counters(change.layout).remove(change.databases, table.name());
        }
    }
}
