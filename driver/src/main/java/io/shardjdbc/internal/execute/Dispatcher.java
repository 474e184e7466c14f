package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.ids.LastIds;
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

    /** Where a statement goes that any node could run, so that a transaction stays on as few as it can. */
    public Node lastNode;

    /** Whether the last statement went to the default node as it was, with none of the driver's after it. */
    public boolean lastWasSentAlone;

    /** How many of the driver's own statements are running inside one another. */
    public int depth;

    protected Dispatcher(Cluster cluster, Session session) {
        this.cluster = cluster;
        this.session = session;
        this.lastIds = new LastIds(cluster.ids(), cluster.catalog(), session);
        this.lastNode = cluster.nodes().defaultNode();
    }

    public Session session() {
        return session;
    }

    public Cluster cluster() {
        return cluster;
    }

    /** The error with the user's names in it. */
    public SQLException logical(SQLException error) {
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
