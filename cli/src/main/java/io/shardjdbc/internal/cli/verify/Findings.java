package io.shardjdbc.internal.cli.verify;

import java.io.PrintWriter;
import java.util.List;

/** Prints what is wrong as it is found: the first few rows of each fault, and how many there are. */
public final class Findings {
    /** How many rows are named for one fault of one table. */
    static final int MOST_NAMED = 20;

    private final PrintWriter out;
    private int faults;

    public Findings(PrintWriter out) {
        this.out = out;
    }

    public void add(String table, String fault, List<String> rows) {
        faults++;
        out.println(table + ": " + fault);
        rows.forEach(row -> out.println("  " + row));
        out.flush();
    }

    public int count() {
        return faults;
    }
}
