package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.session.Session;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Work whose outcome counts only if a check that follows it finds that nobody has got in its way. */
public final class CheckedAttempt {
    private static final class Disturbed extends SQLException {
        private static final long serialVersionUID = 1;
    }

    private CheckedAttempt() {}

    /** Null if the check failed. Work that {@code writes} has then been undone; other work keeps its locks. */
    public static @Nullable Outcome run(
            Session session, boolean writes, SqlSupplier<Outcome> work, SqlSupplier<Boolean> undisturbed)
            throws SQLException {
        SqlSupplier<Outcome> checked = () -> {
            Outcome outcome = work.get();
            try {
                if (undisturbed.get()) {
                    return outcome;
                }
                throw new Disturbed();
            } catch (SQLException | RuntimeException e) {
                try (outcome) {
                    throw e;
                }
            }
        };
        try {
            return writes ? session.atomically(checked) : checked.get();
        } catch (Disturbed e) {
            session.checkCancelled();
            return null;
        }
    }
}
