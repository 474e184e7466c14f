package io.shardjdbc.execute;

import java.sql.ResultSet;

/** A JDBC statement's settings, for one execution. */
public record Options(
        int fetchSize,
        long maxRows,
        int timeoutSeconds,
        int resultSetType,
        int concurrency,
        boolean escapeProcessing,
        int maxFieldSize,
        Keys keys,
        Expect expect) {
    public static final Options DEFAULT = new Options(
            0, 0, 0, ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY, true, 0, Keys.NONE, Expect.ANY);

    public Options withFetchSize(int value) {
        return new Options(
                value,
                maxRows,
                timeoutSeconds,
                resultSetType,
                concurrency,
                escapeProcessing,
                maxFieldSize,
                keys,
                expect);
    }

    public Options withMaxRows(long value) {
        return new Options(
                fetchSize,
                value,
                timeoutSeconds,
                resultSetType,
                concurrency,
                escapeProcessing,
                maxFieldSize,
                keys,
                expect);
    }

    public Options withTimeoutSeconds(int value) {
        return new Options(
                fetchSize, maxRows, value, resultSetType, concurrency, escapeProcessing, maxFieldSize, keys, expect);
    }

    public Options withResultSetType(int value) {
        return new Options(
                fetchSize, maxRows, timeoutSeconds, value, concurrency, escapeProcessing, maxFieldSize, keys, expect);
    }

    public Options withConcurrency(int value) {
        return new Options(
                fetchSize, maxRows, timeoutSeconds, resultSetType, value, escapeProcessing, maxFieldSize, keys, expect);
    }

    public Options withEscapeProcessing(boolean value) {
        return new Options(
                fetchSize, maxRows, timeoutSeconds, resultSetType, concurrency, value, maxFieldSize, keys, expect);
    }

    public Options withMaxFieldSize(int value) {
        return new Options(
                fetchSize, maxRows, timeoutSeconds, resultSetType, concurrency, escapeProcessing, value, keys, expect);
    }

    public Options withKeys(Keys value) {
        return new Options(
                fetchSize,
                maxRows,
                timeoutSeconds,
                resultSetType,
                concurrency,
                escapeProcessing,
                maxFieldSize,
                value,
                expect);
    }

    public Options withExpect(Expect value) {
        return new Options(
                fetchSize,
                maxRows,
                timeoutSeconds,
                resultSetType,
                concurrency,
                escapeProcessing,
                maxFieldSize,
                keys,
                value);
    }

    /** For one of several statements whose results the driver puts together. */
    Options forPart() {
        return new Options(
                0,
                0,
                0,
                ResultSet.TYPE_FORWARD_ONLY,
                ResultSet.CONCUR_READ_ONLY,
                escapeProcessing,
                maxFieldSize,
                keys,
                Expect.ANY);
    }
}
