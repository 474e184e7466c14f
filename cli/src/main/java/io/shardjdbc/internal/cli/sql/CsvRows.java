package io.shardjdbc.internal.cli.sql;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** CSV with a header. NULL is an empty field, and empty text a quoted one. */
final class CsvRows implements RowPrinter {
    private static final CSVFormat ALWAYS_QUOTED =
            CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.ALL).get();

    /** What a spreadsheet would run. A sign with only digits and punctuation, as in a phone number, names nothing. */
    private static final Pattern FORMULA = Pattern.compile("(?s)\\s*(?:[=@]|[+-](?![\\d .,:()+-]*$)).*");

    private final PrintWriter out;
    private final List<PrintedCell> cells;
    private final boolean verbatim;

    CsvRows(PrintWriter out, List<String> labels, List<PrintedCell> cells, boolean verbatim) throws IOException {
        this.out = out;
        this.cells = cells;
        this.verbatim = verbatim;
        for (int i = 0; i < labels.size(); i++) {
            field(labels.get(i), PrintedCell.TEXT, i == 0);
        }
        out.print('\n');
    }

    @Override
    public void row(List<@Nullable String> values) throws IOException {
        for (int i = 0; i < values.size(); i++) {
            field(values.get(i), cells.get(i), i == 0);
        }
        out.print('\n');
    }

    @Override
    public void finish() {
        out.flush();
    }

    private void field(@Nullable String value, PrintedCell cell, boolean first) throws IOException {
        if (value == null) {
            out.print(first ? "" : ",");
            return;
        }
        boolean disarm =
                !verbatim && cell == PrintedCell.TEXT && FORMULA.matcher(value).matches();
        (value.isEmpty() ? ALWAYS_QUOTED : CSVFormat.RFC4180).print(disarm ? "'" + value : value, out, first);
    }
}
