package io.shardjdbc.internal.dialect.schema;

import java.util.List;

/**
 * What a unique key compares if that is more than whole columns of all rows. Both are SQL over the table's bare columns.
 *
 * @param terms two rows collide if all of these are equal; empty if NULLs collide too
 * @param condition which rows the key is for
 */
public record KeyFormula(List<String> terms, String condition) {
    static final String ALL_ROWS = "1 = 1";

    /** Whether a prepared query can find colliding rows by it. There a question mark is no operator. */
    public boolean findsCollisions() {
        return !terms.isEmpty() && !(terms + condition).contains("?");
    }
}
