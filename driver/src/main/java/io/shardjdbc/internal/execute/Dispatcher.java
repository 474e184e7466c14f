package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.ReshardNote;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.ids.LastIds;
import io.shardjdbc.internal.monitor.NodeTraffic;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Session;
import java.sql.SQLException;

/**
 * One logical connection, as a statement that is running sees it: what it keeps from one statement to the next, and how
 * to run a further text within the current one. One thread at a time.
 */
public abstract class Dispatcher {
    public static final Binding[] NO_PARAMETERS = {};

    protected final Cluster cluster;
    protected final Session session;
    public final LastIds lastIds;
    public final ReadWarnings readWarnings = new ReadWarnings();

    /** Where requests to the nodes are counted: that of the innermost statement that is running. */
    public NodeTraffic traffic = NodeTraffic.stray();

    /** Where a statement goes that any node could run, so that a transaction stays on as few as it can. */
    public Node lastNode;

    /** Whether the last statement went to the default node as it was, with none of the driver's after it. */
    public boolean lastWasSentAlone;

    /** How many of the driver's own statements are running inside one another. */
    public int depth;

    /** A version of the catalog that this process had before the current transaction began to work. */
    private long versionBeforeWork;

    protected Dispatcher(Cluster cluster, Session session) {
        this.cluster = cluster;
        this.session = session;
        this.versionBeforeWork = cluster.catalog().lastVersion();
        this.lastIds = new LastIds(cluster.ids(), cluster.catalog(), session);
        this.lastNode = cluster.nodes().defaultNode();
    }

    /**
     * The version of the catalog since which a table's changes concern a statement. That is its plan's, unless a reshard has
     * switched the table since the transaction began to work: its snapshots would show the new shards half filled.
     */
    long versionFor(StatementRun run) {
        Catalog catalog = cluster.catalog();
        if (versionBeforeWork != catalog.lastVersion()) {
            if (!session.hasWorked()) {
                versionBeforeWork = catalog.lastVersion();
            } else if (run.compiled.plan != null && catalog.layout().followed().switchedSince(versionBeforeWork, run)) {
                return Math.min(versionBeforeWork, run.compiled.version);
            }
        }
        return run.compiled.version;
    }

    /** Fails if a reshard has switched a table of the statement's since the version that it fits. */
    void requireSameLayout(StatementRun run, boolean mayStartAgain) throws SQLException {
        Catalog catalog = cluster.catalog();
        if (catalog.layout().followed().switchedSince(run.fitsVersion(), run)) {
            String reason = "A table has moved to a new layout meanwhile. Run the transaction again.";
            versionBeforeWork = catalog.lastVersion();
            session.giveWay(reason);
            throw mayStartAgain ? new TableChanged("a table") : Errors.deadlock(reason);
        }
    }

    /** A reshard that tries its fence again and again can outlast a slow statement's plans, which is no reason to refuse it. */
    public SQLException afterLastPlan(TableChanged change) throws SQLException {
        if (ReshardNote.in(cluster.catalog().lastRecords()) == null) {
            return change;
        }
        String reason = "A reshard kept interrupting this statement. Run the transaction again.";
        session.giveWay(reason);
        return Errors.deadlock(reason);
    }

    public Session session() {
        return session;
    }

    public Cluster cluster() {
        return cluster;
    }

    /** The error as the user is to see it, with the user's names. */
    public SQLException logical(SQLException error) {
        // A reshard's DDL locks both tables of a foreign key, in an order that an application may take the other way
        // round.
        if (SqlState.isIn(error, SqlState.LOCK_CYCLE)
                && cluster.catalog().layout().followed().reshardedSince(versionBeforeWork)) {
            SQLException retry = Errors.deadlock("The transaction met a deadlock during a reshard. Run it again.");
            retry.initCause(error);
            return retry;
        }
        return cluster.catalog().logical(cluster.policies.explain(error));
    }

    /** Runs a text of any kind. */
    public abstract Outcome dispatch(PreparedText prepared, Binding[] parameters, Options options) throws SQLException;

    /** Whether the text needs nothing done before or after its plan. */
    public abstract boolean isPlain(PreparedText prepared) throws SQLException;

    /** Plans a text, and runs nothing yet. */
    public abstract StatementRun start(PreparedText prepared, Binding[] parameters, Options options)
            throws SQLException;

    /** Plans a text and runs the plan. */
    public abstract Outcome run(PreparedText prepared, Binding[] parameters, Options options) throws SQLException;

    /** As {@link #run}, for a text that the driver has made within a statement. */
    public Outcome nested(PreparedText prepared, Binding[] parameters, Options options) throws SQLException {
        depth++;
        try {
            return run(prepared, parameters, options);
        } finally {
            depth--;
        }
    }

    /** Runs a logical statement of the driver's own. */
    public Outcome internal(Sql sql) throws SQLException {
        return nested(cluster.compiler.prepare(sql.text(), session.syntax(), true), sql.bindings(), Options.DEFAULT);
    }
}
