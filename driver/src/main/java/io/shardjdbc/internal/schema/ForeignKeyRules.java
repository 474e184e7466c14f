package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.ForeignKey.KeyAction;
import io.shardjdbc.internal.dialect.schema.SchemaError;
import io.shardjdbc.internal.dialect.schema.TableShape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What a plain database demands of the two tables of a foreign key, when it is made and whenever either is altered. */
final class ForeignKeyRules {

    private ForeignKeyRules() {}

    static void requireMatch(ForeignKey key, Table child, Table parent, RunningDdl change) throws SQLException {
        Layout layout = change.layout;
        Dialect dialect = layout.dialect();
        if (key.childColumns().size() != key.parentColumns().size()) {
            throw SchemaError.COLUMN_COUNTS_DIFFER.on(dialect, key.name(), key.child());
        }
        if (uniqueKeys(parent.shape()).noneMatch(key.parentColumns()::equals)
                && change.on(layout.defaultNode(), layout.ddl()::wantsExactParentKey)) {
            throw SchemaError.NO_UNIQUE_PARENT_KEY.on(dialect, key.parent(), key.child(), key.name());
        }
        // A database that may make the key itself has the last word on real keys.
        if (!hasKey(parent.shape(), key.parentColumns(), layout)
                && !(layout.has(Feature.MAY_MAKE_PARENT_KEY) && key.real())) {
            throw SchemaError.NO_PARENT_KEY.on(dialect, key.parent(), key.child(), key.name());
        }
        boolean setsNull = key.onDelete() == KeyAction.SET_NULL || key.onUpdate() == KeyAction.SET_NULL;
        if (key.assignsChild()
                && key.childColumns().stream()
                        .map(child::column)
                        .anyMatch(column -> column != null && column.generatedSql() != null)) {
            throw SchemaError.ACTION_ON_GENERATED.on(dialect, key.name(), key.child());
        }
        for (String name : key.childColumns()) {
            Column column = child.column(name);
            if (layout.has(Feature.SET_NULL_NEEDS_NULLABLE) && setsNull && column != null && !column.nullable()) {
                throw SchemaError.SET_NULL_ON_NOT_NULL.on(dialect, key.name(), key.child(), name);
            }
        }
        int mismatched = mismatchedColumn(key, child, parent, layout);
        if (mismatched >= 0) {
            throw mismatch(SchemaError.TYPES_DIFFER, key, mismatched, true, dialect);
        }
    }

    /** Checks an altered table against its keys, and returns those that go with what the alteration drops. */
    static List<ForeignKey> afterAlteration(RunningDdl change, Alteration alteration, Table before, Table after)
            throws SQLException {
        Layout layout = change.layout;
        Dialect dialect = layout.dialect();
        boolean restsOnIndexes = layout.has(Feature.KEYS_REST_ON_INDEXES);
        List<ForeignKey> gone = new ArrayList<>();
        for (ForeignKey old : before.ties()) {
            if (alteration.droppedKeys.contains(old)) {
                continue;
            }
            ForeignKey key = renamed(old, alteration);
            boolean isChild = key.child().equals(before.name());
            boolean isParent = key.parent().equals(before.name());
            int lost = isChild ? missingColumn(after, key.childColumns()) : -1;
            if (lost >= 0 && !restsOnIndexes) {
                gone.add(old);
            } else if (isChild && restsOnIndexes && lostIndex(before, after, old.childColumns(), key.childColumns())) {
                throw lost >= 0
                        ? SchemaError.DROP_OF_CHILD_COLUMN.on(
                                dialect,
                                key.name(),
                                key.child(),
                                key.name(),
                                key.childColumns().get(lost))
                        : SchemaError.DROP_OF_NEEDED_INDEX.on(dialect, key.name(), key.child(), key.name());
            } else if (isParent
                    && hasKey(before.shape(), old.parentColumns(), layout)
                    && !hasKey(after.shape(), key.parentColumns(), layout)) {
                if (!alteration.cascades) {
                    throw lostParentKey(key, after, dialect);
                }
                gone.add(old);
            } else if (change.checksForeignKeys()) {
                Table child = isChild ? after : change.find(layout.of(key.child()));
                Table parent = isParent ? after : change.find(layout.of(key.parent()));
                int column = child == null || parent == null ? -1 : mismatchedColumn(key, child, parent, layout);
                if (column >= 0 && !key.real()) {
                    throw mismatch(SchemaError.CHANGE_OF_KEY_COLUMN, key, column, isChild, dialect);
                }
            }
        }
        return gone;
    }

    /** The key under the column names that the alteration leaves. */
    static ForeignKey renamed(ForeignKey key, Alteration alteration) {
        String table = alteration.table().name();
        ForeignKey from = key.child().equals(table) ? key.from(table, alteration.renamed(key.childColumns())) : key;
        return key.parent().equals(table) ? from.to(table, alteration.renamed(key.parentColumns())) : from;
    }

    private static boolean lostIndex(Table before, Table after, List<String> oldColumns, List<String> columns) {
        return beginsAnIndex(before.shape(), oldColumns) && !beginsAnIndex(after.shape(), columns);
    }

    private static SQLException lostParentKey(ForeignKey key, Table parent, Dialect dialect) {
        int column = missingColumn(parent, key.parentColumns());
        return column >= 0
                ? SchemaError.DROP_OF_PARENT_COLUMN.on(
                        dialect, key.name(), key.child(), key.parentColumns().get(column))
                : SchemaError.DROP_OF_NEEDED_INDEX.on(
                        dialect, key.name(), key.child(), "on " + parent.name() + " " + key.parentColumns());
    }

    private static SQLException mismatch(
            SchemaError error, ForeignKey key, int column, boolean blamesChild, Dialect dialect) {
        String own = key.childColumns().get(column);
        String referenced = key.parentColumns().get(column);
        return error.on(dialect, key.name(), key.child(), own, referenced, blamesChild ? own : referenced);
    }

    private static int missingColumn(Table table, List<String> columns) {
        for (int i = 0; i < columns.size(); i++) {
            if (table.column(columns.get(i)) == null) {
                return i;
            }
        }
        return -1;
    }

    private static boolean hasKey(TableShape parent, List<String> columns, Layout layout) {
        return layout.has(Feature.KEYS_REST_ON_INDEXES)
                ? beginsAnIndex(parent, columns)
                : uniqueKeys(parent).map(Set::copyOf).anyMatch(Set.copyOf(columns)::equals);
    }

    private static Stream<List<String>> uniqueKeys(TableShape shape) {
        return shape.indexes().stream()
                .filter(index -> index.unique() && index.plain())
                .map(TableShape.Index::columns);
    }

    static boolean beginsAnIndex(TableShape shape, List<String> columns) {
        return shape.indexes().stream()
                .anyMatch(index -> begins(index.columns(), columns) && begins(index.mentioned(), columns));
    }

    private static boolean begins(List<String> all, List<String> first) {
        return all.size() >= first.size() && all.subList(0, first.size()).equals(first);
    }

    private static int mismatchedColumn(ForeignKey key, Table child, Table parent, Layout layout) {
        for (int i = 0; i < key.childColumns().size(); i++) {
            Column own = child.column(key.childColumns().get(i));
            Column referenced = parent.column(key.parentColumns().get(i));
            if (own != null && referenced != null && !layout.ddl().canRefer(own.type(), referenced.type())) {
                return i;
            }
        }
        return -1;
    }
}
