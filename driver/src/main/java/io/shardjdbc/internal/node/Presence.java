package io.shardjdbc.internal.node;

import io.shardjdbc.internal.dialect.transaction.PresenceDialect.Seat;
import org.jspecify.annotations.Nullable;

/** One physical connection's lock on its server, and the statement that is on its way over it. Thread-safe. */
public final class Presence {
    /** A statement, as far as a change to a table must know it. */
    public interface TableUser {
        /** The latest version of the catalog that the statement is known to fit. */
        long fitsVersion();

        boolean uses(String table);
    }

    private final Seat seat;
    private boolean inDoubt;
    private volatile @Nullable TableUser sending;

    /** Whether it has been seen to outlast a stay in an application's pool, which may reset its connections. */
    volatile boolean lasts;

    Presence(Seat seat) {
        this.seat = seat;
    }

    public Seat seat() {
        return seat;
    }

    /** Whether the connection has run stored code since it was last seen to have its seat. For its borrower alone. */
    public boolean isInDoubt() {
        return inDoubt;
    }

    public void setInDoubt(boolean doubted) {
        inDoubt = doubted;
    }

    public @Nullable TableUser sending() {
        return sending;
    }

    /** Null once the server has answered. */
    public void setSending(@Nullable TableUser statement) {
        sending = statement;
    }
}
