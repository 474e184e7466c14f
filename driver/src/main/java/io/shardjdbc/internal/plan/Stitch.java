package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A join in which each row of one table, the root, refers to at most one row of every other, by an integer. The driver
 * reads the root's rows, then the rows that they refer to, and puts them side by side.
 *
 * <p>A row under construction has the user's {@code outputs} columns, and then for each link the number to look for.
 *
 * @param order the root's ORDER BY clause
 * @param unbounded whether a column's values may be of any size
 */
public record Stitch(
        int outputs, Side root, List<JoinedSide> links, Template order, Tail.@Nullable Limit limit, boolean unbounded) {

    /**
     * One table's share.
     *
     * @param query a link's ends with its key, as the start of one more condition
     * @param positions where each of its columns goes in a row under construction
     */
    public record Side(Slice slice, Template query, List<Integer> positions) {
        public Slot table() {
            return Analysis.nameOf(slice.tables().get(0));
        }
    }

    /**
     * A table that is reached through a unique key, which its query selects last.
     *
     * @param beforeTable with {@code afterTable}, the side's query around the table's name, which alone differs by shard
     * @param optional it is the right side of a LEFT JOIN
     */
    public record JoinedSide(Side side, Template beforeTable, Template afterTable, ColumnType type, boolean optional) {}

    /** Whether each of the root's rows gives a row, so that its top rows suffice. */
    public boolean keepsEveryRow() {
        return links.stream().allMatch(JoinedSide::optional);
    }
}
