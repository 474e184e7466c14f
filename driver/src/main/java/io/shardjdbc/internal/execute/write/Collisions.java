package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.LatestRows;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks the index table of a computed key which stored rows new ones collide with. It takes no lock, since MySQL would
 * lock all that it scans: the caller locks the rows, and one that comes meanwhile makes the upsert start again.
 */
record Collisions(StatementRun run, Table table, UniqueKey key, UniqueKey.Computed computed) {
    /** Images of the stored rows that have their primary and shard keys. */
    List<@Nullable Binding[]> with(List<NewRow> rows) throws SQLException {
        List<@Nullable Binding[]> found = new ArrayList<>();
        LatestRows latest = new LatestRows(run);
        for (List<NewRow> page : ColumnSql.pages(rows)) {
            Sql query = query(page);
            latest.on(part().node(), lease -> read(lease, query, found));
            if (latest.lackOwnWrites()) {
                try (Lease lease = run.session.lease(part().node(), Access.PRIMARY)) {
                    read(lease, query, found);
                }
            }
        }
        if (!found.isEmpty()) {
            // An entry may commit before its row.
            latest.awaitCommits(table.nodes());
        }
        return found;
    }

    private Shard part() {
        return key.index().parts().get(0);
    }

    private List<Column> fetched() {
        List<Column> columns = new ArrayList<>(computed.rowKey());
        columns.remove(table.key());
        columns.add(table.key());
        return columns;
    }

    private Sql query(List<NewRow> rows) throws SQLException {
        String entries = part().qualifiedName();
        String terms = String.join(", ", computed.formula().terms());
        String where = " WHERE (" + computed.formula().condition() + ")";
        // The empty first branch gives the values their columns' names and collations.
        Sql sql = new Sql("SELECT " + ColumnSql.fetchList(run, fetched()) + " FROM " + entries + where)
                .add(" AND (" + terms + ") IN (SELECT " + terms + " FROM (SELECT ")
                .add(Each.join(computed.inputs(), ", ", run::quote) + " FROM " + entries + " WHERE 1 = 0");
        for (NewRow row : rows) {
            sql.add(" UNION ALL SELECT ");
            List<Binding> values = RowChange.values(row.image, computed.inputs());
            for (int i = 0; i < values.size(); i++) {
                QueryDialect.Cast cast = castTo(computed.inputs().get(i).type());
                sql.separate(i, ", ").add(cast.before()).value(values.get(i)).add(cast.after());
            }
        }
        return sql.add(") shard_new" + where + ")");
    }

    private QueryDialect.Cast castTo(ColumnType type) {
        return run.has(Feature.LITERALS_YIELD_COLLATION)
                ? run.cluster.dialect.castTo(type)
                : new QueryDialect.Cast("CAST(", " AS " + type.sql() + ")");
    }

    private boolean read(Lease lease, Sql query, List<@Nullable Binding[]> found) throws SQLException {
        List<Column> columns = fetched();
        return NodeSender.query(run, lease, query, false, rows -> {
            while (rows.next()) {
                @Nullable Binding[] image = new Binding[table.columns().size()];
                for (int i = 0; i < columns.size(); i++) {
                    ColumnType type = columns.get(i).type();
                    image[columns.get(i).position()] = run.inTransit(type, run.cluster.staging.read(rows, i + 1, type));
                }
                found.add(image);
            }
            return true;
        });
    }
}
