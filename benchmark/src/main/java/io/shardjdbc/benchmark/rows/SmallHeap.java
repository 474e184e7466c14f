package io.shardjdbc.benchmark.rows;

import io.shardjdbc.benchmark.harness.Jdbc;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.LongStream;

/** Does a long job, and prints the live heap in bytes after a tenth of it and near its end. Takes a URL, job and size. */
public final class SmallHeap {
    enum Job {
        STREAM,
        DEEP_PAGE,
        BY_TEXT,
        TEXTS
    }

    private static final int PAGE = 10;

    private SmallHeap() {}

    public static void main(String[] arguments) throws SQLException {
        int size = Integer.parseInt(arguments[2]);
        try (Connection connection = DriverManager.getConnection(arguments[0])) {
            switch (Job.valueOf(arguments[1])) {
                case STREAM -> readInOrder(connection, "", 0, size);
                case DEEP_PAGE ->
                    readInOrder(connection, " LIMIT " + PAGE + " OFFSET " + (size - PAGE), size - PAGE, PAGE);
                case BY_TEXT -> readByText(connection, size);
                case TEXTS -> distinctTexts(connection, size);
            }
        }
    }

    private static void readInOrder(Connection connection, String limit, int skipped, int count) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(1000);
            try (ResultSet rows = statement.executeQuery("SELECT id, name FROM events ORDER BY id" + limit)) {
                int read = 0;
                while (rows.next()) {
                    Jdbc.expect(skipped + ++read, rows.getLong(1));
                    report(read, count);
                }
                Jdbc.expect(count, read);
            }
        }
    }

    /** The names are distinct, and differ only in digits, which every collation orders as Java does. */
    private static void readByText(Connection connection, int count) throws SQLException {
        String events = " FROM events WHERE id <= " + count;
        Jdbc.expect(
                Jdbc.digest(count, "all"), Jdbc.queryText(connection, "SELECT COUNT(DISTINCT name), 'all'" + events));
        Jdbc.expect(
                LongStream.rangeClosed(1, PAGE)
                        .map(id -> Jdbc.digest(id, "event " + id))
                        .sum(),
                Jdbc.queryText(
                        connection, "SELECT SUM(id), name" + events + " GROUP BY name ORDER BY 1 LIMIT " + PAGE));
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT name" + events + " ORDER BY name")) {
            int read = 0;
            for (String last = ""; rows.next(); last = rows.getString(1)) {
                Jdbc.expect(1, Integer.signum(rows.getString(1).compareTo(last)));
                report(++read, count);
            }
            Jdbc.expect(count, read);
        }
    }

    /** The texts differ in a name, since those that differ only in literals share a plan. */
    private static void distinctTexts(Connection connection, int count) throws SQLException {
        for (int i = 1; i <= count; i++) {
            String sql = "SELECT balance AS b" + i + ", name FROM accounts WHERE id = 1";
            Jdbc.expect(Accounts.answer(1), Jdbc.queryText(connection, sql));
            report(i, count);
        }
    }

    private static void report(int done, int count) {
        if (done == count / 10 || done == count) {
            MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
            memory.gc();
            System.out.println(memory.getHeapMemoryUsage().getUsed());
        }
    }
}
