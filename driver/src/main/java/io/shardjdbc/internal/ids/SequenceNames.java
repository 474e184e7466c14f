package io.shardjdbc.internal.ids;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Namespace;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Resolves the names of sequences and tables. A sequence comes out in one spelling, however it was written. */
record SequenceNames(Catalog catalog, Session session) {
    /** Null if the table is unknown, or outside the logical database. */
    @Nullable
    Table table(List<String> qualifier, String name) throws SQLException {
        String filed = filedElsewhere(qualifier, name);
        if (filed != null) {
            return catalog.layout().configured(filed) == null ? null : catalog.table(filed, session);
        }
        return qualifier.isEmpty() || catalog.layout().isLogicalSchema(qualifier) ? catalog.table(name, session) : null;
    }

    private @Nullable String filedElsewhere(List<String> qualifier, String name) throws SQLException {
        if (catalog.layout().otherSchemas().isEmpty()) {
            return null;
        }
        Namespace namespace = qualifier.isEmpty()
                ? catalog.namespace(session, session::setting, session.isPinned())
                : new Namespace(catalog.layout(), null);
        return namespace.filedElsewhere(qualifier, name);
    }

    /** The sequence that a function's argument names; null if only the database can tell. */
    @Nullable
    String sequence(Tokens tokens, Span argument) throws SQLException {
        int first = argument.from();
        if (argument.isEmpty()) {
            return null;
        }
        if (tokens.isName(first) && (tokens.has(Feature.SEQUENCES_BY_NAME) || tokens.is(first - 1, "FOR"))) {
            return spell(tokens, argument);
        }
        if (tokens.isPlainString(first) && (argument.size() == 1 || tokens.are(first + 1, "::", "regclass"))) {
            return sequence(tokens.string(first));
        }
        boolean serial = argument.size() == 6
                && tokens.is(first, "pg_get_serial_sequence")
                && tokens.isPlainString(first + 2)
                && tokens.isPlainString(first + 4);
        return serial ? serialSequence(tokens.string(first + 2), tokens.string(first + 4)) : null;
    }

    /** A text that is no name stays as it is. */
    String sequence(String text) throws SQLException {
        Tokens name = Tokens.of(text, session.syntax());
        return isName(name) ? spell(name, name.all()) : text;
    }

    private @Nullable String serialSequence(String tableName, String column) throws SQLException {
        Tokens name = Tokens.of(tableName, session.syntax());
        Table table = isName(name) ? table(Expressions.qualifier(name, name.all()), name.name(name.size() - 1)) : null;
        Identity identity = table == null ? null : table.identity();
        String sequence = identity != null && identity.column().name().equals(column) ? identity.sequence() : null;
        return sequence == null ? null : sequence(sequence);
    }

    private static boolean isName(Tokens text) {
        return text.isName(0) && Expressions.path(text, 0).equals(text.all());
    }

    private String spell(Tokens tokens, Span name) throws SQLException {
        Syntax syntax = tokens.syntax();
        List<String> qualifier = Expressions.qualifier(tokens, name);
        String filed = filedElsewhere(qualifier, tokens.name(name.last()));
        if (filed != null) {
            return catalog.layout().qualified(catalog.layout().defaultNode(), filed);
        }
        // Without its schema, it could be taken for a namesake in another listed one.
        if (!catalog.layout().otherSchemas().isEmpty()
                && catalog.layout().isLogicalSchema(qualifier)
                && (!qualifier.isEmpty()
                        || catalog.namespace(session, session::setting, session.isPinned())
                                .isLogical(qualifier, tokens.name(name.last())))) {
            return catalog.layout().qualified(catalog.layout().defaultNode(), tokens.name(name.last()));
        }
        String prefix = qualifier.isEmpty() || catalog.layout().isLogicalSchema(qualifier)
                ? ""
                : Each.join(qualifier, ".", syntax::quote) + ".";
        return prefix + syntax.quote(tokens.name(name.last()));
    }
}
