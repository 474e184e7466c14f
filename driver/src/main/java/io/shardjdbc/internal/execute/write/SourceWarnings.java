package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.Gather;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.Map;
import java.util.Objects;

/**
 * In strict mode, a value that MySQL cannot convert or divide by fails an INSERT ... SELECT. The shards evaluate parts of
 * that SELECT as plain queries, which only warn.
 */
final class SourceWarnings {
    /** The state that each warning has as an error, by its code. */
    private static final Map<Integer, String> FATAL =
            Map.of(1292, "22007", 1366, "HY000", 1365, "22012", 1411, "HY000");

    private SourceWarnings() {}

    /** Call once the query's rows are fetched. */
    static void failIfStrict(StatementRun run, Gather query) throws SQLException {
        // Spaces after a number get a mere note, under the same code.
        SQLWarning bad = Each.find(
                run.dispatcher.readWarnings.with(null),
                each -> FATAL.containsKey(each.getErrorCode())
                        && !String.valueOf(each.getMessage()).matches(".*: '[-+\\d. ]+ '"));
        if (bad != null
                && !run.tokens.is(1, "IGNORE")
                && !run.tokens.is(2, "IGNORE")
                && evaluatesEveryRow(run, query)
                && run.session.on(
                        run.defaultNode(),
                        node -> Queries.any(node, "SELECT 1 FROM DUAL WHERE @@sql_mode LIKE '%STRICT%'"))) {
            NodeDriver driver = run.cluster.catalog().layout().driver();
            throw Errors.of(
                    String.valueOf(bad.getMessage()),
                    driver.reportedState(Objects.requireNonNull(FATAL.get(bad.getErrorCode()))),
                    bad.getErrorCode());
        }
    }

    /** Under a limit, a join or an outer query, one database may never come to the row that a shard warned of. */
    private static boolean evaluatesEveryRow(StatementRun run, Gather query) {
        Tokens tokens = run.tokens;
        int select = tokens.find(tokens.all(), "SELECT");
        return query.stages().size() == 1
                && run.plan().direct().tables().size() <= 2
                && !tokens.all()
                        .anyMatch(
                                at -> tokens.isAny(at, "LIMIT", "FETCH") || (tokens.is(at, "SELECT") && at != select));
    }
}
