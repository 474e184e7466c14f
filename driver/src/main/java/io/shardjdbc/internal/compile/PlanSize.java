package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.error.Heap;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;

/** Estimates, from a text alone, the memory that planning and running it takes. */
final class PlanSize {
    /** The text itself, its shape, and the copies of one shard's text in this driver and in the node's. */
    private static final int BYTES_PER_CHARACTER = 4;

    private static final int BYTES_PER_TOKEN = 16;
    /** A name is resolved, and is mostly a part of a condition or a column of the result. */
    private static final int BYTES_PER_NAME = 350;
    /** Its binding, here and in the node's driver. */
    private static final int BYTES_PER_PARAMETER = 100;

    private static final int BYTES_PER_QUERY = 4000;

    private static final int WEIGHT_OF_VALUE = 8;

    private PlanSize() {}

    static void requireRoom(Tokens tokens) throws SQLException {
        long bytes = (long) BYTES_PER_CHARACTER * tokens.sql().length()
                + (long) BYTES_PER_TOKEN * tokens.size()
                + (long) BYTES_PER_PARAMETER * tokens.parameterCount();
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.isName(at) && !tokens.isAny(at, "NULL", "DEFAULT", "TRUE", "FALSE", "AND", "OR")) {
                bytes += tokens.is(at, "SELECT") ? BYTES_PER_QUERY : BYTES_PER_NAME;
            }
        }
        Heap.require(bytes, "The statement", "Split it");
    }

    /**
     * What a cache counts for a text or a shape. What it keeps for them is some tens of times larger, and most of all for
     * the values of a list, which may take only two characters each.
     */
    static int weight(String text) {
        int weight = text.length();
        for (int at = text.indexOf(','); at >= 0; at = text.indexOf(',', at + 1)) {
            weight += WEIGHT_OF_VALUE;
        }
        return weight;
    }
}
