package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.compile.Unplannable;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.Arrays;

/** MySQL's PREPARE and EXECUTE IMMEDIATE, whose text the default node would run on its own share of a table. */
final class DynamicSql {
    private DynamicSql() {}

    static void refuseIfItNamesTable(StatementDispatcher dispatcher, PreparedText prepared, Binding[] parameters)
            throws SQLException {
        Tokens tokens = prepared.tokens;
        int using = tokens.find(tokens.all(), "USING");
        Span text = new Span(tokens.is(0, "PREPARE") ? 3 : 2, using < 0 ? tokens.size() : using);
        PreparedText query = prepared.rewritten("SELECT " + tokens.text(text));
        try (Outcome outcome = dispatcher.dispatch(
                query,
                Arrays.copyOf(parameters, Math.min(parameters.length, query.parameterCount())),
                Options.DEFAULT)) {
            Cursor row = outcome.rows();
            String sql = row != null && row.next() ? row.row().getString(1) : null;
            String table = sql == null
                    ? null
                    : Unplannable.namedTable(
                            Tokens.of(sql, tokens.syntax()),
                            dispatcher.cluster().catalog());
            if (table != null) {
                throw Errors.refused("A statement that the server prepares from text would reach " + table
                        + " on only one node. Send that text as a statement of its own.");
            }
        }
    }
}
