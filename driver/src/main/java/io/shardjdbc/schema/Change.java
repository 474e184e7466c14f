package io.shardjdbc.schema;

import io.shardjdbc.catalog.Catalog;
import io.shardjdbc.catalog.Databases;
import io.shardjdbc.catalog.IndexTables;
import io.shardjdbc.catalog.Layout;
import io.shardjdbc.catalog.Locks;
import io.shardjdbc.catalog.Records;
import io.shardjdbc.catalog.Table;
import io.shardjdbc.catalog.TableLayout;
import io.shardjdbc.catalog.TableReader;
import io.shardjdbc.dialect.Queries;
import io.shardjdbc.error.SqlState;
import io.shardjdbc.ids.Ids;
import io.shardjdbc.node.Node;
import io.shardjdbc.node.NodeAccess;
import io.shardjdbc.node.SqlFunction;
import io.shardjdbc.rows.StoredRows;
import io.shardjdbc.schema.SchemaChanges.Step;
import io.shardjdbc.transaction.Access;
import io.shardjdbc.transaction.Lease;
import io.shardjdbc.transaction.Session;
import io.shardjdbc.transaction.Transactions;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The connections and locks of one running statement. An atomic change uses the session's transaction. Any other uses
 * helper connections in autocommit, and has to record its progress and clear up after itself.
 */
final class Change implements NodeAccess, AutoCloseable {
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

    Change(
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
    StoredRows run(Step step) throws SQLException {
        session.checkCancelled();
        return atomic ? runInSession(step) : run(helper(step.node()), step.sql());
    }

    /** For a physical table whose rows the answer's count has from another already. */
    void runUncounted(Step step) throws SQLException {
        long counted = count;
        run(step);
        count = counted;
    }

    @Nullable
    StoredRows runInSession(Step step) throws SQLException {
        try (Lease lease = session.lease(step.node(), Access.WRITE)) {
            return run(lease, step.sql());
        }
    }

    private @Nullable StoredRows run(Lease lease, String sql) throws SQLException {
        try (Statement statement = lease.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            boolean hasRows = lease.run(statement, () -> statement.execute(sql));
            // The first physical statement is the face's, and the others would only repeat what it says.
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

    /** Runs a statement whose object the node may lack for good reason. */
    void runIfThere(Step step) throws SQLException {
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
        return databases.store().read();
    }

    /** Null if the table does not exist. */
    @Nullable
    Table find(TableLayout table) throws SQLException {
        Records records = records();
        return records.isHalfMade(table.name()) ? null : new TableReader(databases).read(table, table.face(), records);
    }

    Table require(TableLayout table) throws SQLException {
        return new TableReader(databases).require(table);
    }

    /** Refuses a table of which one row is written on several nodes, where the nodes cannot commit as one. */
    void requireAtomicWrites(Table table) throws SQLException {
        if (table.isBroadcast() && table.nodes().size() > 1) {
            transactions.requireAtomicCommit("The broadcast table " + table.name());
        } else if (!IndexTables.missing(table).isEmpty() && !table.nodes().equals(List.of(layout.home()))) {
            transactions.requireAtomicCommit("The key %s of %s, which lacks the shard key,"
                    .formatted(IndexTables.missing(table).get(0).name(), table.name()));
        }
        // The account that runs the application may have no right to make them.
        transactions.createTables();
    }

    /** False after MySQL's {@code SET foreign_key_checks = 0}. */
    boolean checksForeignKeys() throws SQLException {
        return !layout.dialect().isMySqlFamily()
                || on(
                        layout.home(),
                        connection -> Queries.any(connection, "SELECT 1 FROM DUAL WHERE @@foreign_key_checks"));
    }

    /** Whether the error is the driver's objection to a table, and not a node's failure. */
    static boolean isRefusal(SQLException error) {
        return SqlState.CONFIGURATION.equals(error.getSQLState()) || SqlState.REFUSED.equals(error.getSQLState());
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
