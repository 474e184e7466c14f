package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.bulk.CounterDialect;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * A whole database without its rows, under logical names. A backup stores it.
 *
 * @param objects all but tables and keys. One that is known not to be carried has its obstacle.
 */
public record SourceSchema(List<TableRecipe> tables, List<ForeignKey> foreignKeys, List<SchemaObject> objects) {

    /** See {@link ImportSource#restarts}. The connection is to the database that has the sequences. */
    public List<String> restarts(String name, Connection connection, Dialect dialect, OtherSchemas others)
            throws SQLException {
        TableRecipe table = Each.find(tables, each -> each.name().equals(name));
        if (table != null) {
            return new CounterDialect(dialect)
                    .restartsOfOthers(connection, others.quoted(name, dialect), table.shape());
        }
        List<SchemaObject> sequence = Each.filter(
                objects,
                object -> object.kind().equals(SchemaObject.SEQUENCE)
                        && object.name().equals(name));
        return Each.map(sequence, object -> object.restart(connection, dialect, others));
    }

    /** The names that {@link #restarts} takes. */
    public List<String> counted() {
        return Stream.concat(
                        tables.stream().map(TableRecipe::name),
                        objects.stream()
                                .filter(object -> object.kind().equals(SchemaObject.SEQUENCE))
                                .map(SchemaObject::name))
                .toList();
    }
}
