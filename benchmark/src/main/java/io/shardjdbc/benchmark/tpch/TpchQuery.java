package io.shardjdbc.benchmark.tpch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.testkit.Engine;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * One of the queries, in a spelling that both databases take.
 *
 * @param setUp the statements that must have run before it
 */
record TpchQuery(String name, List<String> setUp, String sql) {
    private static final int COUNT = 22;

    static List<TpchQuery> all() throws IOException {
        List<TpchQuery> all = new ArrayList<>();
        for (int number = 1; number <= COUNT; number++) {
            try (InputStream file = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
                String text = new String(Objects.requireNonNull(file).readAllBytes(), UTF_8);
                List<String> statements = List.of(portable(text).strip().split(";", 0));
                int last = statements.size() - 1;
                all.add(new TpchQuery("Q" + number, statements.subList(0, last), statements.get(last)));
            }
        }
        return all;
    }

    /** Spares it two failures that are only of spelling: a view, and on PostgreSQL an interval's unit after the quotes. */
    String forShardingSphere(Engine engine) {
        String with =
                setUp.isEmpty() ? "" : setUp.get(0).replaceAll("(?s)CREATE.*?VIEW (\\w+) AS(.*)", "WITH $1 AS ($2)");
        return engine.isMySqlFamily()
                ? with + sql
                : (with + sql).replaceAll("(?i)INTERVAL '(\\d+)' (\\w+)", "INTERVAL '$1 $2'");
    }

    /** MariaDB has no typed decimal literal, and no list of columns after a derived table's alias. */
    private static String portable(String text) {
        return text.replaceAll("(?m)^--.*", "")
                .replaceAll("decimal '([0-9.]+)'", "$1")
                .replaceAll("(?s)(count\\(\\w+\\))(\\s+FROM.*\\) AS \\w+) \\(\\w+, (\\w+)\\)", "$1 AS $3$2");
    }
}
