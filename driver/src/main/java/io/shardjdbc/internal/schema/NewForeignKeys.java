package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.ForeignKeys;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.Deferral;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.ForeignKey.KeyAction;
import io.shardjdbc.internal.dialect.schema.SchemaError;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import io.shardjdbc.internal.sql.ddl.ForeignKeyClause;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Checks declared foreign keys as a plain database would, and puts them in force. */
final class NewForeignKeys {

    /** A key that has been checked, under its final name. */
    record Declared(ForeignKey key, ForeignKeyClause clause) {}

    private final RunningDdl change;
    private final Layout layout;
    private final ForeignKeys keys;

    NewForeignKeys(RunningDdl change) {
        this.change = change;
        this.layout = change.layout;
        this.keys = new ForeignKeys(change.databases);
    }

    /** @param kept the keys that the child has beside these */
    List<Declared> declare(List<ForeignKeyClause> clauses, Table child, List<ForeignKey> kept) throws SQLException {
        List<ForeignKey> taken = new ArrayList<>(kept);
        if (!clauses.isEmpty() && layout.ddl().sharesNames(PartKind.FOREIGN_KEY)) {
            change.records().foreignKeys().stream()
                    .filter(key -> !key.child().equals(child.name()))
                    .forEach(taken::add);
        }
        List<Declared> declared = new ArrayList<>();
        for (ForeignKeyClause clause : clauses) {
            String name = clause.name();
            if (name != null && isTaken(name, taken)) {
                if (clause.ifNotExists()) {
                    continue;
                }
                throw SchemaError.CONSTRAINT_EXISTS.on(layout.dialect(), name, child.name());
            }
            for (int attempt = 1; name == null || isTaken(name, taken); attempt++) {
                name = layout.ddl().foreignKeyName(child.layout().bareName(), clause.columns(), attempt);
            }
            declared.add(new Declared(resolve(clause, name, child), clause));
            taken.add(declared.get(declared.size() - 1).key());
        }
        return declared;
    }

    private boolean isTaken(String name, List<ForeignKey> taken) {
        return taken.stream().anyMatch(key -> layout.syntax().sameColumn(key.name(), name));
    }

    private ForeignKey resolve(ForeignKeyClause clause, String name, Table child) throws SQLException {
        TableLayout placed = layout.of(clause.parent().name());
        Table parent = layout.syntax().sameTable(placed.name(), child.name()) ? child : change.find(placed);
        KeyAction byDefault = layout.ddl().defaultAction();
        ForeignKey key = new ForeignKey(
                name,
                child.name(),
                names(child, clause.columns(), SchemaError.NO_CHILD_COLUMN, child, name),
                placed.name(),
                clause.parentColumns(),
                Objects.requireNonNullElse(clause.onDelete(), byDefault),
                Objects.requireNonNullElse(clause.onUpdate(), byDefault),
                child.layout().isLocal() && placed.isLocal(),
                Deferral.of(clause.options()));
        if (parent == null || parent.isView()) {
            if (parent != null || change.checksForeignKeys()) {
                throw SchemaError.NO_PARENT.on(layout.dialect(), placed.name(), child.name());
            }
            return key;
        }
        key = key.to(placed.name(), parentColumns(clause, name, parent, child));
        ForeignKeyRules.requireMatch(key, child, parent, change);
        return key.withReal(ForeignKeys.canBeReal(key, child, parent));
    }

    private List<String> parentColumns(ForeignKeyClause clause, String key, Table parent, Table child)
            throws SQLException {
        UniqueKey primary = parent.primaryKey();
        if (!clause.parentColumns().isEmpty()) {
            return names(parent, clause.parentColumns(), SchemaError.NO_PARENT_COLUMN, child, key);
        }
        if (layout.has(Feature.REFERENCES_SAME_NAMES)) {
            return names(parent, clause.columns(), SchemaError.NO_PARENT_COLUMN, child, key);
        }
        if (!layout.ddl().readsShortReferences(layout.syntax().version())) {
            throw SchemaError.COLUMN_COUNTS_DIFFER.on(layout.dialect(), key, child.name());
        }
        if (primary == null) {
            throw SchemaError.NO_PARENT_KEY.on(layout.dialect(), parent.name(), child.name(), key);
        }
        return primary.columns().stream().map(Column::name).toList();
    }

    private List<String> names(Table table, List<String> written, SchemaError missing, Table child, String key)
            throws SQLException {
        List<String> names = new ArrayList<>();
        for (String name : written) {
            Column column = table.column(name);
            if (column == null) {
                throw missing.on(layout.dialect(), name, child.name(), key, table.name());
            }
            names.add(column.name());
        }
        return names;
    }

    /** Makes the index that MySQL and H2 make for a foreign key whose columns begin none. */
    void index(Declared declared, List<Shard> shards) throws SQLException {
        ForeignKey key = declared.key();
        String name = declared.clause().name() != null
                ? declared.clause().name()
                : declared.clause().indexName();
        String quotedName = name == null ? "" : layout.syntax().quote(name);
        for (Shard shard : shards) {
            String sql = layout.ddl()
                    .foreignKeyIndex(shard.qualifiedName(), quotedName, layout.quoted(key.childColumns()), key.real());
            TableShape shape = sql == null ? null : change.databases.shape(shard);
            if (sql != null && shape != null && !ForeignKeyRules.beginsAnIndex(shape, key.childColumns())) {
                change.runUncounted(new DdlStep(shard.node(), sql));
            }
        }
    }

    /** Call once the child's index tables exist, since they decide whether the database may cascade into it. */
    void add(Declared declared, boolean childIsNew) throws SQLException {
        ForeignKey key = declared.key();
        ForeignKeyClause clause = declared.clause();
        key = key.withReal(key.real() && !keys.cascadesUnseen(key, change.records()));
        String unsupported = clause.needsDatabase();
        if (unsupported != null) {
            throw Errors.refused(
                    ("The foreign key %s of %s cannot have %s, which the driver cannot enforce between shards."
                                    + " Leave that out.")
                            .formatted(key.name(), key.child(), unsupported));
        }
        if (key.real()) {
            keys.addReal(key, String.join(" ", clause.options()));
        } else {
            requireHarmlessTriggers(key);
            change.locks.fence(key.tables(), true);
            if (!childIsNew && clause.validates() && change.checksForeignKeys()) {
                validate(key);
            }
            keys.recordReal(layout.of(key.parent()));
        }
        change.databases.store().put(key);
    }

    /** On the tables above the child. The driver is about to enforce its key, and with it those that cascade into the parent. */
    private void requireHarmlessTriggers(ForeignKey added) throws SQLException {
        List<ForeignKey> taken = new ArrayList<>(List.of(added));
        for (int next = 0; next < taken.size(); next++) {
            Table parent = change.find(layout.of(taken.get(next).parent()));
            if (parent == null) {
                continue;
            }
            List<ForeignKey> cascading = parent.foreignKeys().stream()
                    .filter(key -> key.real() && key.changesChildren())
                    .map(key -> key.withReal(false))
                    .filter(key -> !taken.contains(key))
                    .toList();
            taken.addAll(cascading);
            // Whatever a trigger makes of a new parent row, no child loses its own.
            boolean updates = parent.hasTrigger(TableShape.Event.UPDATE);
            if (updates || (parent.hasTriggers() && !cascading.isEmpty())) {
                SupportedTables.requireHarmlessTriggers(parent, updates ? taken : cascading, change.databases);
            }
        }
    }

    /** Gives the database the keys that waited for a parent that has only now been made. */
    void parentArrived(Table parent) throws SQLException {
        for (ForeignKey waiting : parent.referencedBy()) {
            Table child = waiting.real() || waiting.child().equals(parent.name())
                    ? null
                    : change.find(layout.of(waiting.child()));
            if (child != null) {
                ForeignKey key = waiting.to(
                        parent.name(),
                        names(parent, waiting.parentColumns(), SchemaError.NO_PARENT_COLUMN, child, waiting.name()));
                ForeignKeyRules.requireMatch(key, child, parent, change);
                if (ForeignKeys.canBeReal(key, child, parent)
                        && !keys.cascadesUnseen(key, change.records())
                        && !change.checksForeignKeys()) {
                    keys.addReal(key, "");
                    key = key.withReal(true);
                }
                change.databases.store().put(key);
            }
        }
    }

    /** Fails if a row that is there has no parent. */
    void validate(ForeignKey key) throws SQLException {
        Table child = change.require(layout.of(key.child()));
        Table parent = change.require(layout.of(key.parent()));
        List<Shard> childShards = change.databases.withRows(child.layout());
        change.databases.awaitWriters(childShards);
        if (change.databases.hasRows(child.layout())) {
            List<Shard> parentShards = change.databases.withRows(parent.layout());
            change.databases.awaitWriters(parentShards);
            ChildValues values = new ChildValues(
                    change.databases, key, child, parent, layout.draft(child.layout(), layout.defaultNode()));
            if (values.match(childShards, parentShards).unmatched() > 0) {
                throw SchemaError.ORPHANS.on(layout.dialect(), key.name(), key.child(), key.parent());
            }
        }
    }
}
