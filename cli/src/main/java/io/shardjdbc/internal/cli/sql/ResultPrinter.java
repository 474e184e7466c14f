package io.shardjdbc.internal.cli.sql;

import io.shardjdbc.internal.tool.Figures;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a statement and streams what it answers. In CSV and JSON, only data goes to standard output.
 *
 * @param verbatim leaves text in CSV as it is even where a spreadsheet would take it for a formula
 */
public record ResultPrinter(PrintWriter out, PrintWriter err, ResultPrinter.Format format, boolean verbatim) {
    public enum Format {
        TABLE,
        CSV,
        JSON
    }

    private static final int FETCH_SIZE = 1000;

    public void run(Statement statement, String sql) throws SQLException, IOException {
        statement.setFetchSize(FETCH_SIZE);
        long started = System.nanoTime();
        for (boolean hasRows = statement.execute(sql);
                hasRows || statement.getLargeUpdateCount() >= 0;
                hasRows = statement.getMoreResults()) {
            if (!hasRows) {
                affected(statement.getLargeUpdateCount(), started);
            } else {
                long rows = print(statement);
                if (format == Format.TABLE) {
                    summarise(Figures.count(rows, "row"), started);
                }
            }
        }
        for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
            err.println("warning: " + warning.getMessage());
        }
    }

    /** @param started as {@link System#nanoTime} gave it */
    void affected(long rows, long started) {
        summarise(Figures.count(rows, "row") + " affected", started);
    }

    private void summarise(String summary, long started) {
        PrintWriter people = format == Format.TABLE ? out : err;
        people.println("(" + summary + ", " + Figures.duration(System.nanoTime() - started) + ")");
        people.flush();
    }

    private long print(Statement statement) throws SQLException, IOException {
        try (ResultSet result = statement.getResultSet()) {
            ResultSetMetaData columns = result.getMetaData();
            List<String> labels = new ArrayList<>();
            List<PrintedCell> cells = new ArrayList<>();
            for (int column = 1; column <= columns.getColumnCount(); column++) {
                labels.add(columns.getColumnLabel(column));
                cells.add(PrintedCell.of(columns, column));
            }
            RowPrinter printer = printer(labels, cells);
            long count = 0;
            while (result.next()) {
                List<@Nullable String> values = new ArrayList<>();
                for (int i = 0; i < cells.size(); i++) {
                    values.add(cells.get(i).read(result, i + 1));
                }
                printer.row(values);
                if (++count % FETCH_SIZE == 0) {
                    requireWritten();
                }
            }
            printer.finish();
            requireWritten();
            return count;
        }
    }

    private RowPrinter printer(List<String> labels, List<PrintedCell> cells) throws IOException {
        return switch (format) {
            case TABLE -> new TableRows(out, labels, cells);
            case CSV -> new CsvRows(out, labels, cells, verbatim);
            case JSON -> new JsonRows(out, labels, cells);
        };
    }

    /** A PrintWriter hides a full disk, which would leave a short export behind a successful exit. */
    private void requireWritten() throws IOException {
        if (out.checkError()) {
            throw new IOException("standard output takes no more");
        }
    }
}
