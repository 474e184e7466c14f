package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Dispatcher;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.SelectItems;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What MySQL remembers of a connection's last statement: ROW_COUNT(), FOUND_ROWS() and SHOW WARNINGS.
 *
 * <p>No node knows these, since a statement may have run as several, on connections that others have by now. So they are
 * noted from each outcome, which costs no round trip, and a call that reads one is replaced by a constant. Only what
 * stored code left behind must be asked of the node, which is possible while the session holds that connection.
 *
 * <p>Each of the application's statements is a {@link #begin}, and then one of the methods that say how it ended.
 */
public final class Diagnostics {
    static final long UNKNOWN = Long.MIN_VALUE;

    /** From this many tokens on, a query is worth reading to see whether its OFFSET will be needed. */
    private static final int LARGE_QUERY = 10_000;

    private final StatementDispatcher dispatcher;
    private final boolean kept;
    private long rowCount;
    private boolean ranCode;

    /** The rows of the last query, once they have been counted. */
    private long foundRows;

    private @Nullable CountingCursor counting;

    /** The last query, unless {@link #foundRows} already has what its OFFSET skipped. */
    private @Nullable Tokens query;

    private Binding[] queryParameters = Dispatcher.NO_PARAMETERS;
    private long totalOfStatement = UNKNOWN;

    /** Those of the statements before the latest. Null if only the node knows them. */
    private @Nullable Conditions earlier = Conditions.NONE;

    /** What the latest statement ran, if it was an EXECUTE that the driver carried out. */
    private @Nullable Tokens executed;

    private boolean keepsEarlier;
    private boolean ignores;
    private @Nullable SQLWarning raised;
    private @Nullable SQLException error;

    Diagnostics(StatementDispatcher dispatcher) {
        this.dispatcher = dispatcher;
        this.kept = dispatcher.cluster().nodes().dialect().has(Feature.DIAGNOSTICS);
    }

    /** The number that ends a reply to the latest statement. For a query it is final after the last row. */
    public int warningCount() {
        return dispatcher.readWarnings.with(raised).size();
    }

    public void begin() {
        if (kept) {
            List<SQLWarning> warnings = dispatcher.readWarnings.with(raised);
            if (error != null || !warnings.isEmpty()) {
                earlier = new Conditions(warnings, error, ignores);
            } else if (!keepsEarlier) {
                earlier = Conditions.NONE;
            }
            dispatcher.readWarnings.reset();
            raised = null;
            error = null;
            keepsEarlier = false;
            totalOfStatement = UNKNOWN;
            executed = null;
        }
    }

    void ranInstead(Tokens statement) {
        executed = statement;
    }

    /** Returns the outcome, whose rows are counted from now on. */
    Outcome ended(Tokens written, Binding[] parameters, Options options, Outcome outcome) {
        if (!kept) {
            return outcome;
        }
        Tokens tokens = Objects.requireNonNullElse(executed, written);
        Cursor rows = outcome.rows();
        ended(outcome);
        ignores = raised != null && tokens.hasOutsideBrackets("IGNORE");
        if (earlier == null || !earlier.isEmpty()) {
            keepsEarlier = leavesConditions(tokens);
        }
        ranCode = tokens.isAny(0, "CALL", "EXECUTE") || tokens.is(0, "{") || tokens.are(0, "BEGIN", "NOT");
        if (ranCode) {
            rowCount = rows == null ? rowCount : UNKNOWN;
            found(UNKNOWN);
        } else if (totalOfStatement != UNKNOWN) {
            found(totalOfStatement);
        } else if (rows == null) {
            if (tokens.is(0, "SELECT")) {
                found(rowCount);
            }
        } else if (!showsConditions(tokens) && !tokens.isAny(0, "INSERT", "REPLACE", "DELETE")) {
            counting = new CountingCursor(this, rows, options.fetchSize() != 0);
            boolean worthKeeping = tokens.size() < LARGE_QUERY || CountedPage.limitOf(tokens) != null;
            query = worthKeeping ? tokens : null;
            queryParameters = worthKeeping ? parameters : Dispatcher.NO_PARAMETERS;
            outcome.withRows(counting);
        }
        return outcome;
    }

    /** For a statement that is no query. */
    public void ended(Outcome outcome) {
        long[] counts = outcome.batchCounts();
        // Whether a batch was one statement or many is up to the nodes' driver.
        rowCount =
                counts.length == 0 ? outcome.updateCount() : counts.length == 1 && counts[0] >= 0 ? counts[0] : UNKNOWN;
        raised = outcome.warnings();
        ranCode = false;
    }

    /** For a CallableStatement, whose executions the driver does not see. */
    void endedUnseen() {
        rowCount = UNKNOWN;
        found(UNKNOWN);
        earlier = null;
        keepsEarlier = true;
        ranCode = true;
        dispatcher.lastWasSentAlone = true;
    }

    /** For a COMMIT or ROLLBACK that came as a call of the connection. */
    public void transactionEnded() {
        begin();
        rowCount = 0;
        ranCode = false;
        keepsEarlier = dispatcher.session().syntax().has(Feature.WARNINGS_OUTLAST_TABLELESS_STATEMENTS);
    }

    /** Returns the error. */
    public SQLException failed(SQLException e) {
        rowCount = -1;
        error = e;
        ranCode = false;
        return e;
    }

    private void found(long rows) {
        foundRows = rows;
        counting = null;
        query = null;
        queryParameters = Dispatcher.NO_PARAMETERS;
    }

    @SuppressWarnings("ReferenceEquality") // Cursors have no other equality.
    boolean isCounting(CountingCursor cursor) {
        return counting == cursor;
    }

    void closed(CountingCursor cursor, long rows) {
        if (isCounting(cursor)) {
            foundRows = rows;
            counting = null;
        }
    }

    private static boolean showsConditions(Tokens tokens) {
        return tokens.is(0, "SHOW") && tokens.parsed().readsDiagnostics();
    }

    private static boolean leavesConditions(Tokens tokens) {
        boolean tableless =
                (tokens.isAny(0, "SELECT", "DO") || tokens.parsed().kind() == ParsedStatement.StatementKind.SESSION)
                        && !tokens.all().anyMatch(at -> tokens.is(at, "FROM") && !tokens.is(at + 1, "DUAL"));
        return showsConditions(tokens) || (tableless && tokens.has(Feature.WARNINGS_OUTLAST_TABLELESS_STATEMENTS));
    }

    /**
     * Runs a statement that asks about the one before it, or has SQL_CALC_FOUND_ROWS.
     *
     * @param nodeKnows whether the last statement went unchanged to a connection that the session still holds
     */
    Outcome answer(PreparedText prepared, Binding[] parameters, Options options, boolean nodeKnows)
            throws SQLException {
        Tokens tokens = prepared.tokens;
        Conditions conditions = earlier;
        if (tokens.is(0, "SHOW") && conditions != null) {
            return tokens.is(1, "COUNT")
                    ? dispatcher.dispatch(prepared.rewritten(countQuery(tokens)), parameters, options)
                    : conditions.show(dispatcher, prepared, parameters);
        }
        // In a block of statements, a call may be about an earlier one of that block.
        boolean single = tokens.parsed().isQueryOrWrite() || tokens.isAny(0, "SET", "DO", "CALL");
        String text = single ? withConstants(tokens) : null;
        if (text == null) {
            boolean asks = nodeKnows && (ranCode || !single) && !tokens.is(0, "SET");
            if (asks && dispatcher.start(prepared, parameters, options).compiled.plan == null) {
                return dispatcher.run(prepared, parameters, options);
            }
            throw Errors.refused(
                    "The driver cannot tell this of the statement before. ROW_COUNT() is unknown after a batch,"
                            + " and FOUND_ROWS() after a result that was closed early or lay past the last row: use the"
                            + " batch's counts, or SQL_CALC_FOUND_ROWS. What a procedure did can be asked only"
                            + " right after prepareCall, in the same transaction.");
        } else if (!text.equals(prepared.sql())) {
            return dispatcher.dispatch(prepared.rewritten(text), parameters, options);
        }
        CountedPage.PageAndTotal counted = new CountedPage(dispatcher, prepared, parameters).run(options);
        totalOfStatement = counted.total();
        return counted.page();
    }

    private static String countQuery(Tokens show) {
        return "SELECT @@session." + (show.hasOutsideBrackets("ERRORS") ? "error_count" : "warning_count");
    }

    /** The text with the same labels and types; null if some value is not known. */
    private @Nullable String withConstants(Tokens tokens) throws SQLException {
        Edits edits = new Edits(tokens);
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.parsed().isDiagnostic(at)) {
                boolean variable = tokens.is(at, TokenKind.VARIABLE);
                long value = variable
                        ? conditionCount(tokens.text(at))
                        : tokens.is(at, "ROW_COUNT") ? rowCount : foundRows();
                if (value == UNKNOWN) {
                    return null;
                }
                // A bare number would be an INT. These are BIGINT, unsigned and signed.
                edits.replace(
                        new Span(at, variable ? at + 1 : tokens.after(at + 1)),
                        variable ? "(" + value + " | 0)" : "COALESCE(" + value + ", " + Long.MAX_VALUE + ")");
            }
        }
        for (Span item : SelectItems.of(tokens)) {
            if (item.anyMatch(tokens.parsed()::isDiagnostic) && SelectItems.lacksAlias(tokens, item)) {
                SelectItems.labelByText(tokens, item, edits);
            }
        }
        return edits.apply();
    }

    private long conditionCount(String variable) {
        if (earlier == null) {
            return UNKNOWN;
        }
        return variable.toLowerCase(Locale.ROOT).endsWith("error_count") ? earlier.errorCount() : earlier.count();
    }

    /** The server counts the rows that an OFFSET skips, too. */
    private long foundRows() throws SQLException {
        long rows = counting == null
                ? foundRows
                : counting.size(dispatcher.cluster().catalog().layout().driver());
        Tail.Limit limit = query == null ? null : CountedPage.limitOf(query);
        if (query == null || limit == null || rows == UNKNOWN || limit.offset() < 0) {
            return rows;
        }
        long offset = number(query, limit.offset(), queryParameters);
        return rows == 0 && offset > 0 ? UNKNOWN : offset + rows;
    }

    /** The value of a literal or parameter that the node has accepted in a LIMIT. */
    static long number(Tokens tokens, int token, Binding[] parameters) {
        Object value = tokens.is(token, TokenKind.PARAMETER)
                ? parameters[tokens.parameterIndex(token)].value()
                : tokens.text(token);
        return new BigDecimal(String.valueOf(value))
                .min(BigDecimal.valueOf(Long.MAX_VALUE))
                .longValue();
    }
}
