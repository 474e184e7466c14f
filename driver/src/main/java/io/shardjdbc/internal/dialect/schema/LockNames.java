package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Asks one question of many named locks in few round trips. */
final class LockNames {
    private static final int AT_ONCE = 200;

    private LockNames() {}

    /** The names for which a condition with one parameter holds. */
    static List<String> passing(Connection connection, String condition, List<String> names) throws SQLException {
        List<String> passing = new ArrayList<>();
        for (int from = 0; from < names.size(); from += AT_ONCE) {
            List<String> some = names.subList(from, Math.min(from + AT_ONCE, names.size()));
            Queries.RowAction keep = row -> {
                for (int i = 0; i < some.size(); i++) {
                    if (row.getBoolean(i + 1)) {
                        passing.add(some.get(i));
                    }
                }
            };
            Queries.forEach(connection, "SELECT " + Each.join(some, ", ", name -> condition), keep, some.toArray());
        }
        return passing;
    }
}
