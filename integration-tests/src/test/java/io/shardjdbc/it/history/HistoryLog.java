package io.shardjdbc.it.history;

import io.shardjdbc.it.history.Observation.Reply;
import java.sql.SQLException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Records what all clients do. */
final class HistoryLog {
    interface Attempt {
        List<List<Long>> run(long id) throws SQLException;
    }

    private final AtomicLong order = new AtomicLong(1);
    private final Queue<Observation> observations = new ConcurrentLinkedQueue<>();

    Observation record(OperationKind kind, long key, long other, BooleanSupplier failedInDoubt, Attempt attempt) {
        long id = nextId();
        List<List<Long>> rows = List.of();
        Reply reply = Reply.DONE;
        String error = "";
        try {
            rows = attempt.run(id);
        } catch (SQLException e) {
            error = e.getSQLState() + " " + e.getMessage();
            if (error.matches("(?s)(23000|23505).*")) {
                reply = Reply.DUPLICATE;
            } else {
                reply = failedInDoubt.getAsBoolean() ? Reply.UNKNOWN : Reply.FAILED;
            }
        }
        Observation observation = new Observation(id, nextId(), kind, key, other, reply, rows, error);
        observations.add(observation);
        return observation;
    }

    long nextId() {
        return order.getAndIncrement();
    }

    long doneSince(long id, OperationKind kind) {
        return observations.stream()
                .filter(seen -> seen.began() > id && seen.isDone() && seen.kind() == kind)
                .count();
    }

    List<Observation> all() {
        return List.copyOf(observations);
    }
}
