package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the answer to {@code SHOW CREATE TABLE}, which has one element on each line and escapes newlines in text. */
final class ShownTable {
    private static final String NAME = "(`(?:[^`]|``)+`|\"(?:[^\"]|\"\")+\"|\\S+)";
    private static final Pattern INDEX = Pattern.compile("((?:[A-Z]+ )?KEY) " + NAME + " (.*)", Pattern.DOTALL);
    private static final Pattern CONSTRAINT = Pattern.compile("CONSTRAINT " + NAME + " (.*)", Pattern.DOTALL);
    private static final Pattern COLUMN = Pattern.compile(NAME + " (.*)", Pattern.DOTALL);

    private ShownTable() {}

    static TableDefinition parse(Dialect dialect, String shown, List<TablePart> triggers) {
        int end = shown.indexOf("\n)");
        List<TablePart> parts = new ArrayList<>();
        shown.substring(shown.indexOf('\n') + 1, end)
                .lines()
                .forEach(line -> parts.add(element(line.strip().replaceFirst(",$", ""))));
        parts.addAll(triggers);
        String options = shown.substring(end + 2).replaceFirst(" AUTO_INCREMENT=\\d+", "");
        return new TableDefinition(dialect, parts, options);
    }

    private static TablePart element(String line) {
        if (line.startsWith("PRIMARY KEY ")) {
            return new TablePart(PartKind.KEY, "PRIMARY", line, true);
        }
        Matcher index = INDEX.matcher(line);
        if (index.matches()) {
            String template = index.group(1) + " " + TablePart.NAME + " " + index.group(3);
            return new TablePart(PartKind.INDEX, unquote(index.group(2)), template, true);
        }
        Matcher constraint = CONSTRAINT.matcher(line);
        if (constraint.matches()) {
            String definition = constraint.group(2);
            int references = definition.indexOf(" REFERENCES ");
            return definition.startsWith("FOREIGN KEY")
                    ? TablePart.constraint(
                            PartKind.FOREIGN_KEY, unquote(constraint.group(1)), definition.substring(0, references))
                    : TablePart.constraint(PartKind.CHECK, unquote(constraint.group(1)), definition);
        }
        Matcher column = COLUMN.matcher(line);
        return column.matches() && !line.startsWith("PERIOD FOR ")
                ? TablePart.column(unquote(column.group(1)), column.group(2))
                : new TablePart(PartKind.SETTING, "", line, true);
    }

    static String unquote(String name) {
        String quote = name.substring(0, 1);
        return quote.equals("`") || quote.equals("\"")
                ? name.substring(1, name.length() - 1).replace(quote + quote, quote)
                : name;
    }
}
