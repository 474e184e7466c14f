package io.shardjdbc.internal.transfer.repair;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.tool.Failures;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists the values of foreign keys whose parents were lost. Only keys that the driver enforces can have any. */
record Orphans(BulkConnections bulk, Connection logical, TransferListener listener) {
    private static final int MOST_NAMED = 20;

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
        List<String> own =
                Each.map(key.childColumns(), column -> "c." + bulk.dialect().quote(column));
        List<String> matches = new ArrayList<>();
        for (int i = 0; i < own.size(); i++) {
            matches.add("p." + bulk.dialect().quote(key.parentColumns().get(i)) + " = " + own.get(i));
        }
        String sql =
                "/* shard: with-deleted */ /* shard: primary */ SELECT DISTINCT %s FROM %s c WHERE %s AND NOT EXISTS (SELECT 1 FROM %s p WHERE %s) ORDER BY %1$s LIMIT %d"
                        .formatted(
                                String.join(", ", own),
                                quoted(key.child()),
                                Each.join(own, " AND ", column -> column + " IS NOT NULL"),
                                quoted(key.parent()),
                                String.join(" AND ", matches),
                                MOST_NAMED);
        RowFormat format = new RowFormat(
                bulk.dialect(), bulk.table(bulk.layout().of(key.child())).columns(key.childColumns()));
        return Queries.list(logical, sql, result -> {
            @Nullable Object[] row = new Object[own.size()];
            for (int i = 0; i < row.length; i++) {
                row[i] = result.getObject(i + 1);
            }
            return format.describe(row, format.columns());
        });
    }

    private String quoted(String table) {
        return bulk.layout().of(table).unlisted().quotedName();
    }
}
