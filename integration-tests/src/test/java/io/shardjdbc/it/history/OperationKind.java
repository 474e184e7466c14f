package io.shardjdbc.it.history;

/** What an {@link Observation} did. Unless a comment says otherwise, its key names a row, and a write gives its counts. */
enum OperationKind {
    /** From the account that is the key to the other. */
    TRANSFER,
    VISIT,
    READ_ACCOUNT,
    /** Gives the sum of the balances and the number of accounts. */
    SUM,
    SCAN,
    /** Reads all accounts in several statements under REPEATABLE READ. */
    AUDIT,
    MOVE,
    TOUCH,
    LOCK_MEMBER,
    FIND_MEMBER,
    /** Under REPEATABLE READ; gives the member as a scan showed it, and as a later look-up did. */
    REREAD_MEMBER,
    LIST_MEMBERS,
    COUNT_MEMBERS,
    /** The key is a handle. Gives a count of 0 or a duplicate if it is taken. */
    SIGN_UP,
    UPSERT,
    /** Reads a handle that is taken, as the operation whose id is the other was told. */
    READ_SIGNUP,
    ISSUE_BADGE,
    /** Inserts a second badge with a code, and rolls back. */
    COPY_BADGE,
    READ_BADGE,
    ADD_UNIQUE,
    DROP_UNIQUE,
    ADD_COLUMN,
    /** Gives every member a value in the added column. */
    FILL_COLUMN,
    /** Lists the members that still have that value. */
    READ_COLUMN,
    DROP_COLUMN,
    RESHARD;

    /** Whether clients do it, rather than the {@link BankOperator}, whose kinds come last. */
    boolean isRoutine() {
        return compareTo(ADD_UNIQUE) < 0;
    }

    /** How often it must succeed for a run to count. */
    int fewestSuccesses() {
        return switch (this) {
            // A fault may prevent them, and they are not repeated.
            case FILL_COLUMN, READ_COLUMN -> 0;
            case COPY_BADGE, READ_BADGE -> 1;
            default -> isRoutine() ? 10 : 1;
        };
    }
}
