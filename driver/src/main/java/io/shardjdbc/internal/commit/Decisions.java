package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.dialect.transaction.Pipeline;
import io.shardjdbc.internal.dialect.transaction.TwoPhaseDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The table {@code shard_decision}, which has a row for each transaction that is to commit.
 *
 * <p>A coordinator inserts the row <em>before</em> any branch prepares, and commits it after all have. So whoever finds
 * a prepared branch can learn its fate by inserting the same key. That waits while the coordinator lives; it meets a
 * duplicate if the coordinator committed; and if it succeeds, the coordinator's transaction has ended for good without
 * a commit. No clock decides whether a process is dead.
 */
final class Decisions {
    /** How long a row outlives its transaction, so that a coordinator that lost its connection can usually still be told. */
    static final Duration KEPT = Duration.ofSeconds(15);

    private static final String COMMIT = "C";
    private static final String MANAGED = "P";
    private static final int DELETED_AT_ONCE = 500;
    private static final int NETWORK_TIMEOUT_MILLIS = 15_000;

    /** What is to become of a prepared branch. */
    enum Verdict {
        COMMIT,
        ROLL_BACK,
        /** Its coordinator is still at work, or a transaction manager has yet to say. */
        WAIT
    }

    private final TwoPhaseDialect dialect;
    private final QueryDialect queries;
    private final NodeDriver driver;
    private final DriverTable table;

    /** The nodes where this account may not delete. Those who write the rows will. */
    private final Set<Node> readOnly = ConcurrentHashMap.newKeySet();

    Decisions(Dialect database, NodeDriver driver) {
        this.driver = driver;
        this.dialect = TwoPhaseDialect.of(database);
        this.queries = new QueryDialect(database);
        this.table = new DriverTable(
                "shard_decision",
                "id VARCHAR(64) NOT NULL, state CHAR(1) NOT NULL, nodes " + dialect.longText()
                        + " NOT NULL, xid VARCHAR(300) NOT NULL, decided_at BIGINT NOT NULL,"
                        + " CONSTRAINT shard_decision_pkey PRIMARY KEY (id)",
                database);
    }

    /** Returns its full name. */
    String createTable(Node node) throws SQLException {
        return table.on(node);
    }

    /** Runs the driver's own short work, which must not hang on a silent node. */
    static <T extends @Nullable Object> T onHelper(Node node, SqlFunction<Link, T> work) throws SQLException {
        Link link = node.helpers().borrowOrOverflow(Cancellation.NEVER);
        return link.useOnce(connection -> {
            link.setNetworkTimeout(NETWORK_TIMEOUT_MILLIS);
            return work.apply(link);
        });
    }

    /**
     * Inserts the row in the connection's transaction, together with the writes that are in the pipeline.
     *
     * @param xid the transaction manager's name for it, if the decision is left to one; else empty
     */
    void insert(Connection connection, Pipeline pipeline, TransactionId id, List<Participant> participants, String xid)
            throws SQLException {
        String nodes = Each.join(
                participants, ",", branch -> TransactionId.tag(branch.node().name()));
        String values = pipeline.values(id.text(), xid.isEmpty() ? COMMIT : MANAGED, nodes, xid);
        pipeline.add("INSERT INTO " + table.on(id.decider()) + " (id, state, nodes, xid, decided_at) "
                + dialect.decisionRow(values + ", " + dialect.now()));
        try {
            pipeline.send(connection);
        } catch (SQLException e) {
            table.wasMissing(id.decider(), e);
            throw e;
        }
    }

    /** Holds only for a transaction whose row is known to have been inserted, as that of a prepared branch is. */
    Verdict verdict(TransactionId id, int waitSeconds) throws SQLException {
        String name = table.on(id.decider());
        return onHelper(id.decider(), link -> {
            Connection connection = link.connection();
            link.setAutoCommit(false);
            link.shortenLockWaits(waitSeconds);
            try {
                // Never committed: it only has to get past the coordinator's lock.
                insert(connection, new Pipeline(driver), id, List.of(), "");
                return Verdict.ROLL_BACK;
            } catch (SQLException e) {
                if (link.isLockTimeout(e)) {
                    return Verdict.WAIT;
                }
                if (!queries.isDuplicateKey(e)) {
                    throw e;
                }
            }
            connection.rollback();
            String state = Queries.value(connection, "SELECT state FROM " + name + " WHERE id = ?", id.text());
            return COMMIT.equals(state) ? Verdict.COMMIT : Verdict.WAIT;
        });
    }

    /** Names, in no particular form, for the transactions that have inserted a row and not yet ended. */
    Set<String> undecided(Node node) throws SQLException {
        return table.ifThere(
                node, Set.of(), name -> onHelper(node, link -> dialect.writersOf(link.connection(), name)));
    }

    /** Records a transaction manager's decision. Returns false if the transaction was not waiting for one. */
    boolean decide(TransactionId id, boolean commit) throws SQLException {
        String name = table.on(id.decider());
        String change = commit
                ? "UPDATE " + name + " SET state = '" + COMMIT + "', decided_at = " + dialect.now()
                : "DELETE FROM " + name;
        return onHelper(id.decider(), link -> {
            int rows = Queries.update(link.connection(), change + " WHERE id = ? AND state = ?", id.text(), MANAGED);
            dialect.flush(link.connection());
            return rows > 0;
        });
    }

    /** Keeps a commit's row for good. */
    void keep(TransactionId id) throws SQLException {
        String sql = "UPDATE " + table.on(id.decider()) + " SET decided_at = " + Long.MAX_VALUE + " WHERE id = ?";
        onHelper(id.decider(), link -> Queries.update(link.connection(), sql, id.text()));
    }

    /** By id, the names that transaction managers have for the transactions that wait for their decision. */
    Map<String, String> awaitingManager(Node node) throws SQLException {
        return select(node, "xid", "state = '" + MANAGED + "'");
    }

    /** By id, the tags of the nodes with prepared branches, for the commits that nobody will ask about any more. */
    Map<String, String> expired(Node node) throws SQLException {
        if (readOnly.contains(node)) {
            return Map.of();
        }
        return select(
                node, "nodes", "state = '" + COMMIT + "' AND decided_at < " + dialect.now() + " - " + KEPT.toSeconds());
    }

    private Map<String, String> select(Node node, String column, String condition) throws SQLException {
        return table.ifThere(
                node,
                Map.of(),
                name -> onHelper(node, link -> {
                    Map<String, String> values = new HashMap<>();
                    String sql = "SELECT id, " + column + " FROM " + name + " WHERE " + condition;
                    Queries.forEach(link.connection(), sql, row -> values.put(row.getString(1), row.getString(2)));
                    return values;
                }));
    }

    void delete(Node node, List<String> ids) throws SQLException {
        for (int from = 0; from < ids.size(); from += DELETED_AT_ONCE) {
            List<String> some = ids.subList(from, Math.min(from + DELETED_AT_ONCE, ids.size()));
            String sql = dialect.deleteByKey(table.on(node)) + " WHERE id IN ("
                    + String.join(", ", Collections.nCopies(some.size(), "?")) + ")";
            try {
                onHelper(node, link -> Queries.update(link.connection(), sql, some.toArray()));
            } catch (SQLException e) {
                if (!SqlState.isIn(e, "42") || table.wasMissing(node, e)) {
                    throw e;
                }
                readOnly.add(node);
                return;
            }
        }
    }
}
