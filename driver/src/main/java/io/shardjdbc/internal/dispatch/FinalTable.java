package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.RequestedKeys;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * H2's {@code SELECT a, b FROM FINAL TABLE (INSERT ..)}, which frameworks send in place of RETURNING. With plain columns
 * it is the write with those columns as its generated keys.
 */
record FinalTable(List<String> columns, Span write) {
    /** Null for any other statement, and for one on a table that the driver leaves alone. */
    static @Nullable FinalTable of(Tokens tokens, Catalog catalog) {
        TokenCursor cursor = new TokenCursor(tokens, 0);
        if (!tokens.has(Feature.DELTA_TABLES)
                || !tokens.isWellFormed()
                || !cursor.take("SELECT")
                || !cursor.skipPast("FROM")) {
            return null;
        }
        Span items = new Span(1, cursor.at() - 1);
        Span write = cursor.take("FINAL", "TABLE") ? cursor.parenthesised() : null;
        if (write == null || !tokens.isAny(write.from(), "INSERT", "UPDATE")) {
            return null;
        }
        boolean onlyAlias = cursor.isDone() || (cursor.rest().size() == 1 && cursor.seesName());
        String table = CteChain.target(tokens, write.from());
        if (!onlyAlias || table == null || !catalog.isManaged(table)) {
            return null;
        }
        List<String> columns = new ArrayList<>();
        for (Span item : tokens.split(items, ",")) {
            boolean plain = item.size() == 1 || (item.size() == 3 && tokens.is(item.from() + 1, "."));
            if (!plain || !tokens.isName(item.last())) {
                return null;
            }
            columns.add(tokens.name(item.last()));
        }
        return new FinalTable(columns, write);
    }

    static Outcome run(StatementDispatcher dispatcher, PreparedText statement, Binding[] parameters)
            throws SQLException {
        Tokens tokens = statement.tokens;
        FinalTable query =
                Objects.requireNonNull(of(tokens, dispatcher.cluster().catalog()));
        Options options = Options.DEFAULT.withKeys(RequestedKeys.named(query.columns.toArray(String[]::new)));
        try (Outcome written = dispatcher.dispatch(statement.rewritten(tokens.text(query.write)), parameters, options);
                Cursor keys = written.generatedKeys()) {
            return Outcome.of(StoredRows.copyOf(Objects.requireNonNull(keys)).cursor());
        }
    }
}
