package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.RowTransfer;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Matches a foreign key's existing rows. The children's values are listed on one node and the parents' are struck out, so
 * that the database does the comparing.
 *
 * @param list where; a draft that is the caller's to use
 */
record ChildValues(Databases databases, ForeignKey key, Table child, Table parent, Shard list) {

    /** How many children have their parent in some shards, and how many do not. */
    record Count(long matched, long unmatched) {}

    Count match(List<Shard> childShards, List<Shard> parentShards) throws SQLException {
        List<Column> values = child.columns(key.childColumns());
        List<Column> parentValues = parent.columns(key.parentColumns());
        create(values);
        for (Shard shard : childShards) {
            new RowTransfer(databases, shard, values, values).insertInto(list);
        }
        long all = size();
        for (Shard shard : parentShards) {
            new RowTransfer(databases, shard, parentValues, parentValues).deleteFrom(list, values);
        }
        long unmatched = size();
        databases.drop(list);
        return new Count(all - unmatched, unmatched);
    }

    private void create(List<Column> values) throws SQLException {
        Syntax syntax = databases.layout().syntax();
        List<String> elements = new ArrayList<>();
        values.forEach(column ->
                elements.add(syntax.quote(column.name()) + " " + column.type().declaration()));
        elements.addAll(databases.ddl().scratchKey());
        String names =
                databases.layout().quoted(values.stream().map(Column::name).toList());
        String table = "CREATE TABLE " + list.qualifiedName() + " (" + String.join(", ", elements) + ")";
        String index = "CREATE INDEX %s ON %s (%s)"
                .formatted(syntax.quote(list.name() + "_values"), list.qualifiedName(), names);
        databases.drop(list);
        databases.execute(list.node(), List.of(table, index));
    }

    private long size() throws SQLException {
        return databases.number(list.node(), "SELECT COUNT(*) FROM " + list.qualifiedName());
    }
}
