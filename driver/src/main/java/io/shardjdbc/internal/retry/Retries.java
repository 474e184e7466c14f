package io.shardjdbc.internal.retry;

import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** A cluster's once-only writes, once-only transactions and form tokens. Thread-safe. */
public final class Retries implements AutoCloseable {
    private static final String WHOLE_TRANSACTION = "transaction";
    private static final String FORM = "f";

    private final Nodes nodes;
    private final Transactions transactions;
    private final TokenTable table;
    private final String clusterId;

    /** Touches no node. */
    public Retries(Nodes nodes, Transactions transactions, Configuration config, String clusterId) {
        this.nodes = nodes;
        this.transactions = transactions;
        this.table = new TokenTable(nodes, config.onceKept());
        this.clusterId = clusterId;
    }

    /**
     * Runs a write unless its token has been used, and returns the result of the one run that counts.
     *
     * @param sql the statement without its token
     * @param rows its parameters: one row, or those of a batch
     */
    public WriteResult once(
            Session session, String token, String sql, List<Binding[]> rows, SqlSupplier<WriteResult> write)
            throws SQLException {
        OnceToken once = new OnceToken(nodes, table, session, token, Digest.ofStatement(sql, rows));
        transactions.settleDoubts();
        String earlier = once.committedResult();
        if (earlier != null) {
            return WriteResult.decode(earlier);
        }
        try {
            // The write goes first, because only then is it known where the token costs nothing.
            return session.attempt(() -> {
                WriteResult result = write.get();
                once.use(result.encode());
                return result;
            });
        } catch (SQLException e) {
            // A repeat that raced the first may fail on what that wrote, before it gets to the token.
            String rival = e instanceof OnceToken.AlreadyUsed || isAboutData(e) ? once.anyResult() : null;
            if (rival == null) {
                throw e;
            }
            return WriteResult.decode(rival);
        }
    }

    /** As opposed to the errors after which the transaction, or the node, can answer no question. */
    private static boolean isAboutData(SQLException e) {
        return SqlState.isIn(e, "21", "22", "23", "45", "P0");
    }

    /** Makes the session's transaction the one that uses the token. Returns false if another has been. */
    public boolean claim(Session session, String token) throws SQLException {
        OnceToken once = new OnceToken(nodes, table, session, token, WHOLE_TRANSACTION);
        if (!session.inTransaction()) {
            throw Errors.of("A once-only transaction needs a transaction. Turn autocommit off first.", "25000", 0);
        }
        transactions.settleDoubts();
        if (once.committedResult() != null) {
            return false;
        }
        try {
            return session.attempt(() -> {
                once.use("");
                return true;
            });
        } catch (OnceToken.AlreadyUsed e) {
            if (once.anyResult() == null) {
                throw e;
            }
            return false;
        }
    }

    /** A token that nobody can guess, valid at once and whatever becomes of the caller's transaction. */
    public String issueToken() throws SQLException {
        String token = UUID.randomUUID().toString();
        TokenTable.TokenRows rows = table.on(nodes.defaultNode());
        String key = formKey(token);
        nodes.defaultNode().withHelper(connection -> rows.insert(connection, key, ""));
        return token;
    }

    /** Uses up an issued token, in the session's transaction. Returns false if it is used, expired or unknown. */
    public boolean consumeToken(Session session, String token) throws SQLException {
        String key = formKey(token);
        TokenTable.TokenRows rows = table.on(nodes.defaultNode());
        return session.writing(nodes.defaultNode(), connection -> rows.take(connection, key));
    }

    private static String formKey(String token) throws SQLException {
        return FORM + Digest.ofName("A form token", "", token);
    }

    /** The locks of one logical connection, to be closed with it. */
    public NamedLocks newLocks() {
        return new NamedLocks(nodes, clusterId);
    }

    public StoredTokens stored() {
        return new StoredTokens(nodes, table);
    }

    /** Deletes the expired tokens now, and returns how many rows that were. */
    public long purge() throws SQLException {
        long deleted = 0;
        for (Node node : nodes.all()) {
            deleted += table.purge(node);
        }
        return deleted;
    }

    @Override
    public void close() {
        table.close();
    }
}
