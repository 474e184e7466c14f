package io.shardjdbc.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What a series of JDBC calls gave. The same series must give the same on the plain driver and on ours. */
final class Transcript {
    private final List<String> lines = new ArrayList<>();

    interface Script {
        void run(Connection connection, Transcript out) throws Exception;
    }

    interface Call {
        void run() throws Exception;
    }

    /** Runs the script on a new connection to each database, and returns the transcript. */
    static List<String> assertSame(Fixture db, Script script) throws Exception {
        Transcript plain = new Transcript();
        Transcript sharded = new Transcript();
        try (Connection connection = DriverManager.getConnection(db.plainUrl(), Server.USER, Server.PASSWORD)) {
            script.run(connection, plain);
        }
        try (Connection connection = db.connect()) {
            script.run(connection, sharded);
        }
        assertThat(sharded.lines).hasSameSizeAs(plain.lines).isNotEmpty();
        List<String> differences = new ArrayList<>();
        for (int i = 0; i < plain.lines.size(); i++) {
            if (!plain.lines.get(i).equals(sharded.lines.get(i))) {
                differences.add(plain.lines.get(i) + ", but ours is " + sharded.lines.get(i));
            }
        }
        assertThat(differences).as("differences on %s", db.engine()).isEmpty();
        return sharded.lines;
    }

    /** Notes the value, or the state of the SQLException. Any other exception fails the test. */
    void value(String what, Callable<@Nullable Object> call) throws Exception {
        try {
            lines.add(what + ": " + describe(call.call()));
        } catch (SQLException e) {
            String counts = e instanceof BatchUpdateException batch ? Arrays.toString(batch.getUpdateCounts()) : "";
            // MariaDB's driver often gives no state; ours always does, and then the general one.
            lines.add(what + ": fails " + (e.getSQLState() == null ? "HY000" : e.getSQLState()) + counts);
        }
    }

    void call(String what, Call call) throws Exception {
        value(what, () -> {
            call.run();
            return "done";
        });
    }

    private static String describe(@Nullable Object value) throws SQLException {
        if (value instanceof ResultSet rows) {
            List<String> cells = new ArrayList<>();
            while (rows.next()) {
                for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                    cells.add(rows.getString(i));
                }
            }
            return cells.toString();
        }
        String bracketed = Arrays.deepToString(new Object[] {value});
        return bracketed.substring(1, bracketed.length() - 1);
    }
}
