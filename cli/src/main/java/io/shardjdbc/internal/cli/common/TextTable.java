package io.shardjdbc.internal.cli.common;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import org.jline.utils.WCWidth;

/** Prints rows in aligned columns. It holds only a page of them, so columns may widen further down a long table. */
public final class TextTable {
    private static final int PAGE_ROWS = 1000;

    /** One long value would otherwise pad every other row to its length. */
    private static final int WIDEST_PADDING = 120;

    private final PrintWriter out;
    private final List<String> header;
    private final int[] widths;
    private final BitSet rightAligned = new BitSet();
    private final List<List<String>> page = new ArrayList<>();
    private boolean headerPrinted;

    public TextTable(PrintWriter out, List<String> header) {
        this.out = out;
        this.widths = new int[header.size()];
        this.header = measured(header);
    }

    /** Columns count from 0. */
    public TextTable alignRight(int column) {
        rightAligned.set(column);
        return this;
    }

    public void add(List<String> row) {
        page.add(measured(row));
        if (page.size() == PAGE_ROWS) {
            flush();
        }
    }

    /** Prints the rows that are still held. */
    public void flush() {
        if (!headerPrinted) {
            headerPrinted = true;
            print(header);
            StringJoiner rule = new StringJoiner("-+-");
            for (int width : widths) {
                rule.add("-".repeat(width));
            }
            out.println(rule);
        }
        page.forEach(this::print);
        page.clear();
        out.flush();
    }

    private List<String> measured(List<String> row) {
        List<String> cells = row.stream().map(TextTable::printable).toList();
        for (int i = 0; i < widths.length; i++) {
            widths[i] = Math.max(widths[i], Math.min(WIDEST_PADDING, width(cells.get(i))));
        }
        return cells;
    }

    private void print(List<String> cells) {
        StringJoiner line = new StringJoiner(" | ");
        for (int i = 0; i < widths.length; i++) {
            String cell = cells.get(i);
            String padding = " ".repeat(Math.max(0, widths[i] - width(cell)));
            line.add(rightAligned.get(i) ? padding + cell : i == widths.length - 1 ? cell : cell + padding);
        }
        out.println(line);
    }

    private static int width(String text) {
        return text.codePoints()
                .map(point -> Math.max(0, WCWidth.wcwidth(point)))
                .sum();
    }

    /** Stored text must not be able to break a row or to command the terminal. */
    public static String printable(String text) {
        StringBuilder shown = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (c) {
                case '\n' -> shown.append("\\n");
                case '\r' -> shown.append("\\r");
                case '\t' -> shown.append("\\t");
                default -> shown.append(Character.isISOControl(c) ? "\\x%02x".formatted((int) c) : String.valueOf(c));
            }
        }
        return shown.toString();
    }
}
