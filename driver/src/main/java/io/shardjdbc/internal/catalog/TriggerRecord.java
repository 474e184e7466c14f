package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.TableDefinition;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.dialect.schema.TableShape;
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
        Fields record = databases.records().get(RecordKind.TABLE, table.name());
        TableShape shape = databases.shape(table.model());
        if (record != null && shape != null) {
            String events = shape.triggers().stream()
                    .sorted()
                    .map(TableShape.Event::name)
                    .collect(Collectors.joining(" "));
            databases.store().put(RecordKind.TABLE, table.name(), record.with(FIELD, events));
        }
    }

    /** Whether the table has triggers, or may have, of which the definition lacks the code. */
    public static boolean areLeftOut(Databases databases, TableLayout table, Shard source, TableDefinition definition)
            throws SQLException {
        if (definition.parts().stream().anyMatch(part -> part.kind() == PartKind.TRIGGER)) {
            return false;
        }
        TableShape shape = databases.shape(source);
        Fields record = databases.store().readIfThere().get(RecordKind.TABLE, table.name());
        boolean recordedNone = record != null && record.all(FIELD).equals(List.of(""));
        return (shape != null && !shape.triggers().isEmpty())
                || (!recordedNone && databases.inspect(source.node(), Inspector::mayHideTriggers));
    }

    static Set<TableShape.Event> events(TableLayout table, TableShape shape, Records records) {
        Fields record = records.get(RecordKind.TABLE, table.name());
        return record == null || !shape.triggers().isEmpty()
                ? shape.triggers()
                : TableShape.Event.namedIn(record.all(FIELD));
    }
}
