package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.metadata.NamedStandIns;
import io.shardjdbc.internal.dialect.metadata.PostgresFunctions;
import io.shardjdbc.internal.dialect.metadata.PostgresStandIns;
import io.shardjdbc.internal.dialect.metadata.PostgresViews;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.SelectItems;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Replaces each catalog relation in one statement by a derived table that shows the logical database. */
final class CatalogRewriter {
    private final Tokens statement;
    private final SessionCatalogMapping mapping;
    private final SqlSupplier<PostgresViews> views;
    private final NamedStandIns byName;
    private final PostgresStandIns byOid;
    private final PostgresFunctions functions;
    private final Map<String, Optional<String>> standIns = new HashMap<>();

    CatalogRewriter(
            Tokens statement, Connection connection, SessionCatalogMapping mapping, SqlSupplier<PostgresViews> views) {
        this.statement = statement;
        this.mapping = mapping;
        this.views = views;
        this.byName = new NamedStandIns(connection, mapping, column -> names(column) || selectsAll());
        this.byOid = new PostgresStandIns(connection, mapping, this::names);
        this.functions = new PostgresFunctions(connection, mapping);
    }

    String rewrite() throws SQLException {
        return rewrite(statement, true);
    }

    /** By the text of a {@code regclass} value, that of the logical one. */
    Map<String, String> printedNames() throws SQLException {
        return functions.printedNames();
    }

    private boolean names(String word) {
        return statement.parsed().names().anyMatch(word::equalsIgnoreCase);
    }

    private boolean selectsAll() {
        return names("TABLE")
                || SelectItems.of(statement).stream()
                        .anyMatch(item ->
                                Expressions.isStar(statement, item) && !statement.is(item.from() - 3, "EXISTS"));
    }

    private String rewrite(Tokens tokens, boolean usersOwn) throws SQLException {
        Edits edits = new Edits(tokens);
        List<CatalogRead> references = CatalogRead.in(tokens);
        for (CatalogRead reference : references) {
            String standIn = standIn(reference, tokens.text(reference.span()));
            if (standIn != null) {
                String alias = reference.hasAlias()
                        ? ""
                        : " AS " + tokens.text(reference.span().last());
                edits.replace(reference.span(), standIn + alias);
                if (tokens.is(reference.span().from() - 1, "TABLE")) {
                    edits.replace(Span.of(reference.span().from() - 1), "SELECT * FROM");
                }
            }
        }
        dropSchemaOfColumns(tokens, edits);
        if (tokens.syntax().has(Feature.OID_CATALOG)) {
            new RegclassUses(tokens, edits, mapping, functions).translate(usersOwn);
            if (usersOwn) {
                GroupedByOid.complete(tokens, edits);
            }
        } else {
            keepLabels(tokens, references, edits);
        }
        return edits.apply();
    }

    private @Nullable String standIn(CatalogRead reference, String asWritten) throws SQLException {
        String key = reference.schema() + "." + reference.name();
        return Each.computeIfAbsent(standIns, key, first -> Optional.ofNullable(makeStandIn(reference, asWritten)))
                .orElse(null);
    }

    private @Nullable String makeStandIn(CatalogRead reference, String asWritten) throws SQLException {
        String name = reference.name();
        if (!mapping.syntax().has(Feature.OID_CATALOG)) {
            return byName.of(asWritten, name);
        }
        if (PostgresStandIns.covers(name)) {
            return byOid.of(name);
        }
        String definition = views.get().definition(reference.schema(), name);
        if (definition != null) {
            return "(" + rewrite(Tokens.of(definition, mapping.syntax()), false) + ")";
        }
        return name.matches("pg_stats(_ext\\w*)?") ? byName.of(asWritten, name) : null;
    }

    /** A derived table is in no schema, so {@code information_schema.tables.table_name} loses its first part. */
    private static void dropSchemaOfColumns(Tokens tokens, Edits edits) {
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.is(i + 3, ".") && tokens.is(i + 1, ".") && CatalogRead.isSystemSchema(tokens, i)) {
                edits.replace(new Span(i, i + 2), "");
            }
        }
    }

    /** An expression is labelled by its text, and on MariaDB a catalog's column as the query spells it. */
    private static void keepLabels(Tokens tokens, List<CatalogRead> references, Edits edits) {
        for (Span item : SelectItems.of(tokens)) {
            if (!SelectItems.lacksAlias(tokens, item)) {
                continue;
            }
            Span column = Expressions.asReference(tokens, item);
            if (column != null && tokens.syntax().has(Feature.CATALOG_LABELS_AS_SPELT)) {
                edits.insertAfter(item.last(), " AS " + tokens.syntax().quote(tokens.name(column.last())));
            } else if (references.stream().anyMatch(reference -> item.contains(reference.span()))) {
                SelectItems.labelByText(tokens, item, edits);
            }
        }
    }
}
