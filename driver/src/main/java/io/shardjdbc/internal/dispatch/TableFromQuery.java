package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.SchemaError;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Dispatcher;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.ResultColumn;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.SelectItems;
import io.shardjdbc.internal.sql.Shorthands;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import io.shardjdbc.internal.sql.ddl.TableQuery;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes a table from a query where either is beyond the default node. The database works out the columns, from the query
 * over the model shards with no rows; then an INSERT fills the table. Where DDL cannot be rolled back, a table that
 * could not be filled is dropped.
 */
final class TableFromQuery {
    private final Dispatcher dispatcher;
    private final PreparedText statement;
    private final TableQuery parts;
    private final Binding[] parameters;

    private TableFromQuery(Dispatcher dispatcher, PreparedText statement, TableQuery parts, Binding[] parameters) {
        this.dispatcher = dispatcher;
        this.statement = statement;
        this.parts = parts;
        this.parameters = parameters;
    }

    /** Null for any other statement, and for one that the DDL can run as it is. */
    static @Nullable TableFromQuery of(Dispatcher dispatcher, PreparedText statement, Binding[] parameters)
            throws SQLException {
        TableQuery parts = statement.internal ? null : TableQuery.of(statement.tokens);
        if (parts == null) {
            return null;
        }
        Catalog catalog = dispatcher.cluster().catalog();
        Records records = catalog.records(dispatcher.session());
        TableLayout target = catalog.layout().configured(parts.table().name());
        boolean needed = (target != null && !target.isLocal())
                || statement
                        .tokens
                        .parsed()
                        .names()
                        .anyMatch(name -> View.needsDriver(name, records, catalog.layout())
                                || catalog.layout().isUsedElsewhere(name));
        return needed ? new TableFromQuery(dispatcher, statement, parts, parameters) : null;
    }

    Outcome run() throws SQLException {
        Session session = dispatcher.session();
        Layout layout = dispatcher.cluster().catalog().layout();
        Tokens query = Shorthands.expand(Tokens.of(parts.query(), statement.tokens.syntax()));
        String table = statement.tokens.text(parts.table().span());
        if (statement.tokens.are(1, "OR", "REPLACE")
                && query.parsed().names().anyMatch(parts.table().name()::equals)) {
            throw Errors.refused("Cannot replace " + table + " by a query that may read it. Use another name first.");
        }
        PreparedText shape = withHints(withoutRows(query));
        String physical = dispatcher
                .start(shape, Dispatcher.NO_PARAMETERS, Options.DEFAULT)
                .textOn(layout.defaultNode());
        boolean byLabels = query.has(Feature.REPLIES_WITH_ONE_ID);
        String create = parts.head() + " AS " + physical + (byLabels ? "" : "\nWITH NO DATA");
        String insert = parts.insert() + " INTO " + table + (byLabels ? labels(shape) : "") + " " + query.sql();
        if (layout.ddl().isTransactional()) {
            return session.atomically(() -> create(create) ? fill(insert) : Outcome.count(0));
        }
        if (!create(create)) {
            return Outcome.count(0);
        }
        try {
            Outcome filled = fill(insert);
            if (!parts.temporary()) {
                session.implicitCommit();
            }
            // H2 counts no rows for DDL.
            return byLabels ? filled : Outcome.count(0);
        } catch (SQLException e) {
            try {
                own((parts.temporary() && byLabels ? "DROP TEMPORARY TABLE " : "DROP TABLE ") + table);
            } catch (SQLException left) {
                e.addSuppressed(left);
            }
            throw e;
        }
    }

    /** The query with no parameters and, where there is no WITH NO DATA, with a limit of 0. */
    private static String withoutRows(Tokens query) throws SQLException {
        Edits edits = new Edits(query);
        List<Span> items = SelectItems.of(query);
        for (int at = 0; at < query.size(); at++) {
            Span token = Span.of(at);
            if (query.is(at, TokenKind.PARAMETER)) {
                if (items.stream().anyMatch(item -> item.contains(token))
                        && !query.are(token.from() - 2, "CAST", "(")) {
                    throw Errors.refused("A parameter in the select list leaves a new column's type open. CAST it.");
                }
                edits.replace(token, Tail.countsRowsAt(query, at) ? "0" : "NULL");
            }
        }
        if (query.has(Feature.REPLIES_WITH_ONE_ID)) {
            Tail tail = tail(query);
            int from = tail.limit() != null
                    ? tail.limit().span().from()
                    : query.size() - tail.lock().size();
            edits.replace(new Span(from, query.size()), " LIMIT 0");
        }
        return edits.apply();
    }

    private static Tail tail(Tokens query) throws SQLException {
        try {
            Query outline = (Query) query.parsed().outline();
            return outline.terms().size() == 1 && outline.terms().get(0) instanceof Select select
                    ? select.tail()
                    : outline.tail();
        } catch (UnreadableException e) {
            throw Errors.refused("Cannot make a table from this query: the driver does not know the syntax "
                    + e.getMessage() + ". Create the table, then use INSERT ... SELECT.");
        }
    }

    /** MySQL fills the columns that the query names, whatever others the statement declares. */
    private String labels(PreparedText shape) throws SQLException {
        try (Outcome empty = dispatcher.dispatch(shape, Dispatcher.NO_PARAMETERS, Options.DEFAULT)) {
            List<ResultColumn> columns = Columns.copyOf(
                            Objects.requireNonNull(empty.rows()).columns())
                    .list();
            return " ("
                    + Each.join(columns, ", ", column -> shape.tokens.syntax().quote(column.label())) + ")";
        }
    }

    /** False if the table was there, and the statement allows that. */
    private boolean create(String sql) throws SQLException {
        Session session = dispatcher.session();
        try {
            boolean spared =
                    parts.ifNotExists() && statement.tokens.syntax().dialect().errorFailsTransaction();
            return spared ? session.attempt(() -> own(sql)) : own(sql);
        } catch (SQLException e) {
            String exists = SchemaError.TABLE_EXISTS
                    .on(statement.tokens.syntax().dialect(), "")
                    .getSQLState();
            if (parts.ifNotExists() && Objects.equals(exists, e.getSQLState())) {
                return false;
            }
            throw e;
        }
    }

    private boolean own(String ddl) throws SQLException {
        PreparedText text = new PreparedText(Tokens.of(ddl, statement.tokens.syntax()), false, true);
        dispatcher.dispatch(text, Dispatcher.NO_PARAMETERS, Options.DEFAULT).close();
        return true;
    }

    private Outcome fill(String insert) throws SQLException {
        return parts.insert().isEmpty()
                ? Outcome.count(0)
                : dispatcher.dispatch(withHints(insert), parameters, Options.DEFAULT);
    }

    private PreparedText withHints(String sql) throws SQLException {
        return statement.rewritten((statement.hints.withDeleted() ? "/* shard: with-deleted */ " : "") + sql);
    }
}
