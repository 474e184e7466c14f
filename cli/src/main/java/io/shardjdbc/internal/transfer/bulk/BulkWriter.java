package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.bulk.BulkDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Gathers rows into batches and writes them on several connections at once. A table is written by one of them only, so
 * its rows keep their order. Each batch commits by itself. Rows in memory are bounded: adding waits when writers lag.
 */
public final class BulkWriter implements AutoCloseable {
    private static final int LANES_IN_ALL = 8;
    private static final int MOST_LANES_PER_NODE = 4;
    private static final int GATHERED_BYTES = 24 << 20;
    private static final int QUEUED_BYTES = 16 << 20;

    private final int lanesPerNode;
    private final Map<Node, List<Lane>> lanes = new HashMap<>();
    private final Map<Shard, PendingRows> batches = new HashMap<>();
    private final Semaphore room = new Semaphore(QUEUED_BYTES);
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private long gathered;

    /** By the shard's number, which spares most rows the hash of a {@link Shard}. */
    private final @Nullable PendingRows[] recent = new PendingRows[256];

    private record Lane(Link link, ExecutorService thread) {}

    private static final class PendingRows {
        final Lane lane;
        final Shard target;
        final RowFormat format;
        final boolean speaksLines;
        List<@Nullable Object[]> rows = new ArrayList<>();
        ByteList lines = new ByteList(0);
        long bytes;

        PendingRows(Lane lane, Shard target, RowFormat format) throws SQLException {
            this.speaksLines = RowFormat.speaksLines(lane.link().connection());
            this.lane = lane;
            this.target = target;
            this.format = format;
        }
    }

    public BulkWriter(Nodes nodes) {
        lanesPerNode = Math.max(
                1, Math.min(MOST_LANES_PER_NODE, LANES_IN_ALL / nodes.all().size()));
    }

    /** Fails if an earlier batch has. */
    public void add(Shard target, RowFormat format, @Nullable Object[] row) throws SQLException {
        PendingRows batch = batch(target, format);
        batch.rows.add(row);
        added(batch, RowFormat.bytes(row));
    }

    /** As {@link #add}, for one of the {@link RowLines}. */
    public void addLine(Shard target, RowFormat format, byte[] line) throws SQLException {
        PendingRows batch = batch(target, format);
        if (batch.speaksLines) {
            batch.lines.add(line, 0, line.length);
            added(batch, line.length);
        } else {
            add(target, format, RowLines.decode(line));
        }
    }

    private PendingRows batch(Shard target, RowFormat format) throws SQLException {
        int slot = Math.floorMod(target.index(), recent.length);
        PendingRows batch = recent[slot];
        if (batch == null || !batch.target.equals(target)) {
            batch = Each.computeIfAbsent(
                    batches, target, first -> new PendingRows(nextLane(target.node()), target, format));
            recent[slot] = batch;
        }
        return batch;
    }

    private void added(PendingRows batch, long bytes) throws SQLException {
        batch.bytes += bytes;
        gathered += bytes;
        if (batch.bytes >= BatchInserter.BATCH_BYTES) {
            send(batch);
        } else if (gathered >= GATHERED_BYTES) {
            sendAll();
        }
    }

    /** Returns once every row so far is committed. */
    public void flush() throws SQLException {
        sendAll();
        batches.clear();
        Arrays.fill(recent, null);
        room.acquireUninterruptibly(QUEUED_BYTES);
        room.release(QUEUED_BYTES);
        requireNoFailure();
    }

    private Lane nextLane(Node node) throws SQLException {
        List<Lane> ofNode = lanes.computeIfAbsent(node, first -> new ArrayList<>());
        if (ofNode.size() < lanesPerNode) {
            Link link = BulkConnections.borrow(node);
            ofNode.add(new Lane(link, Executors.newSingleThreadExecutor()));
            // Batches of one table arrive in any order, so a row may come before the one that it refers to.
            new BulkDialect(node.server().dialect()).skipKeyChecks(link.connection());
        } else {
            Collections.rotate(ofNode, -1);
        }
        return ofNode.get(ofNode.size() - 1);
    }

    private void sendAll() throws SQLException {
        for (PendingRows batch : batches.values()) {
            if (batch.bytes > 0) {
                send(batch);
            }
        }
    }

    private void send(PendingRows batch) throws SQLException {
        requireNoFailure();
        List<@Nullable Object[]> rows = batch.rows;
        ByteList lines = batch.lines;
        boolean large = batch.bytes > BatchInserter.SMALL_BYTES;
        int share = (int) Math.min(QUEUED_BYTES, large ? Math.max(batch.bytes, QUEUED_BYTES / 2) : batch.bytes);
        gathered -= batch.bytes;
        batch.rows = new ArrayList<>();
        batch.lines = new ByteList(0);
        batch.bytes = 0;
        room.acquireUninterruptibly(share);
        batch.lane.thread().execute(() -> {
            try {
                if (failure.get() == null) {
                    Connection connection = batch.lane.link().connection();
                    if (!rows.isEmpty()) {
                        BatchInserter.write(connection, batch.target.qualifiedName(), batch.format, rows);
                    }
                    if (lines.size() > 0) {
                        BatchInserter.copy(connection, batch.target.qualifiedName(), batch.format, lines);
                    }
                    if (large) {
                        // Gives the large buffer back.
                        Queries.execute(connection, "SELECT 1");
                    }
                }
            } catch (SQLException | RuntimeException | Error e) {
                failure.compareAndSet(null, e);
            } finally {
                room.release(share);
            }
        });
    }

    private void requireNoFailure() throws SQLException {
        Throwable first = failure.get();
        if (first instanceof SQLException error) {
            throw error;
        } else if (first != null) {
            throw new IllegalStateException("A batch was not written", first);
        }
    }

    /** Drops what was not flushed, and returns once nothing is being written any more. */
    @Override
    public void close() {
        failure.compareAndSet(null, new IllegalStateException("The writer is closed"));
        room.acquireUninterruptibly(QUEUED_BYTES);
        room.release(QUEUED_BYTES);
        lanes.values().stream().flatMap(List::stream).forEach(lane -> {
            lane.thread().shutdown();
            lane.link().discard();
        });
    }
}
