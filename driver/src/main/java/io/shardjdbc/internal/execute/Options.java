package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.node.KeptStatements;
import java.sql.ResultSet;
import org.jspecify.annotations.Nullable;

/**
 * A JDBC statement's settings, for one execution.
 *
 * @param preparer set if a query should be prepared on its nodes, and stay so if it goes to one as it is
 */
public record Options(
        int fetchSize,
        long maxRows,
        int timeoutSeconds,
        int type,
        int concurrency,
        boolean escapes,
        int maxFieldSize,
        RequestedKeys keys,
        ExpectedResult expect,
        KeptStatements.@Nullable Preparer preparer) {
    public static final Options DEFAULT = of(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY);

    /** Those of a new statement whose result sets have this type and concurrency. */
    public static Options of(int type, int concurrency) {
        return new Options(0, 0, 0, type, concurrency, true, 0, RequestedKeys.NONE, ExpectedResult.ANY, null);
    }

    public Options withFetchSize(int value) {
        return new Options(
                value, maxRows, timeoutSeconds, type, concurrency, escapes, maxFieldSize, keys, expect, preparer);
    }

    public Options withMaxRows(long value) {
        return new Options(
                fetchSize, value, timeoutSeconds, type, concurrency, escapes, maxFieldSize, keys, expect, preparer);
    }

    public Options withTimeoutSeconds(int value) {
        return new Options(fetchSize, maxRows, value, type, concurrency, escapes, maxFieldSize, keys, expect, preparer);
    }

    public Options withConcurrency(int value) {
        return new Options(
                fetchSize, maxRows, timeoutSeconds, type, value, escapes, maxFieldSize, keys, expect, preparer);
    }

    public Options withEscapes(boolean value) {
        return new Options(
                fetchSize, maxRows, timeoutSeconds, type, concurrency, value, maxFieldSize, keys, expect, preparer);
    }

    public Options withMaxFieldSize(int value) {
        return new Options(
                fetchSize, maxRows, timeoutSeconds, type, concurrency, escapes, value, keys, expect, preparer);
    }

    public Options withKeys(RequestedKeys value) {
        return new Options(
                fetchSize, maxRows, timeoutSeconds, type, concurrency, escapes, maxFieldSize, value, expect, preparer);
    }

    public Options withExpect(ExpectedResult value) {
        return new Options(
                fetchSize, maxRows, timeoutSeconds, type, concurrency, escapes, maxFieldSize, keys, value, preparer);
    }

    public Options withPreparer(KeptStatements.@Nullable Preparer value) {
        return new Options(
                fetchSize, maxRows, timeoutSeconds, type, concurrency, escapes, maxFieldSize, keys, expect, value);
    }

    /** For one of several statements whose results the driver puts together. */
    public Options forPart() {
        return new Options(
                0, 0, 0, DEFAULT.type, DEFAULT.concurrency, escapes, maxFieldSize, keys, DEFAULT.expect, null);
    }
}
