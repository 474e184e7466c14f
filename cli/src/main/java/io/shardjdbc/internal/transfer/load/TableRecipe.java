package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.schema.TableDefinition;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * What it takes to make a table again, through the driver. A backup stores it.
 *
 * @param creation what must be there before the rows: the table, with the keys that decide whether they are valid
 * @param laterIndexes the statements for the others, by their names. One pass over loaded rows is the faster way to fill them.
 */
public record TableRecipe(String name, TableShape shape, List<String> creation, Map<String, String> laterIndexes) {

    /**
     * Puts it together from one physical table.
     *
     * @param partNames gives the logical name of each index or constraint
     * @param database the name of the one that has the definition
     */
    public static TableRecipe of(
            String name,
            String quoted,
            TableShape shape,
            TableDefinition definition,
            Function<TablePart, String> partNames,
            String database) {
        Dialect dialect = definition.dialect();
        // MariaDB names the database in a default that draws from a sequence.
        String ownSequence = "nextval(" + dialect.quote(database) + ".";
        List<String> creation = definition
                .only(part -> part.inline()
                        || part.template().startsWith("COMMENT ")
                        || (part.kind() == PartKind.INDEX && !canWait(part)))
                .create(quoted, partNames)
                .stream()
                .map(sql -> sql.replace(ownSequence, "nextval("))
                .toList();
        Map<String, String> laterIndexes = new LinkedHashMap<>();
        for (TablePart part : Each.filter(definition.parts(), TableRecipe::canWait)) {
            String index = partNames.apply(part);
            laterIndexes.put(index, part.sql(dialect.quote(index), quoted));
        }
        return new TableRecipe(name, shape, creation, laterIndexes);
    }

    private static boolean canWait(TablePart part) {
        return part.template().startsWith("CREATE INDEX ");
    }
}
