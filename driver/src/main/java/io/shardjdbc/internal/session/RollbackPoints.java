package io.shardjdbc.internal.session;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A transaction's open points, from the outermost in. */
final class RollbackPoints {
    private final List<RollbackPoint> open = new ArrayList<>();
    private final boolean readsCanFail;
    private int lastId;

    /** @param readsCanFail whether an error in a read fails the transaction, so that reads need savepoints too */
    RollbackPoints(boolean readsCanFail) {
        this.readsCanFail = readsCanFail;
    }

    RollbackPoint push(Transaction transaction, RollbackPoint.PointKind kind, @Nullable String name) {
        RollbackPoint point = new RollbackPoint(
                transaction, ++lastId, kind, name, transaction.environment(), transaction.preamble.size());
        open.add(point);
        return point;
    }

    List<RollbackPoint> open() {
        return open;
    }

    boolean contains(RollbackPoint point) {
        return open.lastIndexOf(point) >= 0;
    }

    /** Closes the points inside this one. */
    void closeInside(RollbackPoint point) {
        while (!open.isEmpty() && open.get(open.size() - 1).id() > point.id()) {
            open.remove(open.size() - 1);
        }
    }

    /** Closes the point and those inside it. */
    void close(RollbackPoint point) {
        closeInside(point);
        forget(point);
    }

    /** Closes this point alone. */
    void forget(RollbackPoint point) {
        int at = open.lastIndexOf(point);
        if (at >= 0) {
            open.remove(at);
        }
    }

    void clear() {
        open.clear();
    }

    /** The innermost point that passes the test. */
    @Nullable
    RollbackPoint find(Predicate<RollbackPoint> test) {
        for (int i = open.size() - 1; i >= 0; i--) {
            if (test.test(open.get(i))) {
                return open.get(i);
            }
        }
        return null;
    }

    boolean hasSavepoint() {
        return find(point -> point.kind() == RollbackPoint.PointKind.SAVEPOINT) != null;
    }

    /** Whether a point may have to undo work of this kind. */
    boolean concern(Access access) {
        if (open.isEmpty()) {
            return false;
        }
        return access.locks()
                || (readsCanFail && find(point -> point.kind() != RollbackPoint.PointKind.STATEMENT) != null);
    }

    /**
     * The latest point that a branch starting now can undo by starting again, with no savepoint; 0 for none. That
     * would give it a new snapshot, which the application's own savepoints must not do.
     */
    int coveredByStart() {
        return open.isEmpty() || hasSavepoint() ? 0 : open.get(open.size() - 1).id();
    }
}
