package io.shardjdbc.internal.commit;

import java.util.Locale;

/**
 * Sets of tables as the bits of a number, which is a stored format. Two tables may share a bit; that only makes a reader
 * heed commits that it need not.
 */
public final class TableBits {
    public static final long NONE = 0;
    public static final long ALL = Long.MAX_VALUE;

    /** The tables that live whole on the default node, where views, triggers and keys join them unseen. */
    public static final long LOCAL = 1;

    private static final int NAMED_BITS = 62;

    private TableBits() {}

    public static long named(String table) {
        return 2L << (Long.parseLong(TransactionId.tag(table.toLowerCase(Locale.ROOT)), 16) % NAMED_BITS);
    }
}
