package io.shardjdbc.internal.advise.survey;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.error.Each;
import java.util.List;
import java.util.Objects;

/**
 * One table of the plain database.
 *
 * @param table as it would be if no configuration listed it
 * @param rows counted, or for a large table estimated
 */
public record SourceTable(PlainTable plain, Table table, long rows) {
    public String name() {
        return plain.name();
    }

    /** Empty if it has none. */
    public List<String> primaryKey() {
        UniqueKey key = table.primaryKey();
        return key == null ? List.of() : Each.map(key.columns(), Column::name);
    }

    /** The columns of each unique key, the primary one first. */
    public List<List<String>> uniqueKeys() {
        return Each.map(
                Each.filter(table.uniqueKeys(), UniqueKey::plain), key -> Each.map(key.columns(), Column::name));
    }

    public Column column(String name) {
        return Objects.requireNonNull(table.column(name), name);
    }

    /** Whether some rule could place rows by the column, and would spread them as they arrive. */
    public static boolean canBeKey(Column column) {
        return column.generatedSql() == null
                && column.onUpdateSql() == null
                && switch (column.type().kind()) {
                    case INTEGER, UUID, TEXT, BINARY -> true;
                    case DECIMAL -> column.type().scale() == 0;
                    default -> false;
                };
    }

    @Override
    public String toString() {
        return name();
    }
}
