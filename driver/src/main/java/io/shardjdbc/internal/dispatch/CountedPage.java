package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.dialect.query.Functions;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.OneState;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.read.Page;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.RowLimit;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.ForwardingCursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Snapshots;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.SetOperand;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs a query with SQL_CALC_FOUND_ROWS as two, in one state of the cluster: one counts, and one gives the page. Where two
 * cannot have one state, it runs once with no limit, as it does on one database.
 */
@SuppressWarnings("ArrayRecordComponent") // The arrays are only handed on.
record CountedPage(StatementDispatcher dispatcher, PreparedText prepared, Binding[] parameters) {
    private static final String MODIFIER = "SQL_CALC_FOUND_ROWS";

    record PageAndTotal(Outcome page, long total) {}

    /** @param counts false if it gives the rows themselves */
    private record TotalQuery(PreparedText text, Binding[] parameters, boolean counts) {}

    static boolean applies(Tokens tokens) {
        return tokens.has(Feature.DIAGNOSTICS)
                && tokens.parsed().kind() == ParsedStatement.StatementKind.QUERY
                && tokens.hasAnywhere(MODIFIER);
    }

    /** The LIMIT of a whole query, if it has one. */
    static Tail.@Nullable Limit limitOf(Tokens tokens) {
        Query query = queryOf(tokens);
        return query == null ? null : tailOf(query).limit();
    }

    private static @Nullable Query queryOf(Tokens tokens) {
        try {
            return tokens.parsed().mayHaveOutline() && tokens.parsed().outline() instanceof Query query ? query : null;
        } catch (UnreadableException e) {
            return null;
        }
    }

    private static Tail tailOf(Query query) {
        SetOperand only = query.terms().size() == 1 && query.tail().span().isEmpty()
                ? query.terms().get(0)
                : null;
        return only instanceof Query inner
                ? tailOf(inner)
                : only instanceof Select select ? select.tail() : query.tail();
    }

    PageAndTotal run(Options options) throws SQLException {
        Query query = queryOf(prepared.tokens);
        Select first = query == null ? null : query.first();
        int modifier = first == null ? -1 : prepared.tokens.find(first.head(), MODIFIER);
        if (query == null || modifier < 0) {
            return onDefaultNode(options);
        }
        PreparedText page = prepared.rewritten(
                new Edits(prepared.tokens).replace(Span.of(modifier), "").apply());
        StatementRun run = dispatcher.start(page, parameters, options);
        if (run.compiled.plan == null && !dispatcher.handling(page).mentionsCatalog()) {
            return onDefaultNode(options);
        }
        TotalQuery total = totalQuery(query, modifier);
        if (run.compiled.plan == null) {
            return page(page, options, count(total));
        }
        return run.compiled.access == Access.READ ? inOneState(run, total) : inOnePass(run);
    }

    /** No table is sharded, so the node counts, on a connection that the session keeps. */
    private PageAndTotal onDefaultNode(Options options) throws SQLException {
        if (dispatcher.start(prepared, parameters, options).compiled.plan != null) {
            throw Errors.refused(MODIFIER + " counts the rows of a whole query. Put it after the first SELECT.");
        }
        dispatcher.session().beforeStatement(prepared.tokens, parameters);
        Outcome page = dispatcher.run(prepared, parameters, options).stored();
        long total = dispatcher
                .session()
                .on(
                        dispatcher.cluster().nodes().defaultNode(),
                        connection -> Queries.list(connection, "SELECT FOUND_ROWS()", row -> row.getLong(1))
                                .get(0));
        return new PageAndTotal(page, total);
    }

    private PageAndTotal inOneState(StatementRun run, TotalQuery total) throws SQLException {
        Placement point = Locator.point(run);
        List<Node> nodes = point != null
                ? List.of(point.node)
                : run.plan().direct().tables().stream()
                        .flatMap(source -> source.table().nodes().stream())
                        .toList();
        Snapshots snapshots = run.session.snapshots;
        long[] rows = new long[1];
        Optional<Outcome> page = OneState.read(run, () -> {
            boolean own = snapshots.hasStatementSnapshot();
            NodeChoice.expect(run, nodes, run.access(), false);
            if (Each.any(nodes, snapshots::isLive)) {
                return Optional.empty();
            }
            rows[0] = count(total);
            // A large gather gives the snapshot up.
            return own && !snapshots.hasStatementSnapshot()
                    ? Optional.empty()
                    : Optional.of(page(run.prepared, run.options, rows[0]).page());
        });
        return page.isPresent() ? new PageAndTotal(page.get(), rows[0]) : inOnePass(run);
    }

    private PageAndTotal inOnePass(StatementRun run) throws SQLException {
        Tokens tokens = run.prepared.tokens;
        Tail.Limit limit = limitOf(tokens);
        RowLimit wanted = RowLimit.of(limitOf(run.tokens), run);
        if (wanted == null) {
            // The node has the error for such a limit.
            return page(run.prepared, run.options, 0);
        }
        List<Span> dropped = limit == null ? List.of() : List.of(limit.span());
        PreparedText all = limit == null
                ? run.prepared
                : run.prepared.rewritten(
                        new Edits(tokens).replace(limit.span(), " ").apply());
        dispatcher.readWarnings.reset();
        Options streaming = Options.DEFAULT.withFetchSize(NodeSender.FETCH_SIZE);
        try (Outcome outcome = dispatcher.dispatch(all, parametersOutside(tokens, dropped), streaming)) {
            CountedRows rows = new CountedRows(Objects.requireNonNull(outcome.rows()));
            long most = wanted.atMost(run.options.maxRows()).count();
            StoredRows page = StoredRows.copyOf(new Page(rows, Columns.copyOf(rows.columns()), wanted.offset(), most));
            return new PageAndTotal(Outcome.of(page.cursor()).withWarnings(outcome.warnings()), rows.total());
        }
    }

    /** Counts the rows that pass, and leaves the others to be counted when a page has closed it. */
    private static final class CountedRows extends ForwardingCursor {
        private boolean ended;

        CountedRows(Cursor rows) {
            super(rows);
        }

        long total() throws SQLException {
            while (!ended) {
                next();
            }
            return seen;
        }

        @Override
        protected void atEnd() {
            ended = true;
        }

        @Override
        public void close() {}
    }

    private PageAndTotal page(PreparedText page, Options options, long total) throws SQLException {
        dispatcher.readWarnings.reset();
        return new PageAndTotal(dispatcher.dispatch(page, parameters, options).stored(), total);
    }

    private long count(TotalQuery total) throws SQLException {
        try (Outcome outcome = dispatcher.dispatch(total.text(), total.parameters(), Options.DEFAULT)) {
            Cursor rows = Objects.requireNonNull(outcome.rows());
            long count = 0;
            while (rows.next()) {
                count += total.counts() ? rows.row().getLong(1) : 1;
            }
            return count;
        }
    }

    private TotalQuery totalQuery(Query query, int modifier) throws SQLException {
        Tokens tokens = prepared.tokens;
        Tail tail = tailOf(query);
        Select select = query.lone();
        boolean counts = select != null && givesEachRow(select);
        List<Span> dropped = new ArrayList<>();
        dropped.add(Span.of(modifier));
        dropped.add(new Span(tail.span().from(), tail.lock().from()));
        Edits edits = new Edits(tokens);
        dropped.forEach(span -> edits.replace(span, " "));
        if (select != null && counts) {
            dropped.add(select.itemList());
            edits.replace(select.itemList(), " COUNT(*) ");
        }
        PreparedText text = prepared.rewritten(edits.apply());
        if (text.tokens.hasAnywhere(":=") || text.tokens.hasAnywhere("INTO")) {
            throw Errors.refused(MODIFIER + " would assign this query's variables twice. Run SELECT COUNT(*) instead.");
        }
        return new TotalQuery(text, parametersOutside(tokens, dropped), counts);
    }

    private Binding[] parametersOutside(Tokens tokens, List<Span> dropped) {
        return Binding.at(tokens, parameters, at -> dropped.stream().noneMatch(span -> span.contains(at)));
    }

    /** Whether the answer has a row for each that passes WHERE. */
    private boolean givesEachRow(Select select) {
        Tokens tokens = prepared.tokens;
        Functions functions = new Functions(tokens.syntax().dialect());
        IntPredicate mayAggregate = at -> Expressions.isCall(tokens, at)
                && Objects.requireNonNull(functions.known(tokens.name(at))).compareTo(FunctionKind.AGGREGATE) >= 0;
        return !select.distinct()
                && !select.unusual()
                && select.groupBy().isEmpty()
                && select.having().isEmpty()
                && !select.itemList().anyMatch(mayAggregate)
                && !select.tail().span().anyMatch(mayAggregate);
    }
}
