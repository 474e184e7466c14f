package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.plan.Slot;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A statement being put together, with its parameters. Values are bound; only whole numbers are ever written into the text. */
public final class Sql {
    /** Fills a template's slots. */
    public interface Filler {
        void fill(Slot slot, Sql sql) throws SQLException;
    }

    private static final int USUAL_LENGTH = 256;
    private static final Binding UNBOUND = Binding.of(null);

    private final StringBuilder text;
    private final List<Binding> bindings = new ArrayList<>();
    private boolean verbatim;
    private boolean reordered;

    public Sql() {
        this(USUAL_LENGTH);
    }

    public Sql(int expectedLength) {
        text = new StringBuilder(expectedLength);
    }

    public Sql(String start) {
        this();
        text.append(start);
    }

    /** The text of a template that has all of the user's parameters in their order, so that they need no listing. */
    static String verbatim(Template template, StatementRun run, Filler filler) throws SQLException {
        Sql sql = new Sql();
        sql.verbatim = true;
        return sql.add(template, run, filler).text();
    }

    public Sql add(String more) {
        text.append(more);
        return this;
    }

    public Sql add(Sql more) {
        text.append(more.text);
        if (!more.bindings.isEmpty()) {
            bindings.addAll(more.bindings);
        }
        return this;
    }

    /** Adds the separator before every item but the first. */
    public Sql separate(int index, String separator) {
        return index == 0 ? this : add(separator);
    }

    public Sql value(Binding value) {
        bindings.add(value);
        return add(value instanceof StoredValue stored ? stored.placeholder() : "?");
    }

    /** Adds values in parentheses. */
    public Sql row(List<Binding> values) {
        for (int i = 0; i < values.size(); i++) {
            add(i == 0 ? "(" : ", ").value(values.get(i));
        }
        return add(")");
    }

    /** Adds text that has a placeholder for each of the values. */
    public Sql add(String more, List<? extends Binding> values) {
        bindings.addAll(values);
        return add(more);
    }

    public Sql add(Template template, StatementRun run, Filler filler) throws SQLException {
        for (Template.Piece piece : template.pieces()) {
            if (piece instanceof Template.Copy copy) {
                add(copy.span(), run);
            } else if (piece instanceof Template.Text own) {
                text.append(own.sql());
            } else if (piece instanceof Template.Gap gap) {
                int from = gapStart(run.tokens, gap.token());
                int to = run.tokens.start(gap.token());
                // What takes the token's place must not run into the word before it.
                text.append(run.tokens.sql(), from, to).append(from == to && followsWord() ? " " : "");
            } else {
                filler.fill((Slot) piece, this);
            }
        }
        return this;
    }

    private boolean followsWord() {
        char last = text.isEmpty() ? ' ' : text.charAt(text.length() - 1);
        return Character.isLetterOrDigit(last) || "_`\"'".indexOf(last) >= 0;
    }

    /** Adds the user's tokens, with the comments and white space before each. */
    public Sql add(Span span, StatementRun run) {
        Tokens tokens = run.tokens;
        int copied = gapStart(tokens, span.from());
        if (copied == tokens.start(span.from()) && tokens.kind(span.from()) != TokenKind.SYMBOL && followsWord()) {
            text.append(' ');
        }
        for (int at = span.from(); !verbatim && tokens.parameterCount() > 0 && at < span.to(); at++) {
            if (tokens.kind(at) == TokenKind.PARAMETER) {
                int index = tokens.parameterIndex(at);
                reordered |= index != bindings.size();
                bindings.add(index < run.parameters.length ? run.parameters[index] : UNBOUND);
                // Without the number that H2 allows after the mark.
                text.append(tokens.sql(), copied, tokens.start(at) + 1);
                copied = tokens.end(at);
            }
        }
        text.append(tokens.sql(), copied, tokens.end(span.last()));
        return this;
    }

    private static int gapStart(Tokens tokens, int token) {
        return token == 0 ? 0 : tokens.end(token - 1);
    }

    public String text() {
        return text.toString();
    }

    /** Whether its parameters are the user's, each once and in their order. */
    public boolean takesParametersInOrder(StatementRun run) {
        return !reordered && bindings.size() == run.parameters.length;
    }

    public int length() {
        return text.length();
    }

    public int parameterCount() {
        return bindings.size();
    }

    public Binding[] bindings() {
        return bindings.toArray(Dispatcher.NO_PARAMETERS);
    }
}
