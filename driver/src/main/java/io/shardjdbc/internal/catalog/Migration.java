package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.transaction.SnapshotDialect;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Brings one node to the stored format. The mark changes first, so that the release that cannot obey the fences stops
 * using the node; it says where it came from until the other steps, which may be repeated, have all been done.
 */
record Migration(RecordStore store) {
    static final String FORMAT = "2";
    static final String EARLIER = "1";

    private static final String UNFINISHED = "from";

    static boolean isDue(Fields mark) {
        return mark.get("format").equals(EARLIER) || !mark.get(UNFINISHED).isEmpty();
    }

    /** Why no table may be written under these records; null if they may. The earlier release would not wait for us. */
    static @Nullable String obstacle(Records records) {
        Fields mark = records.mark();
        return mark == null || !mark.get("format").equals(EARLIER)
                ? null
                : "The cluster is stored in format 1, and this account may not upgrade it. Connect once with the"
                        + " account that owns the tables, as shard maintain does.";
    }

    /** Goes as far as the account may. */
    void run(Fields mark) throws SQLException {
        Databases databases = store.databases();
        try {
            if (mark.get("format").equals(EARLIER)) {
                store.put(RecordKind.NODE, "", mark.with("format", FORMAT).with(UNFINISHED, EARLIER));
            }

            createSums();
            databases.execute(
                    store.node(), "DROP TABLE IF EXISTS " + store.node().qualify("shard_readers"));
            store.put(RecordKind.NODE, "", mark.with("format", FORMAT).withAll(UNFINISHED, List.of()));
        } catch (SQLException e) {
            if (!databases.ddl().isDenied(e)) {
                throw e;
            }
        }
    }

    /** Also for a new node. Whoever may record a commit's decision there may add to its sums. */
    void createSums() throws SQLException {
        Databases databases = store.databases();
        Shard sums = databases.layout().own(store.node(), SnapshotDialect.SUMS);
        try {
            if (!databases.exists(sums)) {
                databases.execute(
                        store.node(),
                        SnapshotDialect.of(databases.layout().dialect()).createSums(sums.qualifiedName()));
            }
        } catch (SQLException e) {
            // Another process may be doing the same.
            if (!databases.exists(sums)) {
                throw e;
            }
        }
        Shard decisions = databases.layout().own(store.node(), "shard_decision");
        if (!databases.exists(decisions)) {
            return;
        }
        new TableGrants(databases).copy(decisions, sums);
        for (TablePart part : databases.definition(decisions, false).parts()) {
            String sql = part.sql("", sums.qualifiedName());
            if (part.kind() == TablePart.PartKind.SETTING && sql.startsWith("GRANT ")) {
                databases.execute(store.node(), sql);
            }
        }
    }
}
