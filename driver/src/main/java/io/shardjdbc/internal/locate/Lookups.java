package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Asks index tables for the shard keys of rows that a statement names by another unique key. */
public final class Lookups {
    private final StatementRun run;
    private final String lock;
    private @Nullable Map<Filter.Indexed, List<@Nullable Object>> found;

    /** {@code lock} keeps the entries, and so the rows, where they are; it may be empty. */
    Lookups(StatementRun run, String lock) {
        this.run = run;
        this.lock = lock;
    }

    public static String indexTable(StatementRun run, UniqueKey key) throws SQLException {
        return run.defaultNode().qualify(run.tokens.syntax().quote(Objects.requireNonNull(key.indexTable())));
    }

    List<@Nullable Object> keys(Filter.Indexed lookup) throws SQLException {
        if (found == null) {
            found = new HashMap<>();
        }
        List<@Nullable Object> keys = found.get(lookup);
        if (keys == null) {
            keys = new ArrayList<>();
            read(lookup, keys);
            awaitRows(lookup.source().table(), keys);
            found.put(lookup, keys);
        }
        return keys;
    }

    private void read(Filter.Indexed lookup, List<@Nullable Object> keys) throws SQLException {
        Node defaultNode = run.defaultNode();
        try (Lease lease = run.session.lease(defaultNode, lock.isEmpty() ? NodeChoice.reading(run) : Access.LOCK)) {
            NodeSender.query(run, lease, query(lookup), false, rows -> {
                while (rows.next()) {
                    keys.add(run.cluster.staging.read(
                            rows, 1, lookup.source().table().key().type()));
                }
                return keys;
            });
        }
    }

    /** The entry's last holder may have moved its row, which stays unseen while that node's branch is only prepared. */
    private void awaitRows(Table table, List<@Nullable Object> keys) throws SQLException {
        if (lock.isEmpty() || keys.isEmpty()) {
            return;
        }
        int shard = keys.size() == 1
                ? new Pruner(run, this, table).equalTo(keys.get(0)).only()
                : -1;
        List<Node> nodes = new ArrayList<>(
                shard < 0 ? table.nodes() : List.of(table.layout().nodeOf(shard)));
        nodes.remove(run.defaultNode());
        run.session.awaitPrepared(nodes);
    }

    /** The user's own operands meet columns of the same types, so they match as they would in the table. */
    public Sql query(Filter.Indexed lookup) throws SQLException {
        Column key = lookup.source().table().key();
        Sql sql = new Sql("SELECT " + run.cluster.staging.fetch(run.quote(key), key.type()))
                .add(" FROM " + indexTable(run, lookup.key()) + " WHERE ");
        for (int i = 0; i < lookup.columns().size(); i++) {
            List<Operand> values = lookup.columns().get(i).values();
            Column column = lookup.key().columns().get(i);
            sql.separate(i, " AND ").add(run.quote(column) + " IN (");
            for (int n = 0; n < values.size(); n++) {
                sql.separate(n, ",");
                if (values.size() > 1 && isOutOfRange(values.get(n), column.type())) {
                    sql.add("NULL");
                } else {
                    sql.add(values.get(n).span(), run);
                }
            }
            sql.add(")");
        }
        return sql.add(lock);
    }

    /** Such a number matches nothing, and in a list it makes H2's index fail. */
    private boolean isOutOfRange(Operand operand, ColumnType type) {
        return type.kind() == ColumnType.Kind.INTEGER
                && KeyValues.of(operand, run) instanceof Long number
                && KeyValues.stored(type, number, run.dialect()) == null;
    }

    public boolean wereForOneRow() {
        return made().stream()
                .flatMap(lookup -> lookup.columns().stream())
                .allMatch(column -> column.values().size() == 1);
    }

    public List<Filter.Indexed> made() {
        return found == null ? List.of() : List.copyOf(found.keySet());
    }
}
