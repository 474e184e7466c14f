package io.shardjdbc.internal.transfer.verify;

import io.shardjdbc.internal.tool.TransferListener;
import java.util.List;

/** Passes on what is wrong as it is found, and counts the faults. */
public final class Findings {
    /** How many rows are named for one fault of one table. */
    static final int MOST_NAMED = 20;

    private final TransferListener listener;
    private int faults;

    public Findings(TransferListener listener) {
        this.listener = listener;
    }

    public void add(String table, String fault, List<String> rows) {
        faults++;
        listener.fault(table, fault, rows);
    }

    public int count() {
        return faults;
    }
}
