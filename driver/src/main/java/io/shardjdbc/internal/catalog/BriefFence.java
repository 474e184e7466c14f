package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A reshard's fence, which gives up rather than keep statements waiting. Transactions that meet it give way at once, since
 * it may be waiting for them.
 */
public final class BriefFence implements AutoCloseable {

    /** Why the process behind a connection could not follow the reshard. */
    public record Objection(Node node, long connection, String reason) {}

    private final Catalog catalog;
    private final Databases locked;
    private final List<String> tables;
    private final Locks locks;
    private @Nullable RollCall canvass;

    /** Holds nothing yet. {@code locked} must keep to one connection on the default node. */
    public BriefFence(Catalog catalog, Databases locked, List<String> tables) {
        this.catalog = catalog;
        this.locked = locked;
        this.tables = tables;
        this.locks = new Locks(catalog, locked, false, Cancellation.NEVER);
    }

    /**
     * Holds up no statement. Lets replicas catch up, and ends the connections of processes that do not answer, for which the
     * fence would have no time.
     */
    public List<Objection> canvass() throws SQLException {
        ChangeWait wait = ChangeWait.begin(catalog.layout(), tables, false);
        RollCall call = call(tables, false).raiseEpochs(true);
        call.enforce(locked.access(), wait::pause);
        canvass = call;
        return call.objections();
    }

    /**
     * After {@link #canvass}: whether, in time, every process has finished its statements on the tables, and could follow the reshard.
     *
     * @param views those of the tables. A statement that leaves a view to the default node names no table.
     */
    public boolean raise(List<String> views, Deadline deadline) throws SQLException {
        List<String> fenced = Stream.concat(tables.stream(), views.stream()).toList();
        if (!locks.takeFences(fenced, deadline)) {
            return false;
        }
        RollCall call = call(fenced, true);
        try {
            call.raiseEpochs(true, deadline);
        } catch (SQLException e) {
            if (SqlState.REFUSED.equals(e.getSQLState())) {
                // A replica is behind.
                return false;
            }
            throw e;
        }
        return call.hasConsent(deadline, Objects.requireNonNull(canvass))
                && call.objections().isEmpty();
    }

    private RollCall call(List<String> names, boolean awaitsStatements) throws SQLException {
        return new RollCall(catalog, ChangeNotice.about(names, awaitsStatements).ofReshard());
    }

    @Override
    public void close() throws SQLException {
        locks.close();
    }
}
