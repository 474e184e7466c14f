package io.shardjdbc.internal.tool;

import java.util.List;

/** Hears what an import, a verification, an adoption or a reshard does and finds, as it happens. */
public interface TransferListener {
    /** How many of a table's rows a reshard moves. */
    record RowsToMove(String table, long rows, long moving) {}

    /** A long step begins. {@code total} may be an estimate, or {@link Progress#UNKNOWN_TOTAL}. */
    Progress begin(String label, long total);

    /** A sentence for the user. */
    void note(String text);

    /** Something is wrong with a table; {@code rows} names the first few that it concerns. */
    void fault(String table, String fault, List<String> rows);

    /** A reshard knows which rows move, and has copied them unless it is a dry run. */
    void counted(List<RowsToMove> tables, boolean copied);
}
