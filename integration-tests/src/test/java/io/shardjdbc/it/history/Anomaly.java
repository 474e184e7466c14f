package io.shardjdbc.it.history;

/** Something in a history that one plain database would never have done. */
record Anomaly(AnomalyKind kind, String evidence) {
    enum AnomalyKind {
        LOST_WRITE,
        /** A write took effect twice, or although it was reported to have failed. */
        EXTRA_WRITE,
        PARTIAL_WRITE,
        MISPLACED_ROW,
        BROKEN_KEY,
        FALSE_DUPLICATE,
        TORN_READ,
        STALE_READ,
        /** A read or a write did not find a row that was there all the time. */
        MISSED_ROW,
        ROW_MET_TWICE,
        UNREADABLE_DUPLICATE,
        /** An unchecked exception, or a complaint about a table or column that the statement is right to name. */
        WRONG_ERROR,
        NO_PROGRESS
    }
}
