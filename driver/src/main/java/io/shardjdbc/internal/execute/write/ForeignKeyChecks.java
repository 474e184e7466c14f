package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.rules.ShardSet;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Enforces the foreign keys that no single node can. A child's write share-locks its parent; a parent's write, which
 * holds its row, then looks for children with a locking read. Both go through the driver as logical statements, so
 * they are routed, and a cascade has its own consequences.
 */
record ForeignKeyChecks(StatementRun run, Table table) {
    private static final int DEEPEST_CASCADE = 100;
    private static final int MOST_ONE_BY_ONE = 16;

    private boolean areChecked() {
        String setting = run.session.setting("foreign_key_checks");
        return setting == null || !(setting.equals("0") || setting.equalsIgnoreCase("OFF"));
    }

    /** Those in this table itself if {@code own}, else those in others. */
    void lockParents(List<RowChange> changes, boolean own) throws SQLException {
        ForeignKey broken = brokenKey(changes, own);
        if (broken != null) {
            throw run.cluster.dialect.missingParent(names(broken));
        }
    }

    private @Nullable ForeignKey brokenKey(List<RowChange> changes, boolean own) throws SQLException {
        for (ForeignKey key : table.foreignKeys()) {
            if (key.real() || own != key.parent().equals(table.name()) || !areChecked()) {
                continue;
            }
            List<Column> columns = table.columns(key.childColumns());
            List<List<Binding>> wanted = new ArrayList<>();
            Set<List<@Nullable Object>> seen = new HashSet<>();
            for (RowChange change : changes) {
                List<Binding> values = change.after() != null && change.changes(columns)
                        ? RowChange.key(change.after(), columns)
                        : null;
                if (values != null
                        && seen.add(values.stream().map(Binding::value).toList())) {
                    wanted.add(values);
                }
            }
            for (List<List<Binding>> page : ColumnSql.pages(wanted)) {
                if (lockAll(key, page)) {
                    continue;
                }
                if (!DeferredKeys.defers(run, key)) {
                    requireAllRows(key, key.parent());
                    return key;
                }
                DeferredKeys.add(run, key, false, page);
            }
        }
        return null;
    }

    private boolean lockAll(ForeignKey key, List<List<Binding>> page) throws SQLException {
        Table parent = run.cluster.catalog().table(key.parent(), run.session);
        if (parent == null) {
            return false;
        }
        List<Column> columns = parent.columns(key.parentColumns());
        KnownParents known = KnownParents.of(run);
        List<ParentLocks.Wanted> wanted = new ArrayList<>();
        for (List<Binding> values : page) {
            List<Object> sameness = KnownParents.sameness(run, columns, values);
            if (known == null || !known.has(key, sameness)) {
                wanted.add(new ParentLocks.Wanted(values, sameness));
            }
        }
        if (!wanted.isEmpty() && !lockAll(parent, columns, wanted)) {
            return false;
        }
        if (known != null) {
            wanted.forEach(value -> known.add(key, value.sameness()));
        }
        return true;
    }

    private boolean lockAll(Table parent, List<Column> columns, List<ParentLocks.Wanted> values) throws SQLException {
        UniqueKey unique = Each.find(parent.uniqueKeys(), each -> each.plain() && columns.containsAll(each.columns()));
        List<List<Binding>> doubtful = Each.map(
                unique == null ? values : new ParentLocks(run, parent, unique, columns).lock(values),
                ParentLocks.Wanted::values);
        if (unique != null
                && doubtful.size() > 1
                && !run.cluster.dialect.locksWhatItScans()
                && count(parent, columns, doubtful, "") == doubtful.size()) {
            return true;
        }
        // Fewer rows than keys may only mean that the collation calls some of the keys equal.
        return !Each.any(doubtful, one -> count(parent, columns, List.of(one), "") == 0);
    }

    /** Where a lock falls on whatever is scanned, only a single value is sure to be found through its index. */
    private List<List<List<Binding>>> pagesOfChildren(List<List<Binding>> keys) {
        return run.cluster.dialect.locksWhatItScans() && keys.size() <= MOST_ONE_BY_ONE
                ? Each.map(keys, List::of)
                : ColumnSql.pages(keys);
    }

    private long count(Table in, List<Column> columns, List<List<Binding>> keys, String limit) throws SQLException {
        Sql sql = ColumnSql.anyOf(run, new Sql("SELECT 1 FROM " + quote(in.name()) + " WHERE "), columns, keys);
        try (Outcome outcome = run.dispatcher.internal(sql.add(limit + run.cluster.dialect.shareLock()))) {
            Cursor rows = Objects.requireNonNull(outcome.rows());
            long count = 0;
            while (rows.next()) {
                count++;
            }
            return count;
        }
    }

    /** Cascades first: one may remove a child that another key would protect. */
    void followChildren(List<RowChange> changes) throws SQLException {
        List<RowChange> existing = Each.filter(changes, change -> change.before() != null);
        if (existing.isEmpty()) {
            return;
        }
        List<ForeignKey> keys = table.referencedBy().stream()
                .filter(key -> !key.real())
                .sorted(Comparator.comparing(key -> !key.onDelete().changesRows()))
                .toList();
        if (Each.any(keys, key -> Each.any(existing, change -> change.changes(table.columns(key.parentColumns()))))) {
            KnownParents.forget(run, table);
        }
        for (ForeignKey key : areChecked() ? keys : List.<ForeignKey>of()) {
            List<Column> columns = table.columns(key.parentColumns());
            List<List<Binding>> deleted = new ArrayList<>();
            for (RowChange change : existing) {
                List<Binding> old = change.changes(columns) ? RowChange.key(change.before(), columns) : null;
                @Nullable Binding[] after = change.after();
                if (old != null && after == null) {
                    deleted.add(old);
                } else if (old != null && after != null) {
                    act(key, key.onUpdate(), List.of(old), RowChange.values(after, columns));
                }
            }
            for (List<List<Binding>> page : pagesOfChildren(deleted)) {
                act(key, key.onDelete(), page, null);
            }
        }
    }

    private void act(
            ForeignKey key, ForeignKey.KeyAction action, List<List<Binding>> old, @Nullable List<Binding> updated)
            throws SQLException {
        Table child = run.cluster.catalog().table(key.child(), run.session);
        if (child == null) {
            return;
        }
        if (run.dispatcher.depth > DEEPEST_CASCADE) {
            throw Errors.limit("Foreign key " + key.name() + " cascades more than " + DEEPEST_CASCADE
                    + " levels deep. Delete the lowest rows first.");
        }
        run.session.awaitPrepared(child.nodes());
        List<Column> columns = child.columns(key.childColumns());
        if (action.changesRows()) {
            requireAllRows(key, child.name());
            boolean deletes = action == ForeignKey.KeyAction.CASCADE && updated == null;
            boolean silent = !run.has(Feature.CASCADES_AS_STATEMENT);
            if (silent
                    && child.hasTrigger(deletes ? TableShape.Event.DELETE : TableShape.Event.UPDATE)
                    && hasAny(child, columns, old)) {
                throw Errors.refused("The action of " + key.name() + " would fire a trigger of " + child
                        + " across shards, as it does not in one database. Change those rows first.");
            }
            Sql sql = new Sql((deletes ? "DELETE FROM " : "UPDATE ") + quote(child.name()));
            for (int i = 0; !deletes && i < columns.size(); i++) {
                sql.add(i == 0 ? " SET " : ", ").add(run.quote(columns.get(i)) + " = ");
                if (action == ForeignKey.KeyAction.CASCADE) {
                    sql.value(Objects.requireNonNull(updated).get(i));
                } else {
                    sql.add(action == ForeignKey.KeyAction.SET_NULL ? "NULL" : "DEFAULT");
                }
            }
            for (Column column : child.columns()) {
                if (silent && !deletes && column.onUpdateSql() != null && !columns.contains(column)) {
                    sql.add(", " + run.quote(column) + " = " + run.quote(column));
                }
            }
            run.dispatcher
                    .internal(ColumnSql.anyOf(run, sql.add(" WHERE "), columns, old))
                    .close();
        }
        if (action == ForeignKey.KeyAction.NO_ACTION && DeferredKeys.defers(run, key)) {
            DeferredKeys.add(run, key, true, old);
        } else if (action == ForeignKey.KeyAction.SET_DEFAULT
                || (action == ForeignKey.KeyAction.NO_ACTION && run.has(Feature.ACCEPTS_REPLACED_PARENT))) {
            // The default may be the very value that went.
            requireNoOrphans(key, child, old, true);
        } else if (!action.changesRows() && hasAny(child, columns, old)) {
            throw run.cluster.dialect.remainingChild(names(key));
        } else {
            requireNoUnseenChild(key, child, columns, old, action.changesRows());
        }
    }

    /** Fails if one of the key's values has a child and no parent. {@code parentWent} says which side to blame. */
    void requireNoOrphans(ForeignKey key, Table child, List<List<Binding>> values, boolean parentWent)
            throws SQLException {
        List<Column> columns = child.columns(key.childColumns());
        List<List<Binding>> parentless = values;
        if (hasAny(child, columns, values)) {
            if (lockAll(key, values)) {
                return;
            }
            parentless = new ArrayList<>();
            for (List<Binding> value : values) {
                if (!lockAll(key, List.of(value))) {
                    parentless.add(value);
                }
            }
            if (!parentless.isEmpty() && hasAny(child, columns, parentless)) {
                if (parentWent) {
                    throw run.cluster.dialect.remainingChild(names(key));
                }
                requireAllRows(key, key.parent());
                throw run.cluster.dialect.missingParent(names(key));
            }
        }
        if (!parentless.isEmpty()) {
            requireNoUnseenChild(
                    key, child, columns, parentless, parentWent && key.onDelete() == ForeignKey.KeyAction.SET_DEFAULT);
        }
    }

    private boolean hasAny(Table in, List<Column> columns, List<List<Binding>> keys) throws SQLException {
        return count(in, columns, keys, run.cluster.dialect.limit(1)) > 0;
    }

    private void requireAllRows(ForeignKey key, String name) throws SQLException {
        Table side = run.cluster.catalog().table(name, run.session);
        if (side != null) {
            new RowSecurity(run, side).requireAllRows("check the foreign key " + key.name());
        }
    }

    /** A snapshot hides the children committed since, so look from outside it. Ours that we changed are locked. */
    private void requireNoUnseenChild(
            ForeignKey key, Table child, List<Column> columns, List<List<Binding>> old, boolean acted)
            throws SQLException {
        requireAllRows(key, child.name());
        if (!run.has(Feature.LOCKS_WITHIN_SNAPSHOT)
                || run.session.getTransactionIsolation() <= Connection.TRANSACTION_READ_COMMITTED) {
            return;
        }
        int[] shards =
                child.isSharded() ? run.cluster.catalog().existing(child, ShardSet.all(), run.session) : new int[] {0};
        for (int index : shards) {
            Shard shard = child.shard(index);
            Sql sql = ColumnSql.anyOf(run, new Sql("SELECT 1 FROM " + shard.qualifiedName() + " WHERE "), columns, old)
                    .add(run.cluster.dialect.lockUnlessLocked());
            if (run.session.withHelper(shard.node(), helper -> NodeSender.finds(run, helper, sql))) {
                throw acted && run.writes().failsOnUnseenRows()
                        ? QueryDialect.concurrentUpdate()
                        : run.cluster.dialect.remainingChild(names(key));
            }
        }
    }

    /** Moving a row deletes it from its shard, which the database's own foreign keys would take for a real delete. */
    void requireFreeToMove(List<RowChange> moves) throws SQLException {
        for (ForeignKey key : table.referencedBy()) {
            Table child = key.real() && areChecked() ? run.cluster.catalog().table(key.child(), run.session) : null;
            List<Column> columns = table.columns(key.parentColumns());
            List<List<Binding>> old = new ArrayList<>();
            moves.stream()
                    .map(move -> RowChange.key(move.before(), columns))
                    .filter(Objects::nonNull)
                    .forEach(old::add);
            if (child == null || old.isEmpty()) {
                continue;
            }
            run.session.awaitPrepared(child.nodes());
            for (List<List<Binding>> page : pagesOfChildren(old)) {
                if (hasAny(child, child.columns(key.childColumns()), page)) {
                    throw key.onUpdate().changesRows()
                            ? Errors.refused(
                                    ("Cannot move a row of %s to another shard while rows of %s refer to it by %s."
                                                    + " Insert the new row, update those, then delete the old one.")
                                            .formatted(table, child, key.name()))
                            : run.cluster.dialect.remainingChild(names(key));
                }
            }
            requireAllRows(key, child.name());
        }
    }

    private QueryDialect.Reference names(ForeignKey key) {
        return new QueryDialect.Reference(
                key.name(), key.child(), list(key.childColumns()), key.parent(), list(key.parentColumns()));
    }

    private String list(List<String> columns) {
        return Each.join(columns, ", ", this::quote);
    }

    private String quote(String name) {
        return run.tokens.syntax().quote(name);
    }
}
