package io.shardjdbc.internal.cli.transfer;

import io.shardjdbc.internal.cli.common.ProgressBar;
import io.shardjdbc.internal.cli.common.TextTable;
import io.shardjdbc.internal.tool.Figures;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.tool.TransferListener.RowsToMove;
import java.io.PrintWriter;
import java.util.List;

/** Prints findings to {@code out} as they come, and progress to {@code err}. */
record PrintingListener(PrintWriter out, PrintWriter err) implements TransferListener {
    @Override
    public Progress begin(String label, long total) {
        return new ProgressBar(err, label, total);
    }

    @Override
    public void note(String text) {
        ProgressBar.erase(err);
        out.println(text);
        out.flush();
    }

    @Override
    public void fault(String table, String fault, List<String> rows) {
        note(table + ": " + fault);
        rows.forEach(row -> note("  " + row));
    }

    @Override
    public void counted(List<RowsToMove> tables) {
        TextTable lines = new TextTable(out, List.of("table", "rows", "moving", "copied"))
                .alignRight(1)
                .alignRight(2)
                .alignRight(3);
        tables.forEach(each -> lines.add(List.of(
                each.table(), Figures.count(each.rows()), Figures.count(each.moving()), Figures.count(each.copied()))));
        lines.flush();
        note("Would move %s of %s, and copy %s."
                .formatted(
                        Figures.count(
                                tables.stream().mapToLong(RowsToMove::moving).sum()),
                        Figures.count(
                                tables.stream().mapToLong(RowsToMove::rows).sum(), "row"),
                        Figures.count(
                                tables.stream().mapToLong(RowsToMove::copied).sum())));
    }
}
