package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Schema;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;

/**
 * Plans a statement. The plans, from the cheapest up:
 *
 * <ol>
 *   <li>{@link Direct}: the text with physical names, on one node.
 *   <li>{@link Merge}: the same on many shards, with the rows interleaved in Java.
 *   <li>Finish, by {@link Reduction}: shards give top rows or partial aggregates, and one node finishes over them.
 *   <li>{@link Gather}: each table's needed rows are staged on one node, which runs the user's text.
 * </ol>
 *
 * Only what is proven is pushed down, and no SQL is evaluated in Java.
 */
public final class Planner {
    private static final String[] ROW_ADDRESSES = {"ctid", "tableoid", "_ROWID_"};

    private Planner() {}

    /** Rows of different shards or copies share an address, so a statement that goes by one would hit strangers. */
    private static void refuseRowAddresses(Bound bound) throws SQLException {
        boolean spread = bound.tables().stream()
                .anyMatch(source -> source.isSharded() || source.table().isBroadcast());
        Tokens tokens = bound.tokens();
        for (int at = 0; spread && at < tokens.size(); at++) {
            Bound.Mention mention = bound.mentionAt(at);
            if (mention == null) {
                continue;
            }
            boolean field =
                    tokens.are(at + 1, ")", ".") && tokens.isAny(at + 3, ROW_ADDRESSES) && bound.isWholeRow(mention);
            if (field || bound.isSystemColumn(mention, ROW_ADDRESSES)) {
                throw Errors.refused(tokens.text(field ? at + 3 : mention.path().last())
                        + " does not identify a row across shards. Use the table's primary key.");
            }
        }
    }

    /** {@code checkpoint} is run all through planning, which it can end by throwing. */
    public static Plan plan(Tokens tokens, Outline outline, Schema schema, Runnable checkpoint) throws SQLException {
        Analysis analysis = new Analysis(new Bound(tokens, outline, schema, checkpoint), outline);
        refuseRowAddresses(analysis.bound);
        Namesakes.refuse(analysis.bound);
        if (outline instanceof Query query) {
            return new ReadPlanner(analysis, query).plan();
        }
        if (outline instanceof Insert insert) {
            return new InsertPlanner(analysis, insert).plan();
        }
        return new ChangePlanner(analysis, (Change) outline).plan();
    }
}
