package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Locks;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.ids.Ids;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.session.Session;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The connections and locks of one running statement. An atomic change uses the session's transaction. Any other uses
 * helper connections in autocommit, and has to record its progress and clear up after itself.
 */
final class RunningDdl implements NodeAccess, AutoCloseable {
    final Catalog catalog;
    final Layout layout;
    final Ids ids;
    final Databases databases;
    final Locks locks;
    final boolean atomic;

    /** Set by a command whose answer is rows. */
    @Nullable
    StoredRows rows;

    private long count;
    private @Nullable SQLWarning warnings;
    private final Transactions transactions;
    private final Session session;
    private final Map<Node, Lease> helpers = new HashMap<>();

    RunningDdl(
            Catalog catalog,
            Ids ids,
            Transactions transactions,
            Session session,
            boolean atomic,
            boolean waiterHoldsRows) {
        this.catalog = catalog;
        this.layout = catalog.layout();
        this.ids = ids;
        this.transactions = transactions;
        this.session = session;
        this.atomic = atomic;
        this.databases = new Databases(layout, this);
        this.locks = new Locks(catalog, databases, waiterHoldsRows, session::checkCancelled);
    }

    @Override
    public <T extends @Nullable Object> T on(Node node, SqlFunction<Connection, T> work) throws SQLException {
        return atomic ? session.on(node, work) : writing(node, work);
    }

    @Override
    public <T extends @Nullable Object> T writing(Node node, SqlFunction<Connection, T> work) throws SQLException {
        if (atomic) {
            return session.writing(node, work);
        }
        Lease helper = helper(node);
        try {
            return work.apply(helper.connection());
        } catch (SQLException e) {
            throw helper.failed(e);
        }
    }

    @Override
    public boolean inTransaction() {
        return atomic;
    }

    private Lease helper(Node node) throws SQLException {
        Lease lease = helpers.get(node);
        if (lease == null) {
            lease = session.helper(node);
            helpers.put(node, lease);
        }
        return lease;
    }

    /** Runs one of the user's statements, which cancel and the timeout can stop. */
    @Nullable
    StoredRows run(DdlStep step) throws SQLException {
        session.checkCancelled();
        return atomic ? runInSession(step) : run(helper(step.node()), step.sql());
    }

    /** For a physical table whose rows the answer's count has from another already. */
    void runUncounted(DdlStep step) throws SQLException {
        long counted = count;
        run(step);
        count = counted;
    }

    @Nullable
    StoredRows runInSession(DdlStep step) throws SQLException {
        try (Lease lease = session.lease(step.node(), Access.WRITE)) {
            return run(lease, step.sql());
        }
    }

    private @Nullable StoredRows run(Lease lease, String sql) throws SQLException {
        try (Statement statement = lease.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            boolean hasRows = lease.run(statement, () -> statement.execute(sql));
            // The first physical statement is the model shard's, and the others would only repeat what it says.
            warnings = warnings == null ? statement.getWarnings() : warnings;
            if (!hasRows) {
                count += Math.max(statement.getLargeUpdateCount(), 0);
                return null;
            }
            try (ResultSet rows = statement.getResultSet()) {
                return StoredRows.copyOf(rows);
            }
        }
    }

    /** Raises as a warning what IF NOT EXISTS keeps from being an error. */
    void note(SQLException excused) {
        if (layout.has(Feature.DIAGNOSTICS)) {
            warnings = new SQLWarning(excused.getMessage(), null, excused.getErrorCode());
        }
    }

    /** Runs a statement whose object the node may lack for good reason. */
    void runIfThere(DdlStep step) throws SQLException {
        try {
            if (atomic) {
                session.attempt(() -> {
                    run(step);
                    return true;
                });
            } else {
                run(step);
            }
        } catch (SQLException e) {
            if (!layout.ddl().isMissingObject(e)) {
                throw e;
            }
        }
    }

    /** Tells every process of a change that is done. One in a transaction is told of when that ends. */
    void announce() throws SQLException {
        if (!atomic) {
            catalog.announce();
        }
    }

    SchemaChanges.Answer answer() {
        SQLWarning first = null;
        for (SQLWarning raised = warnings; raised != null; raised = raised.getNextWarning()) {
            SQLWarning named = new SQLWarning(
                    catalog.logical(String.valueOf(raised.getMessage())), raised.getSQLState(), raised.getErrorCode());
            if (first == null) {
                first = named;
            } else {
                first.setNextWarning(named);
            }
        }
        return new SchemaChanges.Answer(rows, count, first);
    }

    Records records() throws SQLException {
        return databases.records();
    }

    /** Null if the table does not exist. */
    @Nullable
    Table find(TableLayout table) throws SQLException {
        return new TableAssembler(databases).find(table, table.model(), records());
    }

    Table require(TableLayout table) throws SQLException {
        return new TableAssembler(databases).require(table);
    }

    /** Refuses a table of which one row is written on several nodes, where the nodes cannot commit as one. */
    void requireAtomicWrites(Table table) throws SQLException {
        if (table.isBroadcast() && table.nodes().size() > 1) {
            transactions.requireAtomicCommit("The broadcast table " + table.name());
        } else if (!IndexTables.missing(table).isEmpty() && table.nodes().size() > 1) {
            transactions.requireAtomicCommit("The key %s of %s, which lacks the shard key,"
                    .formatted(IndexTables.missing(table).get(0).name(), table.name()));
        }
        // The account that runs the application may have no right to make them.
        transactions.createTables();
    }

    /** False after MySQL's {@code SET foreign_key_checks = 0}. */
    boolean checksForeignKeys() throws SQLException {
        String query = layout.ddl().foreignKeyChecksQuery();
        return query == null || on(layout.defaultNode(), connection -> Queries.any(connection, query));
    }

    @Override
    public void close() throws SQLException {
        try {
            locks.close();
        } finally {
            helpers.values().forEach(Lease::close);
        }
    }
}
