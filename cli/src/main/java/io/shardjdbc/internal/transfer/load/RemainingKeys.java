package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Adds the indexes and foreign keys that loaded tables still lack. */
record RemainingKeys(BulkConnections bulk, Connection logical, Inventory inventory, Progress progress) {

    /** Returns the statements that no second run would get through, each with its reason. They do not stop the others. */
    List<String> run(List<TableRecipe> tables) throws SQLException {
        List<String> rejected = new ArrayList<>();
        for (TableRecipe table : tables) {
            progress.stage("indexes and foreign keys of " + table.name());
            for (String sql : missing(table)) {
                try {
                    Queries.execute(logical, sql);
                } catch (SQLException e) {
                    boolean violated = SqlState.isIn(e, "23");
                    if (!violated && !SqlState.REFUSED.equals(e.getSQLState())) {
                        throw e;
                    }
                    rejected.add(sql.strip() + "; -- " + e.getMessage());
                }
                progress.worked(new ImportWork(inventory).ofLaterKey(table));
            }
        }
        return rejected;
    }

    private List<String> missing(TableRecipe source) throws SQLException {
        if (source.laterIndexes().isEmpty() && inventory.foreignKeysOf(source).isEmpty()) {
            return List.of();
        }
        Table table = bulk.table(bulk.layout().of(source.name()));
        Map<String, String> indexes = new LinkedHashMap<>(source.laterIndexes());
        table.shape().indexes().forEach(index -> indexes.remove(table.layout().logicalPartName(index.name())));
        List<String> statements = new ArrayList<>(indexes.values());
        List<String> present = Each.map(bulk.foreignKeys(table), ForeignKey::name);
        for (ForeignKey key : inventory.foreignKeysOf(source)) {
            if (!present.contains(key.name())) {
                statements.add(addition(key));
            }
        }
        return statements;
    }

    private String addition(ForeignKey key) {
        Dialect dialect = bulk.dialect();
        OtherSchemas others = bulk.layout().otherSchemas();
        String constraint = key.constraint(dialect, dialect::quote, others.quoted(key.parent(), dialect));
        return "ALTER TABLE " + others.quoted(key.child(), dialect) + " ADD " + constraint + " "
                + key.deferral().sql();
    }
}
