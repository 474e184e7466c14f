package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.commit.CommitObserver;
import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a transaction has done to index tables, on its own connections and beside them. */
public final class EntryUse implements CommitObserver {
    /** The heap keeps what it takes to withdraw them. */
    private static final int MOST_AHEAD = 10_000;

    private final Set<String> locked = new HashSet<>();
    private final List<Runnable> withdrawals = new ArrayList<>();
    private int ahead;
    private @Nullable String snapshotVariable;

    /** Call it in a transaction. */
    public static EntryUse of(StatementRun run) {
        return run.session.observer(EntryUse.class, EntryUse::new);
    }

    /** Runs work that locks entries of the table, or the gaps between them. */
    public static <T> T locking(StatementRun run, Table table, SqlSupplier<T> work) throws SQLException {
        if (!run.session.inTransaction()) {
            return work.get();
        }
        EntryUse use = of(run);
        use.locked.add(table.name());
        // Its own entries are newer than its snapshot if they were committed ahead.
        return use.snapshotVariable == null ? work.get() : run.session.withSetting(use.snapshotVariable, "0", work);
    }

    /** Not if the connection that would commit them might wait for this very transaction. */
    public boolean mayCommitAhead(Table table, int entries) {
        return !locked.contains(table.name()) && ahead + entries <= MOST_AHEAD;
    }

    /**
     * Notes entries that were committed on another connection.
     *
     * @param withdrawal is run if the transaction rolls back
     * @param variable that which makes a lock fail on a row that is newer than the snapshot, if it is on
     */
    public void committedAhead(int entries, Runnable withdrawal, @Nullable String variable) {
        ahead += entries;
        withdrawals.add(withdrawal);
        snapshotVariable = variable != null ? variable : snapshotVariable;
    }

    @Override
    public void ended(Ending ending) {
        if (ending == Ending.ROLLED_BACK) {
            withdrawals.forEach(Runnable::run);
        }
    }
}
