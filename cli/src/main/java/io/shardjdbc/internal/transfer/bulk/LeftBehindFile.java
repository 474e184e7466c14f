package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.error.Each;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The script in which an import keeps what it left behind. docs/import.md gives its form. */
public final class LeftBehindFile {
    private static final String HEADING = "-- Left behind: ";

    private LeftBehindFile() {}

    public static void write(Path file, List<SchemaObject> objects, Dialect dialect) throws IOException {
        String script = Each.join(objects, "\n", object -> {
            String heading =
                    HEADING + object.title() + "\n-- " + object.obstacle().replaceAll("\\R", " ") + "\n";
            return heading + Each.join(object.statements(), "", sql -> terminated(sql, dialect));
        });
        Files.writeString(file, script);
    }

    /** A statement as a script has it. */
    public static String terminated(String sql, Dialect dialect) {
        return dialect.has(Feature.COMPOUND_STATEMENTS) && sql.contains(";")
                ? "DELIMITER ;;\n" + sql + "\n;;\nDELIMITER ;\n"
                : sql + ";\n";
    }

    /** The {@link SchemaObject#title titles} of the objects in it. */
    public static Set<String> titles(Path file) throws IOException {
        return Files.readAllLines(file).stream()
                .filter(line -> line.startsWith(HEADING))
                .map(line -> line.substring(HEADING.length()))
                .collect(Collectors.toSet());
    }
}
