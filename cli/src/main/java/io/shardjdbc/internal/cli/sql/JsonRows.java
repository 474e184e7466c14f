package io.shardjdbc.internal.cli.sql;

import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A JSON array with one object on each line. Numbers keep all their digits. */
final class JsonRows implements RowPrinter {
    /** NaN, Infinity and sums of money are numbers to a database but not to JSON, and become strings. */
    private static final Pattern LITERAL =
            Pattern.compile("true|false|-?(?:0|[1-9]\\d*)(?:\\.\\d+)?(?:[eE][+-]?\\d+)?");

    private final PrintWriter out;
    private final List<String> names;
    private final List<PrintedCell> cells;
    private boolean empty = true;

    JsonRows(PrintWriter out, List<String> labels, List<PrintedCell> cells) {
        this.out = out;
        this.names = distinct(labels);
        this.cells = cells;
        out.print('[');
    }

    @Override
    public void row(List<@Nullable String> values) throws IOException {
        out.print(empty ? "\n" : ",\n");
        empty = false;
        JsonWriter object = new JsonWriter(out).beginObject();
        for (int i = 0; i < values.size(); i++) {
            String value = values.get(i);
            object.name(names.get(i));
            if (value != null
                    && cells.get(i) != PrintedCell.TEXT
                    && LITERAL.matcher(value).matches()) {
                object.jsonValue(value);
            } else {
                object.value(value);
            }
        }
        object.endObject();
    }

    @Override
    public void finish() {
        out.print(empty ? "]\n" : "\n]\n");
        out.flush();
    }

    /** A reader of JSON keeps one value for each name, so a second {@code id} becomes {@code id_2}. */
    private static List<String> distinct(List<String> labels) {
        Set<String> names = new LinkedHashSet<>();
        for (String label : labels) {
            String name = label;
            for (int n = 2; names.contains(name) || (!name.equals(label) && labels.contains(name)); n++) {
                name = label + "_" + n;
            }
            names.add(name);
        }
        return List.copyOf(names);
    }
}
