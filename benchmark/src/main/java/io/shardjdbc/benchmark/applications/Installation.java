package io.shardjdbc.benchmark.applications;

import io.shardjdbc.benchmark.applications.Application.Invariant;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.testkit.Sql;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** An application together with the database that holds its tables. */
record Installation(Application application, Installer installer) {
    static Installation of(Application application, Installer installer) throws SQLException {
        application.install(installer);
        return new Installation(application, installer);
    }

    /** The work, with the application's last preparations before the first operation that is timed. */
    Work timed(Work work) {
        return new Work() {
            @Override
            public void prepare(int number) throws SQLException {
                if (number == 0) {
                    application.beforeTiming(installer);
                }
            }

            @Override
            public long run(int number) throws Exception {
                return work.run(number);
            }
        };
    }

    void check() throws SQLException {
        List<String> broken = brokenInvariants();
        if (!broken.isEmpty()) {
            throw new IllegalStateException("The data is wrong: " + String.join("; ", broken));
        }
    }

    List<String> brokenInvariants() throws SQLException {
        List<String> broken = new ArrayList<>();
        for (Invariant invariant : application.invariants()) {
            String answer =
                    Sql.column(installer.connection(), invariant.query()).get(0);
            if (new BigDecimal(answer).compareTo(BigDecimal.valueOf(invariant.expected())) != 0) {
                broken.add("%s gives %s, not %d".formatted(invariant.query(), answer, invariant.expected()));
            }
        }
        return broken;
    }
}
