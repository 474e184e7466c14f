package io.shardjdbc.internal.compile;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A text with its views spelt out, at one version of the catalog.
 *
 * @param trials what the default node must allow a session before it may run the text
 * @param writesThrough whether the statement's own target is a view
 * @param returnedChecks for each column that was added to RETURNING, the view whose condition it tells
 * @param returnsId whether the row's id follows those, since a statement that returns rows tells no generated keys
 * @param hidesId whether it inserts through a view that lacks the table's id, which leaves the last id as it was
 * @param guardedViews the views whose conditions an added assignment checks, by the number in its {@link #mark}
 */
public record Expansion(
        long version,
        PreparedText text,
        List<Trial> trials,
        boolean writesThrough,
        List<String> returnedChecks,
        boolean returnsId,
        boolean hidesId,
        List<String> guardedViews) {
    /**
     * A statement for the default node, which reads and changes no row.
     *
     * @param refusal for when it is denied or gives a row; null if it only has to succeed
     */
    public record Trial(String sql, @Nullable String refusal) {}

    /** What is in the error of a guard that fails. */
    public static String mark(int guard) {
        return "shard_check_" + guard + "_";
    }

    public boolean checksRows() {
        return !returnedChecks.isEmpty() || !guardedViews.isEmpty();
    }
}
