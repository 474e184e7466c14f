package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Queries;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** XA on MySQL and MariaDB. */
final class MySqlTwoPhase implements TwoPhaseDialect {
    static final MySqlTwoPhase MYSQL = new MySqlTwoPhase();
    static final MySqlTwoPhase MARIADB = new MySqlTwoPhase();

    /** The highest format that names no connection. */
    private static final int PLAIN_FORMAT = 1;

    private static final Pattern PREPARER =
            Pattern.compile("ACTIVE \\(PREPARED\\).*\n(?:(?!---).*\n){0,3}?\\w+ thread id (\\d+),");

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

    /** MariaDB lists a branch's format, and ignores it when it compares names. */
    @Override
    public void start(Connection connection, BranchName name, long serverId) throws SQLException {
        Queries.execute(connection, "XA START " + xid(name) + (equals(MARIADB) ? ", " + formatOf(serverId) : ""));
    }

    private static long formatOf(long serverId) {
        return serverId & Integer.MAX_VALUE;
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
    public void prepare(Connection connection, BranchName name, Pipeline last) throws SQLException {
        last.add("XA END " + xid(name)).add("XA PREPARE " + xid(name)).send(connection);
    }

    @Override
    public void finish(Connection connection, BranchName name, boolean commit) throws SQLException {
        Queries.execute(connection, (commit ? "XA COMMIT " : "XA ROLLBACK ") + xid(name));
    }

    /**
     * MariaDB offers the branch of a closing connection to others just before InnoDB lets go of it. An XA COMMIT in
     * between reports success and does nothing, and the branch stays locked and unlisted until the server restarts.
     * So InnoDB itself is asked whether that connection still has a prepared transaction.
     */
    @Override
    public HandOver handOver(Connection connection, BranchName name) throws SQLException {
        if (equals(MYSQL)) {
            String detaches = "SHOW VARIABLES WHERE Variable_name = 'xa_detach_on_prepare' AND Value = 'ON'";
            return Queries.any(connection, detaches) ? HandOver.DONE : HandOver.UNKNOWN;
        }
        Long format = formats(connection).get(name);
        if (format == null) {
            // It is gone, or is yet to be prepared by a statement that was on its way.
            return HandOver.PENDING;
        }
        String status = innoDbStatus(connection);
        if (status == null || status.contains("... truncated...")) {
            return HandOver.UNKNOWN;
        }
        List<Long> preparers = PREPARER.matcher(status)
                .results()
                .map(preparer -> formatOf(Long.parseLong(preparer.group(1))))
                .toList();
        if (format <= PLAIN_FORMAT && !preparers.isEmpty()) {
            return HandOver.UNKNOWN;
        }
        return preparers.contains(format) ? HandOver.PENDING : HandOver.DONE;
    }

    /** Null without the right PROCESS. */
    private static @Nullable String innoDbStatus(Connection connection) throws SQLException {
        try {
            return Queries.row(connection, "SHOW ENGINE INNODB STATUS", row -> row.getString("Status"));
        } catch (SQLException e) {
            if (e.getErrorCode() != ACCESS_DENIED) {
                throw e;
            }
            return null;
        }
    }

    private static String xid(BranchName name) {
        return "'" + name.transaction() + "', '" + name.qualifier() + "'";
    }

    @Override
    public List<BranchName> prepared(Connection connection) throws SQLException {
        return List.copyOf(formats(connection).keySet());
    }

    private static Map<BranchName, Long> formats(Connection connection) throws SQLException {
        Map<BranchName, Long> formats = new HashMap<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("XA RECOVER")) {
            while (rows.next()) {
                String data = new String(rows.getBytes("data"), StandardCharsets.ISO_8859_1);
                int split = Math.min(rows.getInt("gtrid_length"), data.length());
                formats.put(new BranchName(data.substring(0, split), data.substring(split)), rows.getLong("formatID"));
            }
        }
        return formats;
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
