package io.shardjdbc.internal.tool;

import java.util.List;

/** Hears what an import, a verification, an adoption or a reshard does and finds, as it happens. */
public interface TransferListener {
    /** Of a table's rows, how many a reshard puts in another shard, and how many it copies for that. */
    record RowsToMove(String table, long rows, long moving, long copied) {}

    /** A long step begins. {@code total} may be an estimate, or {@link Progress#UNKNOWN_TOTAL}. */
    Progress begin(String label, long total);

    /** A sentence for the user. */
    void note(String text);

    /** Something is wrong with a table; {@code rows} names the first few that it concerns. */
    void fault(String table, String fault, List<String> rows);

    /** A dry run of a reshard knows which rows would move. */
    void counted(List<RowsToMove> tables);
}
