package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.compile.Handling;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.compile.Unplannable;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.execute.Dispatcher;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.SelectItems;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * MySQL's PREPARE, EXECUTE and DEALLOCATE, for one connection. The default node would run a text on its own share of a
 * table, so one that names a managed table is kept here, and runs as any statement does, with its arguments written in.
 * Every other text is the node's. A name is never known to both.
 */
final class DynamicSql {
    private final StatementDispatcher dispatcher;
    private final SqlConsumer<PreparedText> guard;
    private final Map<String, PreparedText> kept = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, Tokens> leftToNode = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** @param guard holds a text to what the configuration lets the user do */
    DynamicSql(StatementDispatcher dispatcher, SqlConsumer<PreparedText> guard) {
        this.dispatcher = dispatcher;
        this.guard = guard;
    }

    /** Whether the statement runs or drops a prepared one. */
    static boolean usesName(Tokens tokens) {
        return tokens.has(Feature.DYNAMIC_SQL)
                && (tokens.is(0, "EXECUTE") ? tokens.isName(1) : drops(tokens) && tokens.isName(2));
    }

    private static boolean drops(Tokens tokens) {
        return tokens.size() == 3 && tokens.isAny(0, "DEALLOCATE", "DROP") && tokens.is(1, "PREPARE");
    }

    /** Null if the statement is for the default node. */
    @Nullable
    Outcome run(PreparedText statement, Binding[] parameters, Options options) throws SQLException {
        Tokens tokens = statement.tokens;
        if (drops(tokens)) {
            leftToNode.remove(tokens.name(2));
            return kept.remove(tokens.name(2)) == null ? null : Outcome.count(0);
        } else if (tokens.is(0, "PREPARE")) {
            return tokens.isName(1) ? prepare(statement, parameters) : null;
        }
        int using = tokens.seek(0, tokens.size(), at -> tokens.is(at, "USING"));
        Tokens immediate = tokens.is(1, "IMMEDIATE") ? evaluate(statement, new Span(2, using), parameters) : null;
        PreparedText text = immediate != null ? ifManaged(immediate) : using == 2 ? kept.get(tokens.name(1)) : null;
        if (text == null) {
            dispatcher.refuseInnerEndings(
                    immediate != null ? immediate : leftToNode.getOrDefault(tokens.name(1), tokens));
            return null;
        } else if (!text.tokens.syntax().equals(tokens.syntax())) {
            throw Errors.refused("The statement was prepared under another sql_mode. Prepare it again.");
        }
        List<String> arguments = using == tokens.size()
                ? List.of()
                : select(statement, new Span(using + 1, tokens.size()), parameters, this::literals);
        PreparedText complete = text.rewritten(withArguments(text.tokens, arguments));
        guard.accept(complete);
        Outcome outcome = dispatcher.dispatch(complete, Dispatcher.NO_PARAMETERS, options);
        dispatcher.diagnostics.ranInstead(complete.tokens);
        return outcome;
    }

    private @Nullable Outcome prepare(PreparedText statement, Binding[] parameters) throws SQLException {
        Tokens tokens = statement.tokens;
        kept.remove(tokens.name(1));
        Tokens given = evaluate(statement, new Span(3, tokens.size()), parameters);
        PreparedText text = ifManaged(given);
        if (text == null) {
            leftToNode.put(tokens.name(1), given);
            return null;
        }
        guard.accept(text);
        Node node = dispatcher.cluster().nodes().defaultNode();
        boolean checkable = text.tokens.parsed().isQueryOrWrite()
                && dispatcher.handling(text).kind() == Handling.Handler.PLANNED;
        String trial = checkable
                ? dispatcher
                        .start(text, Dispatcher.NO_PARAMETERS, Options.DEFAULT)
                        .textOn(node)
                : "DO 0";
        // This gets the database's own objections, and takes the name from any statement that the node has under it.
        return dispatcher.session().on(node, connection -> {
            Queries.execute(
                    connection, "PREPARE " + tokens.text(1) + " FROM " + Literals.string(trial, tokens.syntax()));
            Queries.execute(connection, "DEALLOCATE PREPARE " + tokens.text(1));
            kept.put(tokens.name(1), text);
            return Outcome.count(0);
        });
    }

    /** The text that the expression gives. */
    private Tokens evaluate(PreparedText statement, Span expression, Binding[] parameters) throws SQLException {
        String sql = select(
                statement,
                expression,
                parameters,
                row -> String.valueOf(row.row().getString(1)));
        return dispatcher.prepare(sql).tokens;
    }

    /** Null unless the text names a managed table. */
    private @Nullable PreparedText ifManaged(Tokens tokens) throws SQLException {
        Catalog catalog = dispatcher.cluster().catalog();
        // In these, a name also follows words such as VIEW, ON and EXISTS.
        String table = tokens.parsed().kind() == ParsedStatement.StatementKind.DDL
                        || tokens.isAny(0, "SHOW", "DESC", "DESCRIBE")
                ? tokens.parsed().names().filter(catalog::isManaged).findFirst().orElse(null)
                : Unplannable.namedTable(tokens, catalog);
        if (table != null
                && (tokens.isAny(0, "PREPARE", "EXECUTE", "CALL")
                        || tokens.parsed().kind() == ParsedStatement.StatementKind.SCRIPT)) {
            throw Errors.refused("Prepared from text, this would reach " + table
                    + " on only one node. Send that text as a statement of its own.");
        }
        return table == null ? null : new PreparedText(tokens, false, false);
    }

    private <T> T select(PreparedText statement, Span list, Binding[] parameters, SqlFunction<Cursor, T> reader)
            throws SQLException {
        Tokens tokens = statement.tokens;
        Binding[] own = Binding.at(tokens, parameters, list::contains);
        // With a limit of its own, the row is there whatever sql_select_limit says.
        PreparedText query = statement.rewritten("SELECT " + tokens.text(list) + " LIMIT 1");
        try (Outcome outcome = dispatcher.dispatch(query, own, Options.DEFAULT)) {
            Cursor row = outcome.rows();
            if (row == null || !row.next()) {
                throw Errors.refused(tokens.text(list) + " has no value. Give a variable or a constant.");
            }
            return reader.apply(row);
        }
    }

    private List<String> literals(Cursor row) throws SQLException {
        List<String> literals = new ArrayList<>();
        for (int column = 1; column <= row.columns().getColumnCount(); column++) {
            literals.add(
                    Literals.ofValue(row.row(), column, dispatcher.session().syntax()));
        }
        return literals;
    }

    /** Only digits may be written in a limit, but as an argument a string counts by those that it starts with. */
    private static String rowCount(String literal) {
        return literal.replaceFirst("(?s)^'\\s*(\\d*).*", "0$1");
    }

    private static String withArguments(Tokens text, List<String> arguments) throws SQLException {
        if (arguments.size() != text.parameterCount()) {
            throw Errors.of("Incorrect arguments to EXECUTE", "HY000", 1210);
        }
        Edits edits = new Edits(text);
        for (int at = 0; at < text.size(); at++) {
            if (text.is(at, TokenKind.PARAMETER)) {
                if (text.is(at - 1, "BY")) {
                    throw Errors.refused("Servers differ on whether BY ? means a column's position. Name the column.");
                }
                String argument = arguments.get(text.parameterIndex(at));
                edits.replace(Span.of(at), " " + (Tail.countsRowsAt(text, at) ? rowCount(argument) : argument) + " ");
            }
        }
        for (Span item : SelectItems.of(text)) {
            if (item.anyMatch(at -> text.is(at, TokenKind.PARAMETER)) && SelectItems.lacksAlias(text, item)) {
                SelectItems.labelByText(text, item, edits);
            }
        }
        return edits.apply();
    }
}
