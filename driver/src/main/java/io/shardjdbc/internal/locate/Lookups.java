package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.execute.LatestRows;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.SqlFunction;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Asks index tables for the shard keys of rows that a statement names by another unique key. An entry and its row are
 * read at different moments, and commit at different moments, so whoever asks must say how far to {@link Trust} it.
 */
public final class Lookups {
    /** What makes it right to go by an entry. */
    public enum Trust {
        /** Nothing: the caller believes only a row that it finds, and otherwise asks again in another way. */
        HINT,
        /** It is the latest, for a statement that would pass over a row that is being moved anyway. */
        LATEST,
        /** It is locked, which keeps its row where it is. */
        LOCKED
    }

    private final StatementRun run;
    private final Trust trust;
    private @Nullable Map<Filter.Indexed, List<@Nullable Object>> found;

    Lookups(StatementRun run, Trust trust) {
        this.run = run;
        this.trust = trust;
    }

    public static String indexTable(StatementRun run, UniqueKey key) throws SQLException {
        return run.defaultNode().qualify(run.tokens.syntax().quote(Objects.requireNonNull(key.indexTable())));
    }

    /** The table's name, with whatever keeps a lock on some entries off the others. */
    public static String indexTableToLock(StatementRun run, UniqueKey key) throws SQLException {
        return indexTable(run, key)
                + run.cluster.dialect.throughEntryKey(
                        key.primary(), run.tokens.syntax().quote(key.name()));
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
        SqlFunction<Lease, Object> reader = lease -> NodeSender.query(run, lease, query(lookup), false, rows -> {
            while (rows.next()) {
                keys.add(run.cluster.staging.read(
                        rows, 1, lookup.source().table().key().type()));
            }
            return keys;
        });
        LatestRows latest = new LatestRows(run);
        if (trust != Trust.LOCKED && locksRows() && latest.needHelper()) {
            latest.on(defaultNode, reader);
            if (trust == Trust.HINT || !latest.lackOwnWrites()) {
                return;
            }
        }
        try (Lease lease =
                run.session.lease(defaultNode, trust == Trust.LOCKED ? Access.LOCK : NodeChoice.reading(run))) {
            reader.apply(lease);
        }
    }

    private boolean locksRows() {
        return !(run.plan() instanceof Plan.Read read) || read.locking() != Plan.Locking.NONE;
    }

    /** It must stop whoever moves the row, and be no more patient than the statement's own. */
    private String lock() {
        if (!(run.plan() instanceof Plan.Read read)) {
            return run.cluster.dialect.updateLock();
        }
        Tokens tokens = run.tokens;
        String lock = read.locking() == Plan.Locking.SHARED
                ? run.cluster.dialect.lockAgainstChange()
                : run.cluster.dialect.updateLock();
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.is(at, "WAIT") && tokens.is(at + 1, TokenKind.NUMBER)) {
                return lock + " WAIT " + tokens.text(at + 1);
            }
        }
        return tokens.contains("NOWAIT") ? lock + " NOWAIT" : lock;
    }

    /** The entry's last holder may have moved its row, which stays unseen while that node's branch is only prepared. */
    private void awaitRows(Table table, List<@Nullable Object> keys) throws SQLException {
        if (trust != Trust.LOCKED || keys.isEmpty()) {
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
                .add(" FROM "
                        + (trust == Trust.LOCKED ? indexTableToLock(run, lookup.key()) : indexTable(run, lookup.key()))
                        + " WHERE ");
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
        return trust == Trust.LOCKED ? sql.add(lock()) : sql;
    }

    /** Such a number matches nothing, and in a list it makes H2's index fail. */
    private boolean isOutOfRange(Operand operand, ColumnType type) {
        return type.kind() == ColumnType.Kind.INTEGER
                && KeyValues.of(operand, run) instanceof Long number
                && KeyValues.stored(type, number, run.dialect()) == null;
    }

    /** Whether a look-up has found no entry. */
    public boolean missed() {
        return found != null && found.values().stream().anyMatch(List::isEmpty);
    }

    public List<Filter.Indexed> made() {
        return found == null ? List.of() : List.copyOf(found.keySet());
    }
}
