package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.compile.Handling;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.execute.ExpectedResult;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.RequestedKeys;
import io.shardjdbc.internal.retry.WriteResult;
import io.shardjdbc.internal.route.BatchRunner;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a write that has a {@code once} hint, or answers with what its first run gave. */
record OnceOnlyWrite(StatementDispatcher dispatcher, PreparedText prepared, String token, Options options) {
    Outcome statement(Binding[] parameters) throws SQLException {
        WriteResult result =
                run(List.<Binding[]>of(parameters), with -> dispatcher.dispatch(prepared, parameters, with));
        StoredRows rows = result.rows();
        return withKeys(
                rows != null
                        ? Outcome.of(rows.cursor())
                        : Outcome.count(result.counts().get(0)),
                result);
    }

    Outcome batch(List<Binding[]> entries) throws SQLException {
        WriteResult result = run(entries, with -> new BatchRunner(dispatcher, prepared, entries, with).run());
        return withKeys(
                Outcome.batch(
                        result.counts().stream().mapToLong(Long::longValue).toArray()),
                result);
    }

    private Outcome withKeys(Outcome outcome, WriteResult result) {
        return outcome.withKeys(options.keys().wanted() ? result.generatedKeys() : null);
    }

    private WriteResult run(List<Binding[]> entries, SqlFunction<Options, Outcome> write) throws SQLException {
        Tokens tokens = prepared.tokens;
        if (tokens.parsed().firstKind() != ParsedStatement.StatementKind.WRITE
                || dispatcher.handling(prepared).kind() != Handling.Handler.PLANNED) {
            throw Errors.refused(
                    "The once hint is for a single INSERT, UPDATE, DELETE, REPLACE or MERGE. To make several"
                            + " statements once-only, use ShardConnection.once in a transaction.");
        }

        // A repeat may ask for the keys although this run does not.
        boolean addsKeys =
                !options.keys().wanted() && tokens.is(0, "INSERT") && !tokens.hasOutsideBrackets("RETURNING");
        Options with = (addsKeys ? options.withKeys(RequestedKeys.ALL) : options).withExpect(ExpectedResult.ANY);
        return dispatcher.cluster().retries().once(dispatcher.session(), token, tokens.wording(), entries, () -> {
            try (Outcome outcome = write.apply(with)) {
                List<Long> counts = outcome.batchCounts().length > 0
                        ? Arrays.stream(outcome.batchCounts()).boxed().toList()
                        : List.of(outcome.updateCount());
                return new WriteResult(counts, store(outcome.generatedKeys()), store(outcome.rows()));
            }
        });
    }

    private static @Nullable StoredRows store(@Nullable Cursor rows) throws SQLException {
        return rows == null ? null : StoredRows.copyOf(rows);
    }
}
