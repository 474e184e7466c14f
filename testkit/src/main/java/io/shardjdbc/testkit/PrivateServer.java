package io.shardjdbc.testkit;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/**
 * A MariaDB, MySQL or PostgreSQL process of one test's own, to kill, restart, reconfigure or replicate. It is always a local
 * program, and takes a few seconds to start.
 */
public final class PrivateServer implements AutoCloseable {
    private final ServerProcess process;
    private final Server server;

    private PrivateServer(Engine engine) {
        if (engine == Engine.H2) {
            throw new IllegalArgumentException("H2 runs in memory and has no server");
        }
        process = new ServerProcess(engine.withOwnDriver().name().toLowerCase(Locale.ROOT));
        server = new Server(engine, process.port());
    }

    /** Options take the form {@code --max_prepared_transactions=0} on every server, and override the defaults. */
    public static PrivateServer start(Engine engine, String... options) {
        PrivateServer started = new PrivateServer(engine);
        if (engine.isMariaDb()) {
            MariaDbProgram.start(started.process, List.of(options));
        } else if (engine.isMySql()) {
            MySqlProgram.start(started.process, List.of(options));
        } else {
            PostgresProgram.start(started.process, List.of(options));
        }
        return started;
    }

    /** A server from which {@link #startReplica()} works. */
    public static PrivateServer startPrimary(Engine engine) {
        return engine.isMySqlFamily()
                ? start(engine, "--log-bin=binlog", "--binlog-format=ROW")
                : start(engine, "--wal_keep_size=256MB");
    }

    /** A new server that follows this one, with all its databases. */
    public PrivateServer startReplica() throws SQLException {
        if (!server.engine().isMySqlFamily()) {
            PrivateServer replica = new PrivateServer(server.engine());
            PostgresProgram.startReplica(replica.process, port());
            return replica;
        }
        PrivateServer replica = start(server.engine(), "--read-only", "--relay-log=relay");
        String follow = server.engine().isMySql()
                ? "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = '%3$s',"
                        + " SOURCE_PASSWORD = '%3$s', SOURCE_AUTO_POSITION = 1, SOURCE_CONNECT_RETRY = 1,"
                        + " GET_SOURCE_PUBLIC_KEY = 1"
                : "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = '%3$s',"
                        + " MASTER_PASSWORD = '%3$s', MASTER_USE_GTID = slave_pos, MASTER_CONNECT_RETRY = 1";
        replica.server.administer(follow.formatted(Ports.HOST, port(), Server.ADMINISTRATOR), "START REPLICA");
        return replica;
    }

    /** On a replica: goes on answering, but applies no more changes. */
    public void pauseReplication() throws SQLException {
        if (server.engine().isMySqlFamily()) {
            server.administer("STOP REPLICA SQL_THREAD");
        } else {
            server.administer("SELECT pg_wal_replay_pause()");
            Await.until(
                    "replay has paused",
                    () -> value("SELECT pg_get_wal_replay_pause_state()").equals("paused"));
        }
    }

    public void resumeReplication() throws SQLException {
        server.administer(server.engine().isMySqlFamily() ? "START REPLICA" : "SELECT pg_wal_replay_resume()");
    }

    /** On a replica: takes no more of the primary's log, so that a promotion loses what follows. */
    public void disconnectFromPrimary() throws SQLException {
        if (server.engine().isMySqlFamily()) {
            server.administer("STOP REPLICA");
        } else {
            server.administer("ALTER SYSTEM SET primary_conninfo = ''", "SELECT pg_reload_conf()");
            Await.until(
                    "it has hung up",
                    () -> value("SELECT COUNT(*) FROM pg_stat_wal_receiver").equals("0"));
        }
    }

    /** On a replica: makes it a primary, as an administrator or a failover manager would. */
    public void promote() throws SQLException {
        if (server.engine().isMySqlFamily()) {
            server.administer("STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF");
        } else {
            server.administer("SELECT pg_promote()");
        }
    }

    /** On a replica: waits until it has applied all that the primary has committed. */
    public void catchUpWith(PrivateServer primary) throws SQLException {
        switch (server.engine()) {
            case MARIADB, MARIADB_CONNECTOR_J ->
                await(primary.value("SELECT @@gtid_binlog_pos"), "SELECT MASTER_GTID_WAIT(?, 0) + 1");
            case MYSQL, MYSQL_MARIADB_DRIVER ->
                await(primary.value("SELECT @@GLOBAL.gtid_executed"), "SELECT GTID_SUBSET(?, @@GLOBAL.gtid_executed)");
            default ->
                await(
                        primary.value("SELECT pg_current_wal_lsn()"),
                        "SELECT (pg_last_wal_replay_lsn() >= ?::pg_lsn)::int");
        }
    }

    private void await(String position, String reached) {
        Await.until("the replica has caught up", () -> value(reached, position).equals("1"));
    }

    public Server server() {
        return server;
    }

    public int port() {
        return process.port();
    }

    /** Ends the server at once, as a crash would. */
    public void kill() {
        process.kill();
    }

    /** Starts again on the same port and data, after a kill if it still runs, and returns when it answers. */
    public void restart() {
        process.restart();
    }

    @Override
    public void close() {
        process.close();
    }

    private String value(String query, Object... parameters) throws SQLException {
        try (Connection admin = server.connect()) {
            return Sql.column(admin, query, parameters).get(0);
        }
    }
}
