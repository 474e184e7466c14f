package io.shardjdbc.catalog;

import io.shardjdbc.catalog.Records.Kind;
import io.shardjdbc.dialect.schema.Definition;
import io.shardjdbc.dialect.schema.Inspector;
import io.shardjdbc.dialect.schema.Part;
import io.shardjdbc.dialect.schema.Shape;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The events of a table's triggers, recorded by an account that sees them for those from which MySQL hides them. */
public final class TriggerRecord {
    private static final String FIELD = "triggers";

    private TriggerRecord() {}

    /** Call from an account that sees the table's triggers, or has just made the table. */
    public static void write(Databases databases, TableLayout table) throws SQLException {
        Fields record = databases.store().read().get(Kind.TABLE, table.name());
        Shape shape = databases.shape(table.face());
        if (record != null && shape != null) {
            String events =
                    shape.triggers().stream().sorted().map(Shape.Event::name).collect(Collectors.joining(" "));
            databases.store().put(Kind.TABLE, table.name(), record.with(FIELD, events));
        }
    }

    /** Whether the table has triggers, or may have, of which the definition lacks the code. */
    static boolean areLeftOut(Databases databases, TableLayout table, Shard source, Definition definition)
            throws SQLException {
        if (definition.parts().stream().anyMatch(part -> part.kind() == Part.Kind.TRIGGER)) {
            return false;
        }
        Shape shape = databases.shape(source);
        Fields record = databases.store().read().get(Kind.TABLE, table.name());
        boolean recordedNone = record != null && record.all(FIELD).equals(List.of(""));
        return (shape != null && !shape.triggers().isEmpty())
                || (!recordedNone && databases.inspect(source.node(), Inspector::mayHideTriggers));
    }

    static Set<Shape.Event> events(TableLayout table, Shape shape, Records records) {
        Fields record = records.get(Kind.TABLE, table.name());
        return record == null || !shape.triggers().isEmpty()
                ? shape.triggers()
                : Shape.Event.namedIn(record.all(FIELD));
    }
}
