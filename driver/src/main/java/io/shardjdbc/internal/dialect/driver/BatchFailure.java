package io.shardjdbc.internal.dialect.driver;

/** What a node's driver leaves of a prepared statement's batch when one entry fails. */
public enum BatchFailure {
    /** The batch is one transaction. */
    UNDOES_ALL,
    /** The batch is sent as one statement. */
    FAILS_AS_ONE,
    /** The entries before it stay, and those after it do not run. */
    STOPS,
    /** Every other entry runs. */
    GOES_ON;

    /** Connector/J joins other statements into one text only in a batch of more entries than this. */
    private static final int MOST_SENT_APART = 3;

    /**
     * Tells it from the driver and its options.
     *
     * @param options as a URL has them
     * @param verb the statement's first word, in upper case
     * @param upserts it has ON DUPLICATE KEY UPDATE
     */
    public static BatchFailure of(
            NodeDriver driver, String options, String verb, boolean hasValues, boolean upserts, int entries) {
        return switch (driver) {
            case POSTGRESQL -> UNDOES_ALL;
            case H2 -> GOES_ON;
            case MARIADB ->
                has(options, "useBulkStmts=true")
                                || (verb.equals("INSERT") && !upserts && !has(options, "useBulkStmtsForInserts=false"))
                        ? FAILS_AS_ONE
                        : GOES_ON;
            case CONNECTOR_J -> {
                boolean rewrites = has(options, "rewriteBatchedStatements=(true|yes)");
                if (rewrites && hasValues) {
                    yield FAILS_AS_ONE;
                }
                yield (rewrites && entries > MOST_SENT_APART) || has(options, "continueBatchOnError=(false|no)")
                        ? STOPS
                        : GOES_ON;
            }
        };
    }

    private static boolean has(String options, String option) {
        return options.matches("(?is).*\\b" + option + "\\b.*");
    }

    public boolean keepsNothing() {
        return this == UNDOES_ALL || this == FAILS_AS_ONE;
    }
}
