package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Everything that it takes to make a physical table again, on any node.
 *
 * @param options the text after the closing parenthesis
 */
public record TableDefinition(Dialect dialect, List<TablePart> parts, String options) {
    /** Without {@code innodb_file_per_table}, MySQL shows this of a table once it has been altered in any way. */
    private static final String SYSTEM_TABLESPACE = " /\\*!50100 TABLESPACE .?innodb_system.? \\*/";

    public boolean hasSameOptions(TableDefinition other) {
        return options.replaceFirst(SYSTEM_TABLESPACE, "").equals(other.options.replaceFirst(SYSTEM_TABLESPACE, ""));
    }

    public TableDefinition only(Predicate<TablePart> wanted) {
        return new TableDefinition(dialect, parts.stream().filter(wanted).toList(), options);
    }

    /** The statements that make an empty copy. Foreign keys are left out: their parent depends on the copy. */
    public List<String> create(String quotedTable, Function<TablePart, String> names) {
        StringJoiner elements = new StringJoiner(", ", "CREATE TABLE " + quotedTable + " (", ")" + options);
        List<String> statements = new ArrayList<>();
        for (TablePart part : parts) {
            if (part.kind() == PartKind.FOREIGN_KEY) {
                continue;
            }
            String sql = part.sql(dialect.quote(part.isNamedObject() ? names.apply(part) : part.name()), quotedTable);
            if (part.inline()) {
                elements.add(sql);
            } else {
                statements.add(sql);
            }
        }
        statements.add(0, elements.toString());
        return statements;
    }
}
