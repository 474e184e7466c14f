package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Queries;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** XA on MySQL and MariaDB. */
final class MySqlTwoPhase implements TwoPhaseDialect {
    static final MySqlTwoPhase INSTANCE = new MySqlTwoPhase();

    private static final int NO_SUCH_TABLE = 1146;
    private static final int ACCESS_DENIED = 1227;
    private static final int XA_RESOURCE_ERROR = 1401;

    private MySqlTwoPhase() {}

    @Override
    public @Nullable String obstacle(Connection connection) throws SQLException {
        try {
            prepared(connection);
            return null;
        } catch (SQLException e) {
            if (e.getErrorCode() != XA_RESOURCE_ERROR && e.getErrorCode() != ACCESS_DENIED) {
                throw e;
            }
            return "its account may not run XA RECOVER. Grant it XA_RECOVER_ADMIN";
        }
    }

    @Override
    public boolean hidesPreparedInserts() {
        return false;
    }

    @Override
    public boolean needsStart() {
        return true;
    }

    @Override
    public void start(Connection connection, BranchName name) throws SQLException {
        Queries.execute(connection, "XA START " + xid(name));
    }

    @Override
    public void endUnprepared(Connection connection, BranchName name, boolean commit) throws SQLException {
        if (commit) {
            Queries.executeTogether(connection, "XA END " + xid(name), "XA COMMIT " + xid(name) + " ONE PHASE");
            return;
        }
        SQLException notEnded = null;
        try {
            Queries.execute(connection, "XA END " + xid(name));
        } catch (SQLException e) {
            // After a deadlock XA END fails, and XA ROLLBACK is still needed.
            notEnded = e;
        }
        try {
            finish(connection, name, false);
        } catch (SQLException e) {
            e.setNextException(notEnded);
            throw e;
        }
    }

    @Override
    public void prepare(Connection connection, BranchName name) throws SQLException {
        Queries.executeTogether(connection, "XA END " + xid(name), "XA PREPARE " + xid(name));
    }

    @Override
    public void finish(Connection connection, BranchName name, boolean commit) throws SQLException {
        Queries.execute(connection, (commit ? "XA COMMIT " : "XA ROLLBACK ") + xid(name));
    }

    /**
     * MariaDB offers the branch of a closing connection to others just before InnoDB lets go of it. An XA COMMIT in
     * between reports success and does nothing, and the branch stays locked and unlisted until the server restarts.
     */
    @Override
    public long handOverMillis() {
        return 400;
    }

    private static String xid(BranchName name) {
        return "'" + name.transaction() + "', '" + name.qualifier() + "'";
    }

    @Override
    public List<BranchName> prepared(Connection connection) throws SQLException {
        List<BranchName> names = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("XA RECOVER")) {
            while (rows.next()) {
                String data = new String(rows.getBytes("data"), StandardCharsets.ISO_8859_1);
                int split = Math.min(rows.getInt("gtrid_length"), data.length());
                names.add(new BranchName(data.substring(0, split), data.substring(split)));
            }
        }
        return names;
    }

    @Override
    public String now() {
        return "UNIX_TIMESTAMP()";
    }

    @Override
    public String longText() {
        return "LONGTEXT";
    }

    @Override
    public String tableOptions() {
        return " ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin";
    }

    @Override
    public String deleteByKey(String table) {
        return "DELETE " + table + " FROM " + table + " FORCE INDEX (PRIMARY)";
    }

    @Override
    public boolean isMissingTable(SQLException e) {
        return e.getErrorCode() == NO_SUCH_TABLE;
    }
}
