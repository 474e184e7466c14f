package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.FiledNames;
import io.shardjdbc.internal.catalog.Namespace;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Shorthands;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes the schema before each table's name while a session's search path leads away from the logical tables. Plans are
 * shared by text, so the text has to say what it means.
 */
final class BareNames {
    private final Cluster cluster;
    private final Session session;
    private final Function<String, @Nullable String> settings;
    private final Map<PreparedText, String> texts = new WeakHashMap<>();
    private @Nullable Namespace namespaceOfTexts;

    BareNames(Cluster cluster, Session session) {
        this.cluster = cluster;
        this.session = session;
        this.settings = session::setting;
    }

    PreparedText qualified(PreparedText prepared) throws SQLException {
        boolean files = !cluster.catalog().layout().otherSchemas().isEmpty()
                && !prepared.internal
                && FiledNames.applies(prepared.tokens);
        // ROLLBACK and its kin must get through when the transaction can answer no question.
        if (!files
                && (!cluster.catalog().mayDivertNames(settings)
                        || !prepared.tokens.parsed().isQueryOrWrite())) {
            return prepared;
        }
        Namespace namespace = cluster.catalog().namespace(session, settings, session.isPinned());
        if (!files && !namespace.isDiverted()) {
            return prepared;
        }
        if (!namespace.equals(namespaceOfTexts)) {
            texts.clear();
            namespaceOfTexts = namespace;
        }
        String text = texts.get(prepared);
        if (text == null) {
            PreparedText filed = files
                    ? prepared.rewritten(
                            FiledNames.in(prepared.tokens, namespace).sql())
                    : prepared;
            text = namespace.isDiverted() && filed.tokens.parsed().isQueryOrWrite()
                    ? text(filed, namespace)
                    : filed.sql();
            texts.put(prepared, text);
        }
        return prepared.precompiled && !text.equals(prepared.sql())
                ? cluster.compiler.prepare(text, prepared.tokens.syntax(), prepared.internal)
                : prepared.rewritten(text);
    }

    private String text(PreparedText prepared, Namespace namespace) throws SQLException {
        Catalog catalog = cluster.catalog();
        Tokens tokens = Shorthands.expand(prepared.tokens);
        Edits edits = new Edits(tokens);
        for (From.Named table : tables(tokens)) {
            String schema = namespace.shadowing(table.name());
            if (catalog.isManaged(table.name())) {
                // The driver's own statements mean the logical tables, whatever the session's path.
                schema = prepared.internal ? catalog.layout().defaultNode().schema() : namespace.schemaOf(table.name());
            }
            if (schema != null && table.qualifier().isEmpty()) {
                edits.insertBefore(
                        table.nameSpan().from(), " " + tokens.syntax().quote(schema) + ".");
            }
        }
        return edits.isEmpty() ? prepared.sql() : edits.apply();
    }

    /** None for a text that cannot be read, which is refused if it may name a managed table. */
    private static List<From.Named> tables(Tokens tokens) {
        try {
            return tokens.parsed().tables();
        } catch (UnreadableException e) {
            return List.of();
        }
    }
}
