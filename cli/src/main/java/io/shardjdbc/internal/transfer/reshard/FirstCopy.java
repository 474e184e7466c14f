package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.dialect.bulk.CaptureDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowFilter;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowSource;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Copies each old shard once, piece by piece in the order of its key, and goes on where an earlier run stopped. */
final class FirstCopy {
    private static final int ROWS_PER_QUERY = 20_000;
    private static final int QUERIES_PER_SECOND = 5;

    /** The checkpoint of a shard that has no key to go by, and is being read in one piece. */
    private static final String BEGUN = "begun";

    private final BulkConnections bulk;
    private final Checkpoints checkpoints;
    private final BriefLocks locks;
    private final ReshardProgress progress;
    private final long rowsPerSecond;
    private final Map<RowCopier, List<Shard>> copied = new HashMap<>();

    /** @param rowsPerSecond 0 for no limit */
    FirstCopy(Checkpoints checkpoints, BriefLocks locks, long rowsPerSecond, ReshardProgress progress) {
        this.bulk = checkpoints.tables().bulk();
        this.checkpoints = checkpoints;
        this.locks = locks;
        this.progress = progress;
        this.rowsPerSecond = rowsPerSecond;
    }

    /** The old shards that have been copied to their ends. */
    List<Shard> sources(RowCopier table) {
        return copied.getOrDefault(table, List.of());
    }

    /** Whether an application has made a date shard that {@link #run} has not seen. */
    boolean missesShards(List<RowCopier> tables) throws SQLException {
        return Each.any(tables, table -> !sources(table).equals(table.move.sources(bulk.databases())));
    }

    /**
     * Parents must come before their children.
     *
     * @param captures whether to have the shards' changes logged first. Otherwise none may change, and all is copied afresh.
     */
    void run(List<RowCopier> tables, boolean captures) throws SQLException {
        Map<RowCopier, List<Shard>> sources = new LinkedHashMap<>();
        long total = 0;
        for (RowCopier table : tables) {
            List<Shard> shards = table.move.sources(bulk.databases());
            sources.put(table, shards);
            if (captures) {
                table.log.capture(shards, locks);
            }
            if (!captures || Each.any(shards, shard -> BEGUN.equals(checkpoints.get(name(table, shard))))) {
                startAfresh(table, shards);
            }
            for (Shard shard : shards) {
                RowFilter rest = rest(table, shard);
                total += rest == null ? 0 : rest.count(bulk.connection(shard.node()), bulk.dialect(), shard);
            }
        }
        if (captures) {
            locks.awaitPrepared();
        }
        progress.enterCopy(total);
        Throttle throttle =
                new Throttle(captures ? rowsPerSecond : 0, bulk.nodes().ticker().nanos(), progress.done());
        for (Map.Entry<RowCopier, List<Shard>> table : sources.entrySet()) {
            for (Shard shard : table.getValue()) {
                copy(table.getKey(), shard, throttle);
            }
            for (Shard filled : table.getKey().shards.filled()) {
                bulk.execute(filled.node(), new CaptureDialect(bulk.dialect()).analysis(filled.qualifiedName()));
            }
        }
        copied.putAll(sources);
    }

    /** The shard that was begun is reset last, so that a kill in between leads here again. */
    private void startAfresh(RowCopier table, List<Shard> shards) throws SQLException {
        table.deleteAll();
        for (boolean begun : List.of(false, true)) {
            for (Shard shard : shards) {
                if (begun == BEGUN.equals(checkpoints.get(name(table, shard)))) {
                    checkpoints.put(name(table, shard), "");
                }
            }
        }
    }

    /** What is left to copy; null if nothing is. */
    private @Nullable RowFilter rest(RowCopier table, Shard shard) throws SQLException {
        String checkpoint = Objects.requireNonNullElse(checkpoints.get(name(table, shard)), "");
        RowFormat order = table.move.order();
        if (checkpoint.equals(Checkpoints.DONE)) {
            return null;
        }
        return order == null || checkpoint.isEmpty()
                ? RowFilter.ALL
                : RowFilter.after(order, Checkpoints.decode(checkpoint));
    }

    private void copy(RowCopier table, Shard shard, Throttle throttle) throws SQLException {
        RowFormat read = table.move.read;
        RowFormat order = table.move.order();
        String name = name(table, shard);
        long most = throttle.rowsPerSecond == 0
                ? ROWS_PER_QUERY
                : Math.min(ROWS_PER_QUERY, 1 + throttle.rowsPerSecond / QUERIES_PER_SECOND);
        for (RowFilter rest = rest(table, shard); rest != null; rest = rest(table, shard)) {
            if (order == null) {
                checkpoints.put(name, BEGUN);
            }
            long before = progress.done();
            RowSource piece = rest.scan(
                    bulk.scanner(shard.node()), read, shard, order == null ? "" : RowFilter.first(most, order));
            table.write(piece, false, batch -> {
                if (order != null) {
                    List<@Nullable Object[]> last = batch.subList(batch.size() - 1, batch.size());
                    checkpoints.put(
                            name, Checkpoints.encode(read.project(last, order).get(0)));
                }
                progress.advance(batch.size());
                if (order == null) {
                    keepPace(throttle);
                }
            });
            if (order == null || progress.done() - before < most) {
                checkpoints.put(name, Checkpoints.DONE);
            }
            keepPace(throttle);
        }
    }

    private record Throttle(long rowsPerSecond, long began, long rowsBefore) {}

    private void keepPace(Throttle throttle) throws SQLException {
        long rows = progress.done() - throttle.rowsBefore;
        long due = throttle.rowsPerSecond == 0 ? 0 : Math.round(rows * 1e9 / throttle.rowsPerSecond);
        long early = due - (bulk.nodes().ticker().nanos() - throttle.began);
        if (early > 0) {
            locks.pause(Duration.ofNanos(early));
        }
    }

    private static String name(RowCopier table, Shard shard) {
        return MadeUpNames.digest(table.move.name()) + " " + (table.move.from.isSharded() ? shard.index() : 0);
    }
}
