package io.shardjdbc.it.transaction;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.regex.Pattern;

/** Starts work that will meet a locked row, and returns once a node shows it waiting, or it has ended. */
final class Blocked {
    private Blocked() {}

    static <T> Future<T> start(Fixture db, Callable<T> work) throws SQLException {
        Future<T> result = Concurrently.start(work);
        await(db, result::isDone);
        return result;
    }

    static void await(Fixture db, Callable<Boolean> ended) throws SQLException {
        try (Connection first = db.database(0).connectAsAdministrator();
                Connection second = db.database(1).connectAsAdministrator()) {
            Await.until(
                    "a statement waits for a row",
                    () -> ended.call() || hasWaiter(db.engine(), first) || hasWaiter(db.engine(), second));
        }
    }

    private static boolean hasWaiter(Engine engine, Connection node) throws SQLException {
        if (engine.isMariaDb()) {
            String status = Sql.rows(node, "SHOW ENGINE INNODB STATUS").get(0);
            // The name is quoted as the sql_mode has it.
            return Pattern.compile("TRX HAS BEEN WAITING.*\\n.*[`\"]" + node.getCatalog() + "[`\"]")
                    .matcher(status.substring(status.indexOf("LIST OF TRANSACTIONS")))
                    .find();
        }
        String waiters = switch (engine) {
            case H2 -> "SELECT 1 FROM information_schema.sessions WHERE blocker_id IS NOT NULL";
            case POSTGRESQL ->
                "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
            default ->
                "SELECT 1 FROM performance_schema.data_locks WHERE object_schema = DATABASE() AND lock_status = 'WAITING'";
        };
        return !Sql.rows(node, waiters).isEmpty();
    }
}
