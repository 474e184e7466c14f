package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.PreparedText;
import io.shardjdbc.internal.execute.RequestedKeys;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.sql.Span;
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
        boolean candidate = tokens.syntax().dialect() == Dialect.H2 && tokens.is(0, "SELECT") && tokens.isWellFormed();
        int from = candidate ? tokens.find(tokens.all(), "FROM") : -1;
        if (from < 0 || !tokens.are(from + 1, "FINAL", "TABLE", "(") || !tokens.isAny(from + 4, "INSERT", "UPDATE")) {
            return null;
        }
        int end = tokens.after(from + 3);
        boolean onlyAlias = end == tokens.size() || (end + 1 == tokens.size() && tokens.isName(end));
        String table = CteChain.target(tokens, from + 4);
        if (!onlyAlias || table == null || !catalog.isManaged(table)) {
            return null;
        }
        List<String> columns = new ArrayList<>();
        for (Span item : tokens.split(new Span(1, from), ",")) {
            boolean plain = item.size() == 1 || (item.size() == 3 && tokens.is(item.from() + 1, "."));
            if (!plain || !tokens.isName(item.last())) {
                return null;
            }
            columns.add(tokens.name(item.last()));
        }
        return new FinalTable(columns, new Span(from + 4, end - 1));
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
