package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.commit.CommitObserver;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives a PostgreSQL transaction one time. It is that of the connection on which the transaction began, so a statement
 * there goes as it is. One for any other connection has the time written into it, asked for once and only then.
 */
public final class TransactionClock implements CommitObserver {
    /** The type of each reading of the transaction's time.  */
    private static final Map<String, String> TYPES = Map.of(
            "now", "timestamptz",
            "transaction_timestamp", "timestamptz",
            "current_timestamp", "timestamptz",
            "localtimestamp", "timestamp",
            "current_date", "date",
            "current_time", "timetz",
            "localtime", "time");

    private @Nullable OffsetDateTime began;

    /** Whether the text or a default that it uses may read the clock. Which table it writes is unknown without a plan. */
    static boolean mayBeRead(Tokens tokens, @Nullable Plan plan) {
        if (!tokens.has(Feature.STOPS_CLOCK_FOR_TRANSACTION) || !tokens.parsed().mayHaveOutline()) {
            return false;
        }
        boolean defaults = tokens.all().anyMatch(at -> tokens.isAny(at, "INSERT", "DEFAULT"));
        return isReadBy(tokens)
                || (defaults
                        && (plan == null
                                || plan.targets().stream()
                                        .anyMatch(target -> !ClockDefaults.of(target.table())
                                                .isEmpty())));
    }

    private static boolean isReadBy(Tokens tokens) {
        return !ClockCall.in(tokens).isEmpty() || NowString.isIn(tokens);
    }

    /** The statement as it must be on this connection. */
    static String statementOn(Lease lease, StatementRun run, String sql) throws SQLException {
        if (!run.readsTransactionClock() || run.session.beganOn(lease)) {
            return sql;
        }
        if (run.hasTimedDefaults && !isReadBy(run.tokens)) {
            return sql;
        }
        return withTime(run, lease, ClockDefaults.spelledOut(run, sql));
    }

    /** A column's default as it must be in a table on this connection. */
    public static String defaultOn(Lease lease, StatementRun run, String sql) throws SQLException {
        return run.readsTransactionClock() && !run.session.beganOn(lease) ? withTime(run, lease, sql) : sql;
    }

    /** Call it before several nodes are queried at once, when no thread could use another's connection to ask. */
    public static void beforeThreads(StatementRun run) throws SQLException {
        if (run.readsTransactionClock()) {
            began(run, run.dispatcher.lastNode);
        }
    }

    private static String withTime(StatementRun run, Lease lease, String sql) throws SQLException {
        Tokens tokens = Tokens.of(sql, run.tokens.syntax());
        Edits edits = new Edits(tokens);
        for (ClockCall call : ClockCall.in(tokens)) {
            int word = call.word();
            // JDBC's escapes CURDATE and CURTIME stand for the keywords.
            String name = tokens.text(word).toLowerCase(Locale.ROOT).replaceFirst("^cur(date|time)$", "current_$1");
            if (TYPES.containsKey(name)) {
                boolean rounded = tokens.is(word + 1, "(") && tokens.is(word + 2, TokenKind.NUMBER);
                String value = "CAST(" + moment(run, lease) + " AS " + TYPES.get(name)
                        + (rounded ? "(" + tokens.text(word + 2) + "))" : ")");
                edits.replace(call.span(), call.replacement(run, value, name));
            }
        }
        for (NowString now : NowString.typedIn(tokens)) {
            edits.replace(now.span(), now.replacement(tokens, moment(run, lease)));
        }
        return edits.isEmpty() ? sql : edits.apply();
    }

    private static String moment(StatementRun run, Lease lease) throws SQLException {
        return "CAST('" + began(run, lease.node()) + "' AS timestamptz)";
    }

    private static OffsetDateTime began(StatementRun run, Node otherwise) throws SQLException {
        TransactionClock known = run.session.observer(TransactionClock.class);
        TransactionClock clock =
                known != null ? known : run.session.observer(TransactionClock.class, TransactionClock::new);
        if (clock.began == null) {
            try (Lease first = run.session.leaseFirst(otherwise)) {
                clock.began = NodeSender.query(run, first, new Sql("SELECT pg_catalog.now()"), false, row -> {
                    row.next();
                    return row.getObject(1, OffsetDateTime.class);
                });
            }
        }
        return clock.began;
    }

    /** The first connection may have begun again, if all that it did was undone. */
    @Override
    public void partlyUndone() {
        began = null;
    }
}
