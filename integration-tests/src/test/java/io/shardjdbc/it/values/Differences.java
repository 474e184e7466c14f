package io.shardjdbc.it.values;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Fixture;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Compares many statements with the plain database, and on closing fails with all that differed. */
final class Differences implements AutoCloseable {
    private static final int SHOWN = 600;

    private final Fixture db;
    private final List<String> found = new ArrayList<>();

    Differences(Fixture db) {
        this.db = db;
    }

    /** Takes a statement on each line. */
    void compare(String lines) throws SQLException {
        for (String sql : lines.lines().toList()) {
            try {
                db.assertSame(sql);
            } catch (AssertionError e) {
                String message = e.getMessage() + (e.getCause() == null ? "" : " " + e.getCause());
                found.add(message.substring(0, Math.min(SHOWN, message.length())));
            }
        }
    }

    @Override
    public void close() {
        assertThat(String.join("\n", found)).isEmpty();
    }
}
