package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.tool.ReshardPace;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The one progress bar of a reshard. It shows the rows that were copied, and measures all work in the rows that could be read in
 * the same time. So a row counts by the stage in which it is reported.
 */
final class ReshardProgress implements Progress {
    enum Stage {
        CHECK("checking the tables"),
        SET_OUT("setting out"),
        COPY("copying"),
        CATCH_UP("applying changes"),
        COMPARE("comparing"),
        SWITCH("switching"),
        TIDY("dropping the old shards"),
        SPREAD("spreading index tables and counters");

        private final String text;

        Stage(String text) {
            this.text = text;
        }
    }

    /** Of one row. */
    static final long WRITE = 5;

    private static final long READS_PER_SECOND = 500_000;

    /** The statements that make, watch or drop one physical table. */
    private static final long SHARD = READS_PER_SECOND / 20;

    private final Progress bar;
    private final long workPerCopiedRow;

    /** The work of the stages that have not begun. */
    private final Map<Stage, Long> ahead = new EnumMap<>(Stage.class);

    private Stage stage = Stage.CHECK;
    private long leftOfStage;
    private long estimatedRows;

    ReshardProgress(Progress bar, ReshardPace pace) {
        this.bar = bar;
        this.workPerCopiedRow = pace.rowsPerSecond() == 0 || pace.offline()
                ? WRITE
                : Math.max(WRITE, READS_PER_SECOND / pace.rowsPerSecond());
        bar.stage(stage.text);
    }

    /** Estimates every stage, from the servers' statistics. */
    void plan(BulkConnections bulk, List<TableMove> moves) throws SQLException {
        long checks = 0;
        ahead.put(Stage.SWITCH, READS_PER_SECOND / 2);
        for (TableMove move : moves) {
            long rows = move.estimatedRows(bulk);
            int shards = move.from.layout().permanent().size()
                    + move.to.layout().permanent().size();
            estimatedRows += rows;
            checks += rows * Preflight.keysToCheck(move.from).size();
            ahead.merge(Stage.SET_OUT, shards * SHARD, Long::sum);
            ahead.merge(Stage.COPY, rows * workPerCopiedRow, Long::sum);
            ahead.merge(
                    Stage.COMPARE,
                    rows * (1 + (move.to.isBroadcast() ? move.to.nodes().size() : 1)),
                    Long::sum);
            ahead.merge(Stage.TIDY, shards * SHARD / 2, Long::sum);
            ahead.merge(Stage.SPREAD, rows * WRITE * move.indexTablesToSpread(), Long::sum);
        }
        expect(checks);
    }

    /** The stages before it are done, or need not be. One may come again. */
    synchronized void enter(Stage next) {
        bar.worked(leftOfStage);
        stage = next;
        bar.stage(next.text);
        long work = ahead.getOrDefault(next, 0L);
        // Without triggers, the copy and the comparison are part of the switch.
        ahead.keySet().removeIf(each -> each == next || (each.compareTo(next) < 0 && next != Stage.SWITCH));
        expect(work);
    }

    /** Begins the copy, of so many rows. Statistics may have been far off, as for a table that was just filled. */
    synchronized void enterCopy(long rows) {
        ahead.put(Stage.COPY, rows * workPerCopiedRow);
        ahead.computeIfPresent(Stage.COMPARE, (compare, work) -> work + 2 * Math.max(0, rows - estimatedRows));
        enter(Stage.COPY);
    }

    @Override
    public synchronized void advance(long rows) {
        if (stage == Stage.COPY) {
            bar.advance(rows);
            leftOfStage -= Math.min(leftOfStage, rows);
        }
        worked(rows * (stage == Stage.COPY ? workPerCopiedRow - 1 : 1));
    }

    @Override
    public synchronized void worked(long work) {
        bar.worked(work);
        expect(Math.max(0, leftOfStage - work));
    }

    /** @param work what is left of the present stage */
    @Override
    public synchronized void expect(long work) {
        leftOfStage = work;
        bar.expect(work + ahead.values().stream().mapToLong(Long::longValue).sum());
    }

    @Override
    public long done() {
        return bar.done();
    }

    @Override
    public void stage(String what) {
        bar.stage(what);
    }

    @Override
    public void close() {
        bar.close();
    }
}
