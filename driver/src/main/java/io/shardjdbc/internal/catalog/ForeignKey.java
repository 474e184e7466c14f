package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.schema.Deferral;
import java.util.List;
import java.util.Locale;

/**
 * A foreign key between logical tables.
 *
 * @param real the database enforces it between physical tables; otherwise whoever writes rows must, cascades included
 */
public record ForeignKey(
        String name,
        String child,
        List<String> childColumns,
        String parent,
        List<String> parentColumns,
        Action onDelete,
        Action onUpdate,
        boolean real,
        Deferral deferral) {

    /** What happens to children when their parent goes or changes. */
    public enum Action {
        RESTRICT,
        NO_ACTION,
        CASCADE,
        SET_NULL,
        SET_DEFAULT;

        /** False for the two actions that only forbid. */
        public boolean changesRows() {
            return this != RESTRICT && this != NO_ACTION;
        }

        public String sql() {
            return name().replace('_', ' ');
        }

        public static Action ofSql(String words) {
            return valueOf(words.toUpperCase(Locale.ROOT).replace(' ', '_'));
        }
    }

    /** The child, then the parent. */
    public List<String> tables() {
        return List.of(child, parent);
    }

    /** Whether an action may give the child's columns new values. */
    public boolean assignsChild() {
        return onUpdate.changesRows() || (onDelete.changesRows() && onDelete != Action.CASCADE);
    }

    public ForeignKey withReal(boolean enforcedByDatabase) {
        return new ForeignKey(
                name, child, childColumns, parent, parentColumns, onDelete, onUpdate, enforcedByDatabase, deferral);
    }

    public ForeignKey named(String newName) {
        return new ForeignKey(newName, child, childColumns, parent, parentColumns, onDelete, onUpdate, real, deferral);
    }

    public ForeignKey from(String table, List<String> columns) {
        return new ForeignKey(name, table, columns, parent, parentColumns, onDelete, onUpdate, real, deferral);
    }

    public ForeignKey to(String table, List<String> columns) {
        return new ForeignKey(name, child, childColumns, table, columns, onDelete, onUpdate, real, deferral);
    }

    public ForeignKey deferred(Deferral changed) {
        return new ForeignKey(name, child, childColumns, parent, parentColumns, onDelete, onUpdate, real, changed);
    }
}
