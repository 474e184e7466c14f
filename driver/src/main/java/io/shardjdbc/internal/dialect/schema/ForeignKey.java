package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * A foreign key. The catalog's are between logical tables, and an {@link Inspector}'s between physical ones.
 *
 * @param real the database enforces it between physical tables; otherwise whoever writes rows must, cascades included
 */
public record ForeignKey(
        String name,
        String child,
        List<String> childColumns,
        String parent,
        List<String> parentColumns,
        KeyAction onDelete,
        KeyAction onUpdate,
        boolean real,
        Deferral deferral) {

    /** What happens to children when their parent goes or changes. */
    public enum KeyAction {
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

        public String clause(String event, KeyAction unsaid) {
            return this == unsaid ? "" : " ON " + event + " " + sql();
        }

        public static KeyAction ofSql(String words) {
            return valueOf(words.toUpperCase(Locale.ROOT).replace(' ', '_'));
        }
    }

    /** Reads a query that gives a real key's components, a row per pair of columns, in the key's order. */
    static List<ForeignKey> read(Connection connection, String sql, Object... parameters) throws SQLException {
        Map<List<String>, ForeignKey> found = new LinkedHashMap<>();
        Queries.RowAction addPair = row -> {
            ForeignKey first = new ForeignKey(
                    row.getString(1),
                    row.getString(2),
                    new ArrayList<>(),
                    row.getString(4),
                    new ArrayList<>(),
                    KeyAction.ofSql(row.getString(6)),
                    KeyAction.ofSql(row.getString(7)),
                    true,
                    Deferral.valueOf(row.getString(8).replace(' ', '_')));
            ForeignKey key = found.computeIfAbsent(List.of(first.child, first.name), absent -> first);
            key.childColumns.add(row.getString(3));
            key.parentColumns.add(row.getString(5));
        };
        Queries.forEach(connection, sql, addPair, parameters);
        return List.copyOf(found.values());
    }

    /** The key as an element of a table's definition, without its deferral or an action that goes without saying. */
    public String constraint(Dialect dialect, UnaryOperator<String> quote, String quotedParent) {
        KeyAction unsaid = SchemaDialect.of(dialect).defaultAction();
        return "CONSTRAINT " + quote.apply(name)
                + " FOREIGN KEY ("
                + Each.join(childColumns, ", ", quote::apply)
                + ") REFERENCES " + quotedParent
                + " (" + Each.join(parentColumns, ", ", quote::apply) + ")"
                + onDelete.clause("DELETE", unsaid) + onUpdate.clause("UPDATE", unsaid);
    }

    /** The child, then the parent. */
    public List<String> tables() {
        return List.of(child, parent);
    }

    /** Whether an action may give the child's columns new values. */
    public boolean assignsChild() {
        return onUpdate.changesRows() || (onDelete.changesRows() && onDelete != KeyAction.CASCADE);
    }

    /** Whether deleting or updating a parent may change its children. */
    public boolean changesChildren() {
        return onDelete.changesRows() || onUpdate.changesRows();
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
