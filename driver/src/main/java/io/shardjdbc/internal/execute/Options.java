package io.shardjdbc.internal.execute;

import java.sql.ResultSet;

/** A JDBC statement's settings, for one execution. */
public record Options(
        int fetchSize,
        long maxRows,
        int timeoutSeconds,
        int type,
        int concurrency,
        boolean escapes,
        int maxFieldSize,
        RequestedKeys keys,
        ExpectedResult expect) {
    public static final Options DEFAULT = of(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY);

    /** Those of a new statement whose result sets have this type and concurrency. */
    public static Options of(int type, int concurrency) {
        return new Options(0, 0, 0, type, concurrency, true, 0, RequestedKeys.NONE, ExpectedResult.ANY);
    }

    public Options withFetchSize(int value) {
        return new Options(value, maxRows, timeoutSeconds, type, concurrency, escapes, maxFieldSize, keys, expect);
    }

    public Options withMaxRows(long value) {
        return new Options(fetchSize, value, timeoutSeconds, type, concurrency, escapes, maxFieldSize, keys, expect);
    }

    public Options withTimeoutSeconds(int value) {
        return new Options(fetchSize, maxRows, value, type, concurrency, escapes, maxFieldSize, keys, expect);
    }

    public Options withConcurrency(int value) {
        return new Options(fetchSize, maxRows, timeoutSeconds, type, value, escapes, maxFieldSize, keys, expect);
    }

    public Options withEscapes(boolean value) {
        return new Options(fetchSize, maxRows, timeoutSeconds, type, concurrency, value, maxFieldSize, keys, expect);
    }

    public Options withMaxFieldSize(int value) {
        return new Options(fetchSize, maxRows, timeoutSeconds, type, concurrency, escapes, value, keys, expect);
    }

    public Options withKeys(RequestedKeys value) {
        return new Options(fetchSize, maxRows, timeoutSeconds, type, concurrency, escapes, maxFieldSize, value, expect);
    }

    public Options withExpect(ExpectedResult value) {
        return new Options(fetchSize, maxRows, timeoutSeconds, type, concurrency, escapes, maxFieldSize, keys, value);
    }

    /** For one of several statements whose results the driver puts together. */
    public Options forPart() {
        return new Options(0, 0, 0, DEFAULT.type, DEFAULT.concurrency, escapes, maxFieldSize, keys, DEFAULT.expect);
    }
}
