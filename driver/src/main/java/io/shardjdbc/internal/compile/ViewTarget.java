package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.ViewDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Assignment;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.PostgresLabels;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.SelectItems;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Turns a write to a view into one to what the view reads, which may be another view. The view's FROM clause takes its
 * place, its expressions take those of its columns, and its condition joins the statement's.
 */
final class ViewTarget {
    /** Fails with the database's error if the view has no such column. */
    interface ColumnCheck {
        void require(View view, String column) throws SQLException;
    }

    final Bound bound;
    final Tokens tokens;
    final Outline outline;
    private final Source target;
    final View view;
    final Bound inner;
    private final ColumnCheck columnCheck;
    final ViewDialect dialect;
    final Edits edits;

    /** The view's block as it was recorded, and its text and block under the names that its tables get here. */
    final Block recorded;

    final Tokens query;
    final Select select;

    ViewTarget(Bound bound, Source target, View view, Bound inner, ColumnCheck columnCheck)
            throws SQLException, UnreadableException {
        this.bound = bound;
        this.tokens = bound.tokens();
        this.outline = tokens.parsed().outline();
        this.target = target;
        this.view = view;
        this.inner = inner;
        this.columnCheck = columnCheck;
        this.dialect = new ViewDialect(tokens.syntax().dialect());
        this.edits = new Edits(tokens);
        Select lone = ((Query) inner.tokens().parsed().outline()).lone();
        if (lone == null || lone.items().size() != view.columns().size() || lone.from() == null) {
            throw refusal("its query is not a plain SELECT");
        }
        this.recorded = inner.block(lone);
        this.query = renamedQuery();
        this.select = Objects.requireNonNull(((Query) query.parsed().outline()).lone());
    }

    /** The tables and views that a write may change. */
    static List<Source> written(Bound bound) throws UnreadableException {
        List<Source> sources = bound.written().sources();
        Outline outline = bound.tokens().parsed().outline();
        return Each.filter(
                sources,
                source -> source.isTable()
                        && (sources.size() == 1
                                || (outline instanceof Change change && changes(bound, change, source))));
    }

    private static boolean changes(Bound bound, Change change, Source source) {
        return change.targets().isEmpty()
                ? change.assignments().stream().anyMatch(each -> bound.assigned(source, each) != null)
                : change.targets().stream()
                        .anyMatch(each -> bound.tokens().syntax().sameTable(each.name(), source.name()));
    }

    /** A write of the same kind and columns to the real view. */
    static String trial(Bound bound, Source target, View view, String name, ViewDialect dialect)
            throws SQLException, UnreadableException {
        Tokens tokens = bound.tokens();
        Outline outline = tokens.parsed().outline();
        if (outline instanceof Insert insert) {
            if (insert.partialColumns(tokens) != null) {
                throw refusal(view, "the statement fills an element or a field of a column");
            }
            List<String> columns = insertedColumns(bound, insert, view);
            List<Span> row = insert.rows().isEmpty() ? List.of() : insert.rows().get(0);
            // A generated column takes nothing but DEFAULT, which the trial cannot say.
            List<String> given = IntStream.range(0, columns.size())
                    .filter(i -> i >= row.size() || !tokens.is(row.get(i).from(), "DEFAULT"))
                    .mapToObj(columns::get)
                    .toList();
            return dialect.trialInsert(
                    name, given.isEmpty() ? view.columns().stream().limit(1).toList() : given);
        }
        Change change = (Change) outline;
        List<String> assigned = assignments(bound, target, change.assignments()).stream()
                .map(each -> tokens.name(each.column().last()))
                .distinct()
                .toList();
        return switch (change.verb()) {
            case UPDATE -> dialect.trialUpdate(name, assigned);
            case DELETE -> dialect.trialDelete(name);
            case MERGE -> throw Errors.refused("MERGE cannot write to the view " + view.name() + ". Name its table.");
        };
    }

    private static List<Assignment> assignments(Bound bound, Source target, List<Assignment> all) {
        boolean onlyTarget =
                bound.written().sources().size() == 1 || !bound.tokens().has(Feature.MULTI_TABLE_WRITES);
        return Each.filter(all, each -> onlyTarget || bound.assigned(target, each) != null);
    }

    /** Without a list, PostgreSQL fills as many columns as there are values, and MySQL all or none. */
    private static List<String> insertedColumns(Bound bound, Insert insert, View view) {
        if (insert.columns() != null) {
            return insert.columns();
        }
        Select first = insert.source() == null ? null : insert.source().first();
        List<?> values = insert.source() == null
                ? insert.rows().get(0)
                : first == null ? null : bound.outputs(bound.block(first));
        boolean all = values == null
                || values.size() > view.columns().size()
                || (!values.isEmpty() && bound.tokens().has(Feature.FILLS_IN_MISSING_VALUES));
        return values == null || all ? view.columns() : view.columns().subList(0, values.size());
    }

    private boolean takesAlias() {
        return outline instanceof Change change ? change.takesAlias() : tokens.has(Feature.INSERT_TAKES_ALIAS);
    }

    /** What one of the view's tables is called in the statement. */
    private String nameOf(Source source) {
        if (!source.isTable()) {
            return source.name();
        } else if (!takesAlias()) {
            return source.mention().name();
        }
        return recorded.sources().size() == 1 ? target.name() : target.name() + "_" + source.name();
    }

    private Tokens renamedQuery() throws SQLException {
        Tokens text = inner.tokens();
        Edits renaming = new Edits(text);
        for (Source source : recorded.sources()) {
            if (source.isTable()) {
                renaming.replace(source.mention().span(), mentionOf(source));
            }
        }
        for (Bound.Mention mention : inner.mentions(text.all())) {
            Span path = mention.path();
            Source source =
                    mention.ref() != null ? mention.ref().source() : path.size() > 1 ? inner.qualifier(path) : null;
            if (source != null && source.block().equals(recorded)) {
                requireUnhidden(inner, path, source, source);
                renaming.replace(path, quote(nameOf(source)) + "." + text.text(path.last()));
            }
        }
        return renaming.result();
    }

    private String mentionOf(Source source) {
        return inner.tokens().text(source.mention().nameSpan()) + (takesAlias() ? " AS " + quote(nameOf(source)) : "");
    }

    private void requireUnhidden(Bound text, Span place, Source source, Source replaced) throws SQLException {
        if (text.sources()
                .anyMatch(other -> !other.equals(replaced)
                        && tokens.syntax().sameTable(other.name(), nameOf(source))
                        && other.block().select().span().contains(place))) {
            throw refusal("another table there is also called " + nameOf(source));
        }
    }

    /** @param outermost whether the user's own statement names the view */
    Tokens merge(ViewChecks.InheritedChecks state, boolean outermost) throws SQLException {
        Table real = target.table();
        boolean usesDefaults = (outline instanceof Insert || tokens.hasAnywhere("DEFAULT"))
                && real.columns().stream().anyMatch(column -> column.defaultSql() != null);
        if (dialect.hasOwnDefaults() && (real.hasTriggers() || usesDefaults)) {
            throw refusal("it has triggers or defaults of its own");
        }
        List<Assignment> assigned;
        Span returning;
        if (outline instanceof Insert insert) {
            assigned = insert.assignments();
            returning = insert.returning();
            insertInto(insert);
        } else {
            Change change = (Change) outline;
            assigned = assignments(bound, target, change.assignments());
            returning = change.returning();
            requireMergeable(change);
            String from = query.text(select.fromClause());
            edits.replace(target.mention().span(), recorded.sources().size() == 1 ? from : "(" + from + ")");
        }
        Set<Integer> done = new HashSet<>();
        for (Assignment assignment : assigned) {
            done.add(assignment.column().from());
            edits.replace(
                    assignment.column(),
                    assignable(tokens.name(assignment.column().last())));
        }
        for (Span item : tokens.split(returning, ",")) {
            returnAsBefore(item, done);
        }
        for (Bound.Mention mention : bound.mentions(tokens.all())) {
            if (!done.contains(mention.path().from())) {
                substitute(mention);
            }
        }
        ViewChecks checks = new ViewChecks(this, state, assigned, outermost);
        checks.guard();
        if (outline instanceof Change change && !select.where().isEmpty()) {
            confine(change.rows().where());
        }
        checks.extend(returning);
        return edits.result();
    }

    /** The table that an insert's columns belong to. */
    Source inserted() throws SQLException {
        List<String> columns = insertedColumns(bound, (Insert) outline, view);
        return stored((columns.isEmpty() ? view.columns() : columns).get(0)).source();
    }

    private void requireMergeable(Change change) throws SQLException {
        Tail tail = change.rows().tail();
        if (bound.written().mergesColumns()) {
            throw refusal("it is joined by USING or NATURAL");
        } else if (!bound.written().preserved().contains(target)) {
            throw refusal("it is on the optional side of an outer join");
        } else if (tail.limit() != null
                && tail.orderBy().isEmpty()
                && !select.tail().orderBy().isEmpty()) {
            throw refusal("its own order would choose the rows for the LIMIT");
        }
    }

    private void insertInto(Insert insert) throws SQLException {
        List<Ref> columns = Each.map(insertedColumns(bound, insert, view), this::stored);
        boolean bySet = tokens.is(insert.options().to(), "SET");
        boolean byDefaults = tokens.is(insert.options().to(), "DEFAULT");
        String list = bySet || byDefaults ? "" : " (" + Each.join(columns, ", ", each -> quote(each.column())) + ")";
        edits.replace(
                new Span(insert.target().span().from(), insert.options().from()), mentionOf(inserted()) + list + " ");
    }

    private void substitute(Bound.Mention mention) throws SQLException {
        Span path = mention.path();
        Ref ref = mention.ref();
        if (ref != null && ref.source().equals(target)) {
            for (Source source : recorded.sources()) {
                requireUnhidden(bound, path, source, target);
            }
            edits.replace(
                    path, isConflictTarget(path) ? quote(stored(ref.column()).column()) : value(ref.column()));
        } else if (ref != null) {
            // The view's tables bring columns that it did not show.
            if (path.size() == 1 && ref.source().block().equals(bound.written())) {
                edits.replace(path, quote(ref.source().name()) + "." + tokens.text(path));
            }
        } else if (path.size() == 1 ? !bound.isAlias(mention, tokens.all()) : target.equals(bound.qualifier(path))) {
            requireNoColumn(mention);
        } else if (path.size() == 3
                && outline instanceof Insert insert
                && insert.conflict().contains(path)
                && bound.qualifier(path) == null) {
            // Of the row that was to be inserted.
            if (!tokens.isName(path.last())) {
                throw refusal("the statement uses a whole row of it");
            }
            edits.replace(
                    Span.of(path.last()), quote(stored(tokens.name(path.last())).column()));
        }
    }

    /** A name that is not the view's must not come to mean a column of its table. */
    private void requireNoColumn(Bound.Mention mention) throws SQLException {
        int last = mention.path().last();
        if (!tokens.isName(last)
                || (bound.isWholeRow(mention) && tokens.name(last).equals(target.name()))) {
            throw refusal("the statement uses a whole row of it");
        }
        String name = tokens.name(last);
        if (target.table().column(name) != null
                || recorded.sources().stream()
                        .anyMatch(source -> source.isTable() && source.table().column(name) != null)) {
            columnCheck.require(view, name);
            throw refusal("the driver cannot tell whose column " + name + " is");
        }
    }

    private boolean isConflictTarget(Span path) {
        return outline instanceof Insert insert
                && tokens.are(insert.conflict().from(), "ON", "CONFLICT", "(")
                && tokens.inside(insert.conflict().from() + 2).contains(path);
    }

    private void returnAsBefore(Span item, Set<Integer> done) throws SQLException {
        if (Expressions.isStar(tokens, item) && (item.size() == 1 || target.equals(bound.qualifier(item)))) {
            List<String> items = Each.map(view.columns(), column -> value(column) + " AS " + quote(column));
            bound.written().sources().stream()
                    .filter(other -> item.size() == 1 && !other.equals(target))
                    .forEach(other -> items.add(quote(other.name()) + ".*"));
            edits.replace(item, String.join(", ", items));
            done.add(item.from());
        } else if (SelectItems.lacksAlias(tokens, item)) {
            Span column = Expressions.asReference(tokens, item);
            String label = column != null ? tokens.name(column.last()) : PostgresLabels.of(tokens, item);
            if (column == null && tokens.has(Feature.LABELS_BY_TEXT)) {
                SelectItems.labelByText(tokens, item, edits);
            } else if (label != null) {
                edits.insertAfter(item.last(), " AS " + quote(label));
            }
        }
    }

    private void confine(Span where) {
        String condition = "(" + query.text(select.where()) + ") ";
        if (where.isEmpty()) {
            edits.insertAfter(where.from() - 1, " WHERE " + condition);
        } else {
            edits.insertBefore(where.from(), " (").insertAfter(where.last(), ") AND " + condition);
        }
    }

    int position(String column) throws SQLException {
        for (int i = 0; i < view.columns().size(); i++) {
            if (tokens.syntax().sameColumn(view.columns().get(i), column)) {
                return i;
            }
        }
        columnCheck.require(view, column);
        throw refusal("it has no column " + column);
    }

    private String value(String column) throws SQLException {
        Span expression = select.items().get(position(column)).expression();
        String text = query.text(expression);
        return Expressions.asReference(query, expression) == null ? "(" + text + ")" : text;
    }

    /** The column of a table or inner view that one of the view's passes on. */
    Ref stored(String column) throws SQLException {
        Ref ref = inner.ref(recorded.select().items().get(position(column)).expression());
        if (ref == null || !ref.source().isTable()) {
            throw refusal("its column " + column + " is not one of a table that the driver knows");
        }
        return ref;
    }

    String assignable(String column) throws SQLException {
        Ref ref = stored(column);
        return (tokens.has(Feature.MULTI_TABLE_WRITES) ? quote(nameOf(ref.source())) + "." : "") + quote(ref.column());
    }

    private String quote(String name) {
        return tokens.syntax().quote(name);
    }

    SQLException refusal(String reason) {
        return refusal(view, reason);
    }

    private static SQLException refusal(View view, String reason) {
        return Errors.refused("Cannot write through the view " + view.name() + ": " + reason + ". Write to its table.");
    }
}
