package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.metadata.ShowListing;
import io.shardjdbc.internal.dialect.metadata.ViewTexts;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.ddl.ShowForm;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The SHOW and DESCRIBE statements that list tables or tell about one. */
record Show(Tokens tokens, SessionCatalogMapping mapping, NodeQuery node, SqlFunction<Tokens, String> rewriter) {
    private static final int NO_SUCH_TABLE = 1146;
    private static final String STATEMENT = "SQL ORIGINAL STATEMENT";

    CatalogRows answer(ShowForm form) throws SQLException {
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

    private CatalogRows listing(ShowForm form) throws SQLException {
        TokenCursor words = new TokenCursor(tokens, form.rest());
        String database = database(words);
        boolean like = words.sees("LIKE") && words.rest().size() == 2;
        boolean valid = like || words.isDone() || words.sees("WHERE");
        if (!valid || (database != null && !mapping.isLogicalSchema(List.of(database)))) {
            return node.run(tokens.sql());
        }
        if (!tokens.syntax().has(Feature.SHOW_OBJECTS)) {
            return editedTables();
        }
        words.skip();
        String filter = tokens.text(words.rest());
        ShowListing listing = switch (form.kind()) {
            case STATUS -> ShowListing.status(tokens.syntax());
            case TRIGGERS -> ShowListing.triggers();
            default ->
                ShowListing.tables(
                        mapping.database() + (like ? " (" + pattern(words.at()) + ")" : ""),
                        tokens.isAny(1, "FULL") || tokens.isAny(2, "FULL"));
        };
        String query = listing.query(mapping.database(), like ? filter : "", like ? "" : filter, tokens.syntax());
        return node.run(rewriter.apply(Tokens.of(query, tokens.syntax())));
    }

    /** Reads {@code FROM database}, if that comes next. */
    private @Nullable String database(TokenCursor words) {
        boolean named = tokens.isName(words.at() + 1) && words.takeAny("FROM", "IN");
        return named ? tokens.name(words.next()) : null;
    }

    private String pattern(int token) {
        if (tokens.is(token, TokenKind.PARAMETER) && !node.parameters().isEmpty()) {
            return String.valueOf(node.parameters().get(0).value());
        }
        return tokens.is(token, TokenKind.STRING) ? tokens.string(token) : tokens.text(token);
    }

    private CatalogRows editedTables() throws SQLException {
        Set<String> hidden = mapping.hidden();
        CatalogRows rows = node.run(tokens.sql());
        rows.list().removeIf(row -> hidden.contains(row.text(0)));
        for (CatalogRows.Row row : rows.list()) {
            row.set(0, mapping.logicalName(String.valueOf(row.text(0))));
        }
        rows.list().sort(Comparator.comparing(row -> String.valueOf(row.text(0))));
        return rows;
    }

    private CatalogRows aboutTable(ShowForm form) throws SQLException {
        Span path = Expressions.path(tokens, form.rest());
        String database = database(new TokenCursor(tokens, path.to()));
        List<String> qualifier = database != null ? List.of(database) : Expressions.qualifier(tokens, path);
        if (!tokens.isName(path.last()) || !mapping.isLogical(qualifier, tokens.name(path.last()))) {
            return node.run(tokens.sql());
        }
        String name = tokens.name(path.last());
        if (mapping.isOnlyPhysical(name) && tokens.syntax().has(Feature.SHOW_OBJECTS)) {
            throw Errors.of("Table '" + mapping.database() + "." + name + "' doesn't exist", "42S02", NO_SUCH_TABLE);
        }
        String model = mapping.modelOf(name);
        CatalogRows rows = node.run(new Edits(tokens)
                .replace(Span.of(path.last()), tokens.syntax().quote(model))
                .apply());
        for (CatalogRows.Row row : rows.list()) {
            if (form.kind() == ShowForm.Shown.INDEXES) {
                row.set("TABLE", mapping.logicalName(model));
                row.set("KEY_NAME", mapping.logicalName(model, String.valueOf(row.text("KEY_NAME"))));
            } else if (form.kind() == ShowForm.Shown.CREATE && row.text("CREATE TABLE") != null) {
                row.set("TABLE", mapping.logicalName(model));
                row.set(1, new CreateTableText(mapping, model).from(String.valueOf(row.text(1))));
            } else if (form.kind() == ShowForm.Shown.CREATE) {
                row.set(1, new ViewTexts(mapping).shown(String.valueOf(row.text(0)), String.valueOf(row.text(1))));
            }
        }
        return rows;
    }
}
