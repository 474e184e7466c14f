package io.shardjdbc.internal.transfer.repair;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.tool.Failures;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.verify.MissingParents;
import java.sql.SQLException;
import java.util.List;

/** Lists the values of foreign keys whose parents were lost. Only keys that the driver enforces can have any. */
record Orphans(BulkConnections bulk, TransferListener listener) {
    void list(List<String> tables) throws SQLException {
        for (ForeignKey key : bulk.records().foreignKeys()) {
            if (!key.real() && key.tables().stream().anyMatch(tables::contains)) {
                try {
                    List<String> values = orphans(key);
                    if (!values.isEmpty()) {
                        listener.fault(key.child(), "cannot mend rows that have no parent in " + key.parent(), values);
                    }
                } catch (SQLException e) {
                    listener.fault(
                            key.child(),
                            "could not check the foreign key " + key.name(),
                            List.of(Failures.describe(e)));
                }
            }
        }
    }

    private List<String> orphans(ForeignKey key) throws SQLException {
        Layout layout = bulk.layout();
        return new MissingParents(bulk, key, bulk.table(layout.of(key.child())), bulk.table(layout.of(key.parent())))
                .find();
    }
}
