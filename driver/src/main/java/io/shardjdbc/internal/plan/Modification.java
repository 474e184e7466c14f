package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Template;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An UPDATE or DELETE, a MERGE, or any write to a whole table that the driver need not follow.
 *
 * @param inPlace it writes only whole tables on one node, and the driver need not follow what it does
 * @param asWritten whether the text may run on the shards that hold the rows, with {@code watch} if there is one
 * @param scatter set if it may run on many shards, or on every copy of a broadcast table
 * @param general runs the text over scratch copies of its targets, or on the table itself if it has no target stage
 * @param assigned the columns that it sets, if it is an UPDATE of one table
 */
public record Modification(
        Direct direct,
        List<Source> targets,
        boolean inPlace,
        boolean asWritten,
        @Nullable Slice scatter,
        @Nullable Watch watch,
        Gather general,
        boolean returning,
        List<Column> assigned,
        @Nullable MatchingRows matching)
        implements Plan {

    /**
     * How to learn what the statement does to the columns that the driver tracks: read them first.
     *
     * @param from FROM and WHERE of the rows that it changes
     * @param assigned the new values; null for a DELETE
     * @param oneRow the condition names one value of a unique key
     */
    public record Watch(
            List<Column> columns, Template from, @Nullable Map<Column, Operand> assigned, boolean oneRow) {}

    /** Whether the driver has nothing to do around the user's text. */
    public boolean needsOnlyItsText() {
        return asWritten && watch == null;
    }

    public boolean writesCopies() {
        for (Source target : targets) {
            if (target.hasCopies()) {
                return true;
            }
        }
        return false;
    }
}
