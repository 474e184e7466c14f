package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.TableDefinition;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
                        || (part.kind() == PartKind.INDEX && !canWait(part)))
                .create(plain.quoted(table.name()), TablePart::name)
                .stream()
                .map(sql -> sql.replace(ownSequence, "nextval("))
                .toList();
    }

    /** The statements that make the other indexes, by their names. One pass over loaded rows is the faster way to fill them. */
    Map<String, String> laterIndexes(PlainTable table) throws SQLException {
        Map<String, String> statements = new LinkedHashMap<>();
        for (TablePart part : plain.inspector().definition(table.name(), true).parts()) {
            if (canWait(part)) {
                statements.put(part.name(), part.sql(plain.dialect().quote(part.name()), plain.quoted(table.name())));
            }
        }
        return statements;
    }

    private static boolean canWait(TablePart part) {
        return part.template().startsWith("CREATE INDEX ");
    }

    String addition(ForeignKey key) {
        Dialect dialect = plain.dialect();
        String constraint = key.constraint(dialect, dialect::quote, plain.quoted(key.parent()));
        return "ALTER TABLE " + plain.quoted(key.child()) + " ADD " + constraint + " "
                + key.deferral().sql();
    }
}
