package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.ReadBehaviour;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.plan.bind.Schema;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The uses of a table that the server resolves by itself: as a type, in a routine, or in a query given as text. */
record IndirectUses(Catalog catalog, Schema schema, Session session) {

    /**
     * Takes the type of each {@code NULL::table}, as given to {@code json_populate_record} and its kin, from the default
     * node's shard. Reading that shard by name is what makes the statement run there.
     */
    Tokens withRowTypes(Tokens tokens) throws SQLException {
        Edits edits = new Edits(tokens);
        boolean applies = tokens.has(Feature.ROW_TYPES) && tokens.parsed().mayHaveOutline();
        for (int at = 0; applies && at < tokens.size(); at++) {
            boolean call = tokens.are(at, "CAST", "(", "NULL", "AS");
            int first = at + (call ? 4 : 2);
            if ((call || (tokens.are(at, "NULL", "::") && tokens.isAny(at - 1, "(", ",", "SELECT")))
                    && tokens.isName(first)) {
                Span type = Expressions.path(tokens, first);
                Table table = tokens.isAny(type.to(), "[", "ARRAY", "(") || !tokens.isName(type.last())
                        ? null
                        : hidden(Expressions.qualifier(tokens, type), tokens.name(type.last()));
                if (table != null && !isType(tokens.text(type))) {
                    String shard = table.layout().model().qualifiedName();
                    edits.replace(
                            new Span(at, type.to() + (call ? 1 : 0)),
                            "(SELECT NULL::%s AS %s FROM %1$s WHERE false)".formatted(shard, tokens.text(type.last())));
                }
            }
        }
        return edits.result();
    }

    /** A built-in type, such as {@code date} or {@code line}, comes before a table of the same name. */
    private boolean isType(String name) throws SQLException {
        String sql = "SELECT pg_catalog.to_regtype(?) IS NOT NULL";
        return session.on(
                catalog.layout().defaultNode(),
                connection -> Queries.list(connection, sql, row -> row.getBoolean(1), name)
                        .contains(true));
    }

    /** The table of that name, if it exists and the default node does not have it under that name. */
    private @Nullable Table hidden(List<String> qualifier, String name) throws SQLException {
        Table table = catalog.isManaged(name) ? schema.table(qualifier, name) : null;
        return table == null
                        || catalog.layout()
                                .syntax()
                                .sameTable(table.layout().model().name(), name)
                ? null
                : table;
    }

    /** Where shards keep their table's name, such a function would read one of them with no error. */
    void refuseQueriesInText(Tokens tokens) throws SQLException {
        ReadBehaviour behaviour = new ReadBehaviour(tokens.syntax().dialect());
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.is(at + 1, "(") && tokens.isName(at) && behaviour.runsQueryText(tokens.name(at))) {
                for (Span argument : tokens.entries(at + 1)) {
                    Tokens query = Tokens.of(
                            tokens.is(argument.from(), TokenKind.STRING) ? tokens.string(argument.from()) : "",
                            tokens.syntax());
                    String table =
                            query.isAny(0, "SELECT", "WITH", "TABLE") ? Unplannable.namedTable(query, catalog) : null;
                    if (table != null && hasRowsElsewhere(table)) {
                        throw refusal(table);
                    }
                }
            }
        }
    }

    private boolean hasRowsElsewhere(String name) throws SQLException {
        Table table = schema.table(List.of(), name);
        return table != null
                && (table.isSharded()
                        || (table.isView() && View.needsDriver(name, catalog.records(session), catalog.layout()))
                        || !table.nodes().contains(catalog.layout().defaultNode()));
    }

    /** A refusal, if the node says that a table is missing which exists; otherwise the node's error. */
    SQLException explain(SQLException error) {
        ReadBehaviour behaviour = new ReadBehaviour(catalog.layout().dialect());
        List<String> name = behaviour.missingName(error);
        try {
            Table table = name.isEmpty() ? null : hidden(name.subList(0, name.size() - 1), name.get(name.size() - 1));
            if (table == null
                    && name.size() == 2
                    && catalog.layout().otherSchemas().contains(name.get(0))) {
                table = hidden(List.of(), String.join(".", name));
            }
            if (table != null) {
                return refusal(table.name(), error);
            }
        } catch (SQLException unknown) {
            // A failed transaction cannot say whether its own new table exists. A sharded one is no type in any case.
            TableLayout listed = catalog.layout().configured(String.join(".", name));
            if (listed != null && listed.isSharded() && behaviour.lacksType(error)) {
                return refusal(listed.name(), error);
            }
            error.addSuppressed(unknown);
        }
        return error;
    }

    private static SQLException refusal(String table, SQLException cause) {
        SQLException refusal = refusal(table);
        refusal.initCause(cause);
        return refusal;
    }

    private static SQLException refusal(String table) {
        return Errors.refused(
                ("The server would have to find %s by itself, as a row type, in a routine or in a query given"
                                + " as text, but no node has that table whole. Name it in a FROM clause, or declare a type with"
                                + " CREATE TYPE.")
                        .formatted(table));
    }
}
