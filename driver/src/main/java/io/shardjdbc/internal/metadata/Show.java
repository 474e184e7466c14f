package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.metadata.ShowListing;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.SqlFunction;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The SHOW and DESCRIBE statements that list tables or tell about one. */
final class Show {
    private static final int NO_SUCH_TABLE = 1146;
    private static final String STATEMENT = "SQL ORIGINAL STATEMENT";

    private enum Kind {
        DATABASES,
        TABLES,
        STATUS,
        TRIGGERS,
        COLUMNS,
        INDEXES,
        CREATE,
        CREATE_TRIGGER
    }

    /** {@code rest} is the first token after the words that tell the kind. */
    private record Form(Kind kind, int rest) {}

    private final Tokens tokens;
    private final SessionCatalogMapping mapping;
    private final NodeQuery node;
    private final SqlFunction<Tokens, String> rewriter;

    Show(Tokens tokens, SessionCatalogMapping mapping, NodeQuery node, SqlFunction<Tokens, String> rewriter) {
        this.tokens = tokens;
        this.mapping = mapping;
        this.node = node;
        this.rewriter = rewriter;
    }

    static boolean isOne(Tokens tokens) {
        return form(tokens) != null;
    }

    private static @Nullable Form form(Tokens tokens) {
        Dialect dialect = tokens.syntax().dialect();
        if (dialect.isMySqlFamily() && tokens.isAny(0, "DESCRIBE", "DESC", "EXPLAIN") && tokens.isName(1)) {
            boolean statement = tokens.isAny(1, "SELECT", "ROUTE", "TABLE") && tokens.size() > 2;
            return statement || tokens.size() > Expressions.path(tokens, 1).to() + 1 ? null : new Form(Kind.COLUMNS, 1);
        }
        if (dialect == Dialect.POSTGRESQL || !tokens.is(0, "SHOW")) {
            return null;
        }
        int at = 1;
        while (tokens.isAny(at, "FULL", "EXTENDED")) {
            at++;
        }
        if (tokens.isAny(at + 1, "FROM", "IN") && tokens.isName(at + 2)) {
            if (tokens.isAny(at, "COLUMNS", "FIELDS", "INDEX", "INDEXES", "KEYS")) {
                return new Form(tokens.isAny(at, "COLUMNS", "FIELDS") ? Kind.COLUMNS : Kind.INDEXES, at + 2);
            }
        }
        if (tokens.is(at, "TABLES")) {
            return new Form(Kind.TABLES, at + 1);
        }
        return dialect == Dialect.H2 ? null : mySqlForm(tokens, at);
    }

    private static @Nullable Form mySqlForm(Tokens tokens, int at) {
        if (tokens.are(at, "CREATE", "TABLE") && tokens.isName(at + 2)) {
            return new Form(Kind.CREATE, at + 2);
        }
        if (tokens.are(at, "CREATE", "TRIGGER")) {
            return new Form(Kind.CREATE_TRIGGER, at + 2);
        }
        if (tokens.are(at, "TABLE", "STATUS")) {
            return new Form(Kind.STATUS, at + 2);
        }
        if (tokens.isAny(at, "DATABASES", "SCHEMAS")) {
            return new Form(Kind.DATABASES, at + 1);
        }
        return tokens.is(at, "TRIGGERS") ? new Form(Kind.TRIGGERS, at + 1) : null;
    }

    CatalogRows answer() throws SQLException {
        Form form = Objects.requireNonNull(form(tokens));
        return switch (form.kind()) {
            case DATABASES -> databases();
            case CREATE_TRIGGER -> trigger();
            case TABLES, STATUS, TRIGGERS -> listing(form);
            case COLUMNS, INDEXES, CREATE -> aboutTable(form);
        };
    }

    private CatalogRows databases() throws SQLException {
        CatalogRows rows = node.run(tokens.sql());
        Set<String> hidden = mapping.hiddenDatabases();
        rows.list().removeIf(row -> hidden.contains(row.text(0)));
        return rows;
    }

    private CatalogRows trigger() throws SQLException {
        CatalogRows rows = node.run(tokens.sql());
        for (CatalogRows.Row row : rows.list()) {
            Tokens text = Tokens.of(String.valueOf(row.text(STATEMENT)), tokens.syntax());
            int table = Expressions.path(text, text.find(text.all(), "ON") + 1).last();
            if (text.isName(table) && mapping.renamedTables().containsKey(text.name(table))) {
                String logical = tokens.syntax().quote(mapping.logicalName(text.name(table)));
                row.set(
                        STATEMENT,
                        new Edits(text).replace(Span.of(table), logical).apply());
            }
        }
        return rows;
    }

    private CatalogRows listing(Form form) throws SQLException {
        int at = form.rest();
        boolean named = tokens.isAny(at, "FROM", "IN") && tokens.isName(at + 1);
        at += named ? 2 : 0;
        boolean like = tokens.is(at, "LIKE") && tokens.size() == at + 2;
        boolean valid = like || at == tokens.size() || tokens.is(at, "WHERE");
        if (!valid || (named && !mapping.isHome(List.of(tokens.name(at - 1))))) {
            return node.run(tokens.sql());
        }
        if (tokens.syntax().dialect() == Dialect.H2) {
            return h2Tables();
        }
        String filter = at == tokens.size() ? "" : tokens.text(new Span(at + 1, tokens.size()));
        ShowListing listing = switch (form.kind()) {
            case STATUS -> ShowListing.status(tokens.syntax());
            case TRIGGERS -> ShowListing.triggers();
            default ->
                ShowListing.tables(
                        mapping.database() + (like ? " (" + pattern(at + 1) + ")" : ""),
                        tokens.isAny(1, "FULL") || tokens.isAny(2, "FULL"));
        };
        String query = listing.query(mapping.database(), like ? filter : "", like ? "" : filter, tokens.syntax());
        return node.run(rewriter.apply(Tokens.of(query, tokens.syntax())));
    }

    private String pattern(int token) {
        if (tokens.is(token, TokenKind.PARAMETER) && !node.parameters().isEmpty()) {
            return String.valueOf(node.parameters().get(0).value());
        }
        return tokens.is(token, TokenKind.STRING) ? tokens.string(token) : tokens.text(token);
    }

    private CatalogRows h2Tables() throws SQLException {
        Set<String> hidden = mapping.hidden();
        CatalogRows rows = node.run(tokens.sql());
        rows.list().removeIf(row -> hidden.contains(row.text(0)));
        for (CatalogRows.Row row : rows.list()) {
            row.set(0, mapping.logicalName(String.valueOf(row.text(0))));
        }
        rows.list().sort(Comparator.comparing(row -> String.valueOf(row.text(0))));
        return rows;
    }

    private CatalogRows aboutTable(Form form) throws SQLException {
        Span path = Expressions.path(tokens, form.rest());
        List<String> qualifier = tokens.isAny(path.to(), "FROM", "IN") && tokens.isName(path.to() + 1)
                ? List.of(tokens.name(path.to() + 1))
                : Expressions.qualifier(tokens, path);
        if (!tokens.isName(path.last()) || !mapping.isHome(qualifier, tokens.name(path.last()))) {
            return node.run(tokens.sql());
        }
        String name = tokens.name(path.last());
        if (mapping.isOnlyPhysical(name) && tokens.syntax().dialect().isMySqlFamily()) {
            throw Errors.of("Table '" + mapping.database() + "." + name + "' doesn't exist", "42S02", NO_SUCH_TABLE);
        }
        String model = mapping.modelOf(name);
        CatalogRows rows = node.run(new Edits(tokens)
                .replace(Span.of(path.last()), tokens.syntax().quote(model))
                .apply());
        for (CatalogRows.Row row : rows.list()) {
            if (form.kind() == Kind.INDEXES) {
                row.set("TABLE", mapping.logicalName(model));
                row.set("KEY_NAME", mapping.logicalName(model, String.valueOf(row.text("KEY_NAME"))));
            } else if (form.kind() == Kind.CREATE && row.text("CREATE TABLE") != null) {
                row.set("TABLE", mapping.logicalName(model));
                row.set(1, new CreateTableText(mapping, model).from(String.valueOf(row.text(1))));
            }
        }
        return rows;
    }
}
