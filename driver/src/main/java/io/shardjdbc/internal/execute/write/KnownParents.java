package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.commit.CommitObserver;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.KeyValues;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.TrackedColumns;
import io.shardjdbc.internal.rows.Binding;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows that a transaction has inserted or share-locked, and so need not look for again when a new row refers to one. */
final class KnownParents implements CommitObserver {
    private static final int MOST = 10_000;

    private record Parent(String table, List<String> columns, List<Object> values) {}

    private final Set<Parent> known = new HashSet<>();

    /** Null in autocommit, and where the transaction's own DDL, or a procedure that ends it, may take rows away unseen. */
    static @Nullable KnownParents of(StatementRun run) {
        return run.session.inTransaction()
                        && !run.session.isPinned()
                        && !run.cluster.catalog().hasUncommittedChanges(run.session)
                ? run.session.observer(KnownParents.class, KnownParents::new)
                : null;
    }

    /** Each value as the column would store it, or null where only the database can say. */
    static List<@Nullable Object> stored(StatementRun run, List<Column> columns, List<Binding> values) {
        List<@Nullable Object> stored = new ArrayList<>(columns.size());
        for (Column column : columns) {
            Object value = KeyValues.of(values.get(stored.size()));
            stored.add(value == null ? null : KeyValues.stored(column.type(), value, run.dialect()));
        }
        return stored;
    }

    /** Equal for two lists only if the columns would hold the same for them. */
    static List<Object> sameness(StatementRun run, List<Column> columns, List<Binding> values) {
        return Each.map(
                stored(run, columns, values),
                value -> value instanceof byte[] bytes
                        ? ByteBuffer.wrap(bytes)
                        : Objects.requireNonNullElseGet(value, Object::new));
    }

    /** Notes new rows whose values the driver knows. A trigger might skip one, and a node's own counter number it. */
    static void inserted(StatementRun run, Insertion plan, List<NewRow> rows) {
        Table table = plan.target().table();
        Identity identity = TrackedColumns.drawsIds(table) ? null : table.identity();
        boolean sure = run.inTransaction && plan.conflicts() == Insertion.OnConflict.FAIL && !table.hasTriggers();
        for (ForeignKey key : sure ? table.referencedBy() : List.<ForeignKey>of()) {
            KnownParents parents = key.real() ? null : of(run);
            List<Column> columns = table.columns(key.parentColumns());
            if (parents == null || (identity != null && columns.contains(identity.column()))) {
                continue;
            }
            for (NewRow row : rows) {
                if (!Each.any(columns, column -> row.image[column.position()] == null)) {
                    parents.add(key, sameness(run, columns, RowChange.values(row.image, columns)));
                }
            }
        }
    }

    /** Call it when rows of the table go, or change what they are referred to by. */
    static void forget(StatementRun run, Table table) {
        KnownParents parents = run.session.observer(KnownParents.class);
        if (parents != null) {
            parents.known.removeIf(parent -> parent.table().equals(table.name()));
        }
    }

    void add(ForeignKey key, List<Object> sameness) {
        if (known.size() == MOST) {
            known.clear();
        }
        known.add(new Parent(key.parent(), key.parentColumns(), sameness));
    }

    boolean has(ForeignKey key, List<Object> sameness) {
        return known.contains(new Parent(key.parent(), key.parentColumns(), sameness));
    }

    @Override
    public void partlyUndone() {
        known.clear();
    }
}
