package io.shardjdbc.internal.node;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The queries that stay prepared on one connection from loan to loan. One is out of here while it is in use. A server
 * reads a text under the settings of that moment, so none is used again once those have changed.
 */
public final class KeptStatements {
    /** How a query is prepared on the node itself. */
    public interface Preparer {
        PreparedStatement prepare(Connection connection, String sql) throws SQLException;

        /** How many may stay prepared on one connection. */
        int capacity();
    }

    private final Connection connection;
    private final ConnectionVariables variables;

    /** The one that has gone unused longest is first. */
    private final Map<String, KeptStatement> idle = new LinkedHashMap<>(0);

    KeptStatements(Connection connection, ConnectionVariables variables) {
        this.connection = connection;
        this.variables = variables;
    }

    /** The connection must have the settings under which the query is to run. */
    public synchronized KeptStatement take(String sql, Preparer preparer) throws SQLException {
        KeptStatement kept = idle.remove(sql);
        if (kept != null && kept.settings == variables.version()) {
            return kept;
        } else if (kept != null) {
            kept.statement.close();
        }
        for (Iterator<KeptStatement> oldest = idle.values().iterator(); idle.size() >= preparer.capacity(); ) {
            KeptStatement evicted = oldest.next();
            oldest.remove();
            evicted.statement.close();
        }
        return new KeptStatement(sql, preparer.prepare(connection, sql));
    }

    private synchronized boolean keep(KeptStatement used) {
        return idle.putIfAbsent(used.sql, used) == null;
    }

    /** A query in use. */
    public final class KeptStatement {
        public final PreparedStatement statement;
        private final String sql;
        private final long settings = variables.version();

        private KeptStatement(String sql, PreparedStatement statement) {
            this.sql = sql;
            this.statement = statement;
        }

        /** Lets go of its rows and values, and keeps it for the next borrower. One that gave no result is closed. */
        public void putBack() throws SQLException {
            boolean isKept = false;
            try {
                if (statement.getResultSet() != null) {
                    statement.getMoreResults();
                    statement.clearParameters();
                    statement.setFetchSize(0);
                    isKept = keep(this);
                }
            } finally {
                if (!isKept) {
                    statement.close();
                }
            }
        }
    }
}
