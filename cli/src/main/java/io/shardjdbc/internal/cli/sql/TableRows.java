package io.shardjdbc.internal.cli.sql;

import io.shardjdbc.internal.cli.common.TextTable;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Aligned columns, for people. */
final class TableRows implements RowPrinter {
    private final TextTable table;

    TableRows(PrintWriter out, List<String> labels, List<PrintedCell> cells) {
        table = new TextTable(out, labels);
        for (int i = 0; i < cells.size(); i++) {
            if (cells.get(i) == PrintedCell.NUMBER) {
                table.alignRight(i);
            }
        }
    }

    @Override
    public void row(List<@Nullable String> values) {
        table.add(values.stream().map(value -> Objects.toString(value, "NULL")).toList());
    }

    @Override
    public void finish() {
        table.flush();
    }
}
