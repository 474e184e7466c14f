package io.shardjdbc.internal.transfer.verify;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.transfer.bulk.Checksum;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowSource;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares two sets of rows in flat memory. One pass sums each side's hashes into buckets by the rows' identity; only if
 * some bucket differs does a second pass collect the rows of a few such buckets, to name them.
 */
final class Comparison {
    private static final int BUCKETS = 1 << 16;

    private final RowFormat format;
    private final List<Column> identity;
    private final int[] identityAt;
    private final Checksum hashes = new Checksum();

    /** The rows that differ, as far as they were named, and how many rows each side has. */
    record Result(long expectedRows, long actualRows, boolean same, List<String> named) {}

    /** The rows of one identity: how many each side has, and the sums of their values' hashes. */
    private static final class Tally {
        final String row;
        final long[] counts = new long[2];
        final long[] balance;

        Tally(String row, int columns) {
            this.row = row;
            balance = new long[columns];
        }
    }

    /** Rows are told apart by {@code identity}: a primary key, or all columns. */
    Comparison(RowFormat format, List<Column> identity) {
        this.format = format;
        this.identity = identity;
        identityAt = identity.stream().mapToInt(format::indexOf).toArray();
    }

    Result of(RowSource expected, RowSource actual) throws SQLException {
        long[] balance = new long[BUCKETS];
        long[] rows = new long[2];
        both(expected, actual, (row, side) -> {
            rows[side]++;
            balance[bucket(identify(row))] += (1 - 2L * side) * hashes.hash(row);
        });
        BitSet chosen = new BitSet();
        IntStream.range(0, BUCKETS)
                .filter(bucket -> balance[bucket] != 0)
                .limit(Findings.MOST_NAMED)
                .forEach(chosen::set);
        return new Result(
                rows[0], rows[1], chosen.isEmpty(), chosen.isEmpty() ? List.of() : name(expected, actual, chosen));
    }

    private List<String> name(RowSource expected, RowSource actual, BitSet buckets) throws SQLException {
        Map<Long, Tally> tallies = new LinkedHashMap<>();
        both(expected, actual, (row, side) -> {
            long id = identify(row);
            if (buckets.get(bucket(id))) {
                Tally tally =
                        tallies.computeIfAbsent(id, first -> new Tally(format.describe(row, identity), row.length));
                tally.counts[side]++;
                for (int i = 0; i < row.length; i++) {
                    tally.balance[i] += (1 - 2L * side) * hashes.hash(Arrays.copyOfRange(row, i, i + 1));
                }
            }
        });
        return tallies.values().stream()
                .flatMap(tally -> verdict(tally).stream())
                .limit(Findings.MOST_NAMED)
                .toList();
    }

    private Optional<String> verdict(Tally tally) {
        long expected = tally.counts[0];
        long actual = tally.counts[1];
        if (expected != actual) {
            String what = actual == 0 ? "missing" : expected == 0 ? "extra" : actual + " times instead of " + expected;
            return Optional.of(what + ": " + tally.row);
        }
        List<String> columns = IntStream.range(0, tally.balance.length)
                .filter(i -> tally.balance[i] != 0)
                .mapToObj(i -> format.columns().get(i).name())
                .toList();
        return columns.isEmpty()
                ? Optional.empty()
                : Optional.of("differs in " + String.join(", ", columns) + ": " + tally.row);
    }

    /** Visits the rows of side 0, which is expected, and of side 1. */
    private static void both(RowSource expected, RowSource actual, ObjIntConsumer<@Nullable Object[]> visitor)
            throws SQLException {
        expected.forEach(row -> visitor.accept(row, 0));
        actual.forEach(row -> visitor.accept(row, 1));
    }

    private long identify(@Nullable Object[] row) {
        @Nullable Object[] values = new Object[identityAt.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = row[identityAt[i]];
        }
        return hashes.hash(values);
    }

    private static int bucket(long id) {
        return (int) id & (BUCKETS - 1);
    }
}
