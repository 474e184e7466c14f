package io.shardjdbc.internal.execute;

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
        RequestedKeys keys,
        ExpectedResult expect) {
    public static final Options DEFAULT = new Options(
            0,
            0,
            0,
            ResultSet.TYPE_FORWARD_ONLY,
            ResultSet.CONCUR_READ_ONLY,
            true,
            0,
            RequestedKeys.NONE,
            ExpectedResult.ANY);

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

    public Options withKeys(RequestedKeys value) {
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

    public Options withExpect(ExpectedResult value) {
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
    public Options forPart() {
        return new Options(
                0,
                0,
                0,
                ResultSet.TYPE_FORWARD_ONLY,
                ResultSet.CONCUR_READ_ONLY,
                escapeProcessing,
                maxFieldSize,
                keys,
                ExpectedResult.ANY);
    }
}
