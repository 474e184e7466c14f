package io.shardjdbc.internal.server.session;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.server.guard.CanonicalText;
import io.shardjdbc.internal.server.protocol.ServerError;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** PREPARE, EXECUTE and DEALLOCATE. On a node they would run a text that the guard has not seen, so they stay here. */
record NamedStatements(ClientStatements statements, Map<String, String> texts, TokenCursor in) {
    Outcome run() throws SQLException, IOException {
        if (in.take("EXECUTE", "IMMEDIATE")) {
            return execute(text());
        } else if (in.take("EXECUTE")) {
            return execute(Objects.requireNonNull(texts.get(knownName())));
        } else if (in.take("PREPARE")) {
            prepare(ClientStatements.name(in).toLowerCase(Locale.ROOT));
        } else {
            in.moveTo(2);
            forget(knownName());
        }
        return statements.session().answered(Outcome.count(0));
    }

    private String knownName() throws SQLException {
        String name = ClientStatements.name(in).toLowerCase(Locale.ROOT);
        if (!texts.containsKey(name)) {
            throw ServerError.UNKNOWN_STATEMENT.of("Unknown prepared statement handler (" + name + ")");
        }
        return name;
    }

    private void prepare(String name) throws SQLException, IOException {
        forget(name);
        if (!in.take("FROM")) {
            throw CanonicalText.syntaxError("expected FROM after the statement's name");
        }
        String text = new PreparedQuery(statements, text()).sql();
        PreparedQueries.requireRoom(
                texts.size(),
                length(name, text)
                        + texts.entrySet().stream()
                                .mapToLong(each -> length(each.getKey(), each.getValue()))
                                .sum(),
                statements.session());
        statements.session().holdings.take(length(name, text));
        texts.put(name, text);
    }

    private void forget(String name) {
        String text = texts.remove(name);
        if (text != null) {
            statements.session().holdings.giveBack(length(name, text));
        }
    }

    private static long length(String name, String text) {
        return (long) name.length() + text.length();
    }

    private String text() throws SQLException, IOException {
        int using = in.tokens.find(in.rest(), "USING");
        Span expression = new Span(in.at(), using < 0 ? in.tokens.size() : using);
        in.moveTo(expression.to());
        Object value = statements.values(in.tokens.text(expression)).get(0);
        String text =
                value instanceof byte[] bytes ? statements.session().charset.decode(bytes) : String.valueOf(value);
        if (StatementLimits.of(Tokens.of(text, in.tokens.syntax())).statement().isAny(0, "PREPARE", "EXECUTE")) {
            throw Errors.refused("A prepared statement cannot prepare or execute another. Send that one by itself.");
        }
        return text;
    }

    private Outcome execute(String text) throws SQLException, IOException {
        List<@Nullable Object> values = in.take("USING") ? statements.values(in.tokens.text(in.rest())) : List.of();
        return new PreparedQuery(statements, text).execute(values, false);
    }
}
