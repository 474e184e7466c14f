package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.dialect.transaction.PresenceDialect;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Presence;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The last step before a statement goes to a node. It marks the connection's presence and then looks at the epochs; a
 * process that learns of a change notes the epoch and then looks at the presences. So either the statement sees the
 * change, or the change waits for the statement.
 */
final class SendFence {
    private SendFence() {}

    /** Returns what to run, which is the execution itself as a rule. {@link #answered} must follow. */
    static <T extends @Nullable Object> SqlSupplier<T> pass(StatementRun run, Link link, SqlSupplier<T> execution)
            throws SQLException {
        Presence presence = link.presence();
        mark(run, presence);
        if (run.compiled.effects.releasesAllLocks()) {
            return () -> {
                link.giveUpPresence();
                return execution.get();
            };
        }
        if (presence != null && run.compiled.plan == null) {
            if (run.compiled.effects.callsUnknown() || run.tokens.isAny(0, "CALL", "DO", "EXECUTE")) {
                presence.setInDoubt(true);
            }
            return execution;
        }
        if (presence != null && !presence.isInDoubt()) {
            return execution;
        }
        // Only now is the connection free of any rows that it was streaming.
        return () -> {
            // A routine that was made past the driver may release all locks.
            if (presence != null && PresenceDialect.of(run.dialect()).holds(link.connection(), presence.seat())) {
                presence.setInDoubt(false);
            } else {
                mark(run, link.regainPresence());
            }
            return execution.get();
        };
    }

    static void answered(Link link) {
        setSending(link.presence(), null);
    }

    private static void mark(StatementRun run, @Nullable Presence presence) throws SQLException {
        setSending(presence, run);
        while (run.cluster.catalog().outdates(run)) {
            setSending(presence, null);
            run.catchUp();
            setSending(presence, run);
        }
    }

    private static void setSending(@Nullable Presence presence, @Nullable StatementRun run) {
        if (presence != null) {
            presence.setSending(run);
        }
    }
}
