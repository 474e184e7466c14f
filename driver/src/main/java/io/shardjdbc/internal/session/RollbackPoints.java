package io.shardjdbc.internal.session;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A transaction's open scopes, from the outermost in. */
final class RollbackPoints {
    private final List<RollbackPoint> open = new ArrayList<>();
    private final boolean readsCanFail;
    private int lastId;

    /** @param readsCanFail whether an error in a read fails the transaction, so that reads need savepoints too */
    RollbackPoints(boolean readsCanFail) {
        this.readsCanFail = readsCanFail;
    }

    RollbackPoint push(Transaction transaction, RollbackPoint.Kind kind, @Nullable String name) {
        RollbackPoint scope = new RollbackPoint(
                transaction, ++lastId, kind, name, transaction.environment(), transaction.preamble.size());
        open.add(scope);
        return scope;
    }

    List<RollbackPoint> open() {
        return open;
    }

    boolean contains(RollbackPoint scope) {
        return open.lastIndexOf(scope) >= 0;
    }

    /** Closes the scopes inside this one. */
    void closeInside(RollbackPoint scope) {
        while (!open.isEmpty() && open.get(open.size() - 1).id() > scope.id()) {
            open.remove(open.size() - 1);
        }
    }

    /** Closes the scope and those inside it. */
    void close(RollbackPoint scope) {
        closeInside(scope);
        forget(scope);
    }

    /** Closes this scope alone. */
    void forget(RollbackPoint scope) {
        int at = open.lastIndexOf(scope);
        if (at >= 0) {
            open.remove(at);
        }
    }

    void clear() {
        open.clear();
    }

    /** The innermost scope that passes the test. */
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
        return find(scope -> scope.kind() == RollbackPoint.Kind.SAVEPOINT) != null;
    }

    /** Whether a scope may have to undo work of this kind. */
    boolean concern(Access access) {
        if (open.isEmpty()) {
            return false;
        }
        return access.locks() || (readsCanFail && find(scope -> scope.kind() != RollbackPoint.Kind.STATEMENT) != null);
    }

    /**
     * The latest scope that a branch starting now can undo by starting again, with no savepoint; 0 for none. That
     * would give it a new snapshot, which the application's own savepoints must not do.
     */
    int coveredByStart() {
        return open.isEmpty() || hasSavepoint() ? 0 : open.get(open.size() - 1).id();
    }
}
