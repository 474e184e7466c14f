package io.shardjdbc.transaction;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A transaction's open scopes, from the outermost in. */
final class Scopes {
    private final List<Scope> open = new ArrayList<>();
    private final boolean readsCanFail;
    private int lastId;

    /** @param readsCanFail whether an error in a read fails the transaction, so that reads need savepoints too */
    Scopes(boolean readsCanFail) {
        this.readsCanFail = readsCanFail;
    }

    Scope push(Transaction transaction, Scope.Kind kind, @Nullable String name) {
        Scope scope =
                new Scope(transaction, ++lastId, kind, name, transaction.environment(), transaction.preamble.size());
        open.add(scope);
        return scope;
    }

    List<Scope> open() {
        return open;
    }

    boolean contains(Scope scope) {
        return open.lastIndexOf(scope) >= 0;
    }

    /** Closes the scopes inside this one. */
    void closeInside(Scope scope) {
        while (!open.isEmpty() && open.get(open.size() - 1).id() > scope.id()) {
            open.remove(open.size() - 1);
        }
    }

    /** Closes the scope and those inside it. */
    void close(Scope scope) {
        closeInside(scope);
        forget(scope);
    }

    /** Closes this scope alone. */
    void forget(Scope scope) {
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
    Scope find(Predicate<Scope> test) {
        for (int i = open.size() - 1; i >= 0; i--) {
            if (test.test(open.get(i))) {
                return open.get(i);
            }
        }
        return null;
    }

    boolean hasSavepoint() {
        return find(scope -> scope.kind() == Scope.Kind.SAVEPOINT) != null;
    }

    /** Whether a scope may have to undo work of this kind. */
    boolean concern(Access access) {
        if (open.isEmpty()) {
            return false;
        }
        return access.locks() || (readsCanFail && find(scope -> scope.kind() != Scope.Kind.STATEMENT) != null);
    }

    /**
     * The latest scope that a branch starting now can undo by starting again, with no savepoint; 0 for none. That
     * would give it a new snapshot, which the application's own savepoints must not do.
     */
    int coveredByStart() {
        return open.isEmpty() || hasSavepoint() ? 0 : open.get(open.size() - 1).id();
    }
}
