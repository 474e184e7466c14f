package io.shardjdbc.internal.route;

import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.read.Reads;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Lookups;
import io.shardjdbc.internal.plan.Direct;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.rows.Cursor;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Tries a query that names one row by a unique key on the shard that its entry names, with no lock on the entry. A row
 * that is found there is the only one with that key, whenever the entry was read.
 */
final class HintedRead {
    private HintedRead() {}

    /** Null if the answer is in doubt, as when the row has moved or its commit has not yet arrived. */
    static @Nullable Outcome attempt(StatementRun run, Plan.Read plan) throws SQLException {
        Direct direct = plan.direct();
        if (!direct.provesLookUps()
                || (plan.merge() == null
                        && direct.tables().stream().filter(Source::isSharded).count() > 1)) {
            return null;
        }
        Locator locator = new Locator(run, Lookups.Trust.HINT);
        Placement place = locator.direct();
        // A snapshot may have a row whose entry has gone.
        if (place == null
                || (locator.lookups.missed() && (plan.locking() != Plan.Locking.NONE || run.session.repeatsReads()))) {
            return null;
        }
        if (locator.lookups.made().isEmpty() || locator.lookups.missed()) {
            return Reads.direct(run, place);
        }
        // Of a stream, not every driver knows whether it has a row.
        Outcome outcome = NodeSender.send(
                run,
                NodeChoice.take(run, place.node),
                run.directText(place),
                run.parameters,
                run.options.withFetchSize(0));
        Cursor rows = outcome.rows();
        if (rows == null ? outcome.updateCount() > 0 : rows.row().isBeforeFirst()) {
            return outcome;
        }
        outcome.close();
        return null;
    }
}
