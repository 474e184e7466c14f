package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Adds the indexes and foreign keys that loaded tables still lack. */
record RemainingKeys(BulkConnections bulk, Connection logical, PlainDatabase plain, Inventory inventory) {

    /** Returns the statements that no second run would get through, each with its reason. They do not stop the others. */
    List<String> run(List<String> tables) throws SQLException {
        List<String> rejected = new ArrayList<>();

        for (PlainTable table : inventory.tables()) {
            for (String sql : tables.contains(table.name()) ? missing(table) : List.<String>of()) {
                try {
                    Queries.execute(logical, sql);
                } catch (SQLException e) {
                    boolean violated = String.valueOf(e.getSQLState()).startsWith("23");
                    if (!violated && !SqlState.REFUSED.equals(e.getSQLState())) {
                        throw e;
                    }
                    rejected.add(sql.strip() + "; -- " + e.getMessage());
                }
            }
        }
        return rejected;
    }

    private List<String> missing(PlainTable source) throws SQLException {
        Table table = bulk.table(bulk.layout().of(source.name()));
        PlainDdl definitions = new PlainDdl(plain);
        Map<String, String> indexes = definitions.laterIndexes(source);
        table.shape().indexes().forEach(index -> indexes.remove(table.layout().logicalPartName(index.name())));
        List<String> statements = new ArrayList<>(indexes.values());
        for (ForeignKey key : inventory.foreignKeys()) {
            if (key.child().equals(source.name())
                    && table.foreignKeys().stream()
                            .noneMatch(there -> there.name().equals(key.name()))) {
                statements.add(definitions.addition(key));
            }
        }
        return statements;
    }
}
