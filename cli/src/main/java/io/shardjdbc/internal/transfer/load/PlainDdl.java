package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.schema.RealForeignKey;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.dialect.schema.TableDefinition;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The DDL that makes a plain database's tables again, to be run through the driver. */
record PlainDdl(PlainDatabase plain) {

    /** What must be there before the rows: the table, with the keys that decide whether they are valid. */
    List<String> creation(PlainTable table) throws SQLException {
        TableDefinition definition = plain.inspector().definition(table.name(), true);
        // MariaDB names the database in a default that draws from a sequence.
        String ownSequence =
                "nextval(" + plain.dialect().quote(plain.connection().getCatalog()) + ".";
        return definition
                .only(part -> part.inline()
                        || part.template().startsWith("COMMENT ")
                        || (part.kind() == TablePart.Kind.INDEX && !canWait(part)))
                .create(plain.dialect().quote(table.name()), TablePart::name)
                .stream()
                .map(sql -> sql.replace(ownSequence, "nextval("))
                .toList();
    }

    /** The statements that make the other indexes, by their names. One pass over loaded rows is the faster way to fill them. */
    Map<String, String> laterIndexes(PlainTable table) throws SQLException {
        Map<String, String> statements = new LinkedHashMap<>();
        for (TablePart part : plain.inspector().definition(table.name(), true).parts()) {
            if (canWait(part)) {
                statements.put(
                        part.name(),
                        part.sql(
                                plain.dialect().quote(part.name()),
                                plain.dialect().quote(table.name())));
            }
        }
        return statements;
    }

    private static boolean canWait(TablePart part) {
        return part.template().startsWith("CREATE INDEX ");
    }

    String addition(RealForeignKey key) {
        Dialect dialect = plain.dialect();
        String usual = SchemaDialect.of(dialect).defaultAction();
        return "ALTER TABLE %s ADD CONSTRAINT %s FOREIGN KEY (%s) REFERENCES %s (%s)%s%s %s"
                .formatted(
                        dialect.quote(key.child()),
                        dialect.quote(key.name()),
                        quoted(key.childColumns()),
                        dialect.quote(key.parent()),
                        quoted(key.parentColumns()),
                        key.onDelete().equals(usual) ? "" : " ON DELETE " + key.onDelete(),
                        key.onUpdate().equals(usual) ? "" : " ON UPDATE " + key.onUpdate(),
                        key.deferral().sql());
    }

    private String quoted(List<String> columns) {
        return columns.stream().map(plain.dialect()::quote).collect(Collectors.joining(", "));
    }
}
