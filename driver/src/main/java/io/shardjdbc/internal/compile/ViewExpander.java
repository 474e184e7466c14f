package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.compile.Expansion.Trial;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.ViewDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Blocks;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.SelectItems;
import io.shardjdbc.internal.sql.Shorthands;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes the {@link View views} out of one statement, before it is planned. One that is written gives way to its table,
 * by {@link ViewTarget}; one that is read becomes a derived table, into which the planner pushes conditions.
 *
 * <p>Rights, and whether a view takes a write, are the database's to judge. It is asked about the real view.
 */
final class ViewExpander {
    private static final int DEEPEST = 100;

    private final Catalog catalog;
    private final Layout layout;
    private final Session session;
    private final SessionSchema schema;
    private final SqlConsumer<Trial> judge;
    private final ViewDialect dialect;
    private final Set<Trial> trials = new LinkedHashSet<>();

    /** @param judge fails unless the session passes the trial */
    ViewExpander(Catalog catalog, Session session, SessionSchema schema, SqlConsumer<Trial> judge) {
        this.catalog = catalog;
        this.layout = catalog.layout();
        this.session = session;
        this.schema = schema;
        this.judge = judge;
        this.dialect = new ViewDialect(layout.dialect());
    }

    /** Null if the text can be planned as it is. One that cannot be read is left for planning to refuse. */
    @Nullable
    Expansion expand(PreparedText prepared, long version) throws SQLException {
        Tokens written = Shorthands.expand(prepared.tokens);
        List<From.Named> tables;
        try {
            tables = written.parsed().tables();
        } catch (UnreadableException e) {
            return null;
        }
        if (!Each.any(tables, table -> view(table) != null)) {
            return null;
        }
        try {
            ViewChecks.InheritedChecks checks = new ViewChecks.InheritedChecks();
            Tokens merged = withoutWrittenViews(written, Each.map(tables, From.Named::name), checks);
            boolean writesThrough = !merged.equals(written);
            Records records = schema.records();
            // The default node can answer by itself for a view of broadcast tables, under the rights of its owner.
            if (!writesThrough && tables.stream().noneMatch(table -> View.needsDriver(table.name(), records, layout))) {
                return null;
            }
            String text = withoutReadViews(merged, 0).sql();
            return text.equals(written.sql())
                    ? null
                    : new Expansion(
                            version,
                            prepared.rewritten(text),
                            List.copyOf(trials),
                            writesThrough,
                            checks.returned,
                            checks.returnsId,
                            checks.hidesId,
                            checks.guarded);
        } catch (UnreadableException e) {
            throw Errors.refused("The driver cannot read the query of a view in this statement: it does not know the"
                    + " syntax " + e.getMessage() + ". Write the view in a plainer form.");
        }
    }

    private @Nullable View view(From.Named mention) throws SQLException {
        return layout.isLogicalSchema(mention.qualifier()) ? schema.view(mention.name()) : null;
    }

    private Tokens withoutWrittenViews(Tokens written, List<String> named, ViewChecks.InheritedChecks checks)
            throws SQLException, UnreadableException {
        Tokens tokens = written;
        for (int depth = 0; !(tokens.parsed().outline() instanceof Query); depth++) {
            Bound bound = bind(tokens);
            Source target = Each.find(ViewTarget.written(bound), source -> view(source.mention()) != null);
            View view = target == null ? null : view(target.mention());
            if (target == null || view == null) {
                break;
            }
            Tokens query = query(view, tokens.syntax(), depth);
            boolean outermost = named.contains(target.mention().name());
            if (outermost) {
                require(ViewTarget.trial(bound, target, view, qualified(view), dialect), null);
            }
            tokens = new ViewTarget(bound, target, view, bind(query), this::requireColumn).merge(checks, outermost);
        }
        return tokens;
    }

    private void requireColumn(View view, String column) throws SQLException {
        judge.accept(
                new Trial(ViewDialect.trialRead(qualified(view), layout.syntax().quote(column)), null));
    }

    private Bound bind(Tokens tokens) throws SQLException, UnreadableException {
        return new Bound(tokens, tokens.parsed().outline(), schema, () -> {});
    }

    private Tokens withoutReadViews(Tokens tokens, int depth) throws SQLException, UnreadableException {
        Edits edits = new Edits(tokens);
        List<Span> replaced = new ArrayList<>();
        for (Blocks.BlockTables block : tokens.parsed().blocks()) {
            ViewOrder order = new ViewOrder(tokens, block.select(), schema);
            for (From.Named mention : block.tables()) {
                View view = view(mention);
                if (view != null) {
                    Tokens query = queryToRead(view, tokens, block.select(), depth);
                    edits.replace(
                            new Span(mention.span().from(), mention.nameSpan().to()),
                            "(" + order.keep(query, mention) + ")");
                    name(view, query, mention, tokens, edits);
                    replaced.add(mention.span());
                }
            }
            order.addTo(edits);
        }
        for (Span item : tokens.has(Feature.LABELS_BY_TEXT) ? SelectItems.of(tokens) : List.<Span>of()) {
            if (SelectItems.lacksAlias(tokens, item) && replaced.stream().anyMatch(item::contains)) {
                SelectItems.labelByText(tokens, item, edits);
            }
        }
        return edits.result();
    }

    private Tokens queryToRead(View view, Tokens statement, Select reader, int depth)
            throws SQLException, UnreadableException {
        if (depth == 0) {
            require(ViewDialect.trialRead(qualified(view), "1"), null);
        }
        Tokens query = query(view, statement.syntax(), depth);
        for (String name : view.tables()) {
            TableLayout table = layout.configured(name);
            if (table != null) {
                require(
                        ViewDialect.trialRead(table.model().qualifiedName(), "1"),
                        ("The driver reads the view %s from its tables, under this account's rights and not those of"
                                        + " the view's owner. Grant SELECT on %s too.")
                                .formatted(view.name(), name));
            }
        }
        Span lock = reader.tail().lock();
        Select lone = ((Query) query.parsed().outline()).lone();
        if (dialect.locksOnlyThroughViews()
                && !lock.isEmpty()
                && lone != null
                && lone.tail().lock().isEmpty()) {
            query = Tokens.of(query.sql() + " " + statement.text(lock), query.syntax());
        }
        return withoutReadViews(query, depth + 1);
    }

    private Tokens query(View view, Syntax syntax, int depth) throws SQLException, UnreadableException {
        if (depth > DEEPEST) {
            throw Errors.limit("The view " + view.name() + " lies under more than " + DEEPEST + " others.");
        }
        for (String name : view.tables()) {
            Table table = catalog.table(name, session);
            if (table != null && table.hasRowSecurity()) {
                require(
                        ViewDialect.ownerSeesOtherRows(
                                Literals.string(qualified(view), syntax),
                                Literals.string(table.model().qualifiedName(), syntax)),
                        ("The view %s shows the rows of %s that row security lets its owner see, and the driver can"
                                        + " only read them as this role. Give the view security_invoker = true.")
                                .formatted(view.name(), name));
            }
        }
        return view.query(layout, syntax);
    }

    /** Gives the derived table the view's name and columns, and takes the schema off the columns that name it. */
    private static void name(View view, Tokens query, From.Named mention, Tokens tokens, Edits edits)
            throws UnreadableException {
        Syntax syntax = tokens.syntax();
        String alias = mention.alias() == null ? " AS " + syntax.quote(mention.name()) : "";
        boolean labelled = view.columns().isEmpty() || view.columns().equals(labels(query));
        String columns = labelled ? "" : " (" + Each.join(view.columns(), ", ", syntax::quote) + ")";
        int aliasTokens = mention.alias() == null ? 0 : tokens.is(mention.aliasAt(), "AS") ? 2 : 1;
        edits.insertAfter(mention.aliasAt() + aliasTokens - 1, alias + columns + " ");
        for (int at = 2; at < tokens.size(); at++) {
            if (tokens.is(at - 1, ".")
                    && tokens.is(at + 1, ".")
                    && tokens.isName(at)
                    && syntax.sameTable(tokens.name(at), mention.visibleName())) {
                edits.replace(new Span(Expressions.pathEndingAt(tokens, at).from(), at), "");
            }
        }
    }

    private static List<String> labels(Tokens query) throws UnreadableException {
        Select first = ((Query) query.parsed().outline()).first();
        return Each.map(first == null ? List.<Select.Item>of() : first.items(), item -> {
            Span column = Expressions.asReference(query, item.expression());
            return Objects.requireNonNullElse(item.alias(), column == null ? "" : query.name(column.last()));
        });
    }

    private String qualified(View view) throws SQLException {
        return layout.qualified(layout.defaultNode(), view.name());
    }

    private void require(String sql, @Nullable String refusal) throws SQLException {
        Trial trial = new Trial(sql, refusal);
        if (trials.add(trial)) {
            judge.accept(trial);
        }
    }
}
