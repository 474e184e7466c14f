package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.metadata.ShowListing;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/** Turns what SHOW CREATE TABLE says of a model shard into what it would say of the logical table. */
record CreateTableText(SessionCatalogMapping mapping, String model) {
    String from(String physical) throws SQLException {
        Syntax printed = mapping.syntax().asPrinted();
        return withKeys(Tokens.of(renamed(Tokens.of(physical, printed)), printed));
    }

    private String renamed(Tokens tokens) throws SQLException {
        Edits edits = new Edits(tokens);
        for (int i = 1; i < tokens.size(); i++) {
            boolean name = tokens.isName(i) && !tokens.is(i + 1, ".");
            if (name && tokens.isAny(i - 1, "TABLE", "REFERENCES")) {
                edits.replace(Span.of(i), spelt(tokens, i, mapping.logicalName(tokens.name(i))));
            } else if (name
                    && tokens.isAny(i - 1, "CONSTRAINT", "KEY")
                    && tokens.isAny(i + 1, "(", "FOREIGN", "CHECK")) {
                edits.replace(Span.of(i), spelt(tokens, i, mapping.logicalName(model, tokens.name(i))));
            }
        }
        OptionalLong next = mapping.nextId(model);
        int engine = tokens.find(tokens.all(), "ENGINE", "=");
        if (next.isPresent() && engine >= 0) {
            int last = tokens.is(engine + 3, "AUTO_INCREMENT") ? engine + 5 : engine + 2;
            String counter = next.getAsLong() > 1 ? " AUTO_INCREMENT=" + next.getAsLong() : "";
            edits.replace(new Span(engine + 2, last + 1), tokens.text(engine + 2) + counter);
        }
        return edits.apply();
    }

    /** Under {@code sql_quote_show_create = 0} the server quotes only the names that need it. */
    private String spelt(Tokens tokens, int physical, String logical) {
        return tokens.is(physical, TokenKind.WORD) ? logical : quote(logical);
    }

    /** Foreign keys come in the order of their names, after the indexes and before the checks. */
    private String withKeys(Tokens tokens) throws SQLException {
        Map<String, String> keys = new TreeMap<>();
        for (ForeignKey key : mapping.addedKeys()) {
            if (key.child().equals(model)) {
                String parent = quote(mapping.logicalName(key.parent()));
                keys.put(key.name(), key.constraint(mapping.syntax().dialect(), this::quote, parent));
            }
        }
        if (keys.isEmpty()) {
            return tokens.sql();
        }
        int open = tokens.find(tokens.all(), "(");
        Span body = new Span(open + 1, tokens.closer(open));
        List<String> definitions = new ArrayList<>();
        List<String> checks = new ArrayList<>();
        for (Span each : tokens.split(body, ",")) {
            int first = each.from();
            // A comment after the last token belongs to the definition.
            String text = tokens.sql()
                    .substring(tokens.start(first), tokens.start(each.to()))
                    .strip();
            if (tokens.is(first, "CONSTRAINT") && tokens.is(first + 2, "FOREIGN")) {
                keys.put(tokens.name(first + 1), text);
            } else {
                (tokens.is(first, "CONSTRAINT") ? checks : definitions).add(text);
            }
        }
        definitions.addAll(keys.values());
        definitions.addAll(checks);
        return tokens.sql().substring(0, tokens.end(open)) + "\n  " + String.join(",\n  ", definitions) + "\n"
                + tokens.sql().substring(tokens.start(body.to()));
    }

    private String quote(String name) {
        return ShowListing.quote(name, mapping.syntax());
    }
}
