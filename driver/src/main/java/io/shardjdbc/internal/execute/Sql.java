package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.plan.Slot;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.nio.CharBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A statement being put together, with its parameters. Values are bound; only whole numbers are ever written into the text. */
public final class Sql {
    /** Fills a template's slots. */
    public interface Filler {
        void fill(Slot slot, Sql sql) throws SQLException;
    }

    private static final int USUAL_LENGTH = 256;
    private static final int ROOM_FOR_NAMES = 48;
    private static final Binding UNBOUND = Binding.of(null);

    /** A run of the user's text that is this long is not copied, since a statement may be put together for each shard. */
    private static final int SHARED_LENGTH = 64 * 1024;

    /** Such a run with its parameters, and where they belong among the others. */
    private record SharedRun(int textAt, int bindingsAt, CharBuffer text, List<Binding> bindings) {}

    private final StringBuilder text;
    private List<SharedRun> shared = List.of();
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
        Sql sql = new Sql(Math.min(run.tokens.sql().length() + ROOM_FOR_NAMES, SHARED_LENGTH));
        sql.verbatim = true;
        return sql.add(template, run, filler).text();
    }

    public Sql add(String more) {
        text.append(more);
        return this;
    }

    public Sql add(Sql more) {
        for (SharedRun run : more.shared) {
            share(new SharedRun(text.length() + run.textAt, bindings.size() + run.bindingsAt, run.text, run.bindings));
        }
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
        if (tokens.end(span.last()) - copied >= SHARED_LENGTH && addShared(span, copied, run)) {
            return this;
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

    /** False, with nothing added, if a parameter is numbered or has no value. */
    private boolean addShared(Span span, int start, StatementRun run) {
        Tokens tokens = run.tokens;
        int last = -1;
        int count = 0;
        for (int at = span.from(); tokens.parameterCount() > 0 && at < span.to(); at++) {
            if (tokens.kind(at) == TokenKind.PARAMETER) {
                last = tokens.parameterIndex(at);
                count++;
                if (tokens.end(at) - tokens.start(at) > 1 || last >= run.parameters.length) {
                    return false;
                }
            }
        }
        reordered = true;
        // The last character is copied, for followsWord.
        int end = tokens.end(span.last()) - 1;
        share(new SharedRun(
                text.length(),
                bindings.size(),
                CharBuffer.wrap(tokens.sql(), start, end),
                Arrays.asList(run.parameters).subList(last + 1 - count, last + 1)));
        text.append(tokens.sql().charAt(end));
        return true;
    }

    private void share(SharedRun run) {
        if (shared.isEmpty()) {
            shared = new ArrayList<>();
        }
        shared.add(run);
    }

    private static int gapStart(Tokens tokens, int token) {
        return token == 0 ? 0 : tokens.end(token - 1);
    }

    public String text() {
        if (shared.isEmpty()) {
            return text.toString();
        }
        StringBuilder whole = new StringBuilder(length());
        int copied = 0;
        for (SharedRun run : shared) {
            whole.append(text, copied, run.textAt).append(run.text);
            copied = run.textAt;
        }
        return whole.append(text, copied, text.length()).toString();
    }

    /** Whether its parameters are the user's, each once and in their order. */
    public boolean takesParametersInOrder(StatementRun run) {
        return !reordered && bindings.size() == run.parameters.length;
    }

    public int length() {
        int length = text.length();
        for (SharedRun run : shared) {
            length += run.text.length();
        }
        return length;
    }

    public int parameterCount() {
        int count = bindings.size();
        for (SharedRun run : shared) {
            count += run.bindings.size();
        }
        return count;
    }

    public Binding[] bindings() {
        List<Binding> all = shared.isEmpty() ? bindings : new ArrayList<>(bindings);
        for (int i = shared.size() - 1; i >= 0; i--) {
            all.addAll(shared.get(i).bindingsAt, shared.get(i).bindings);
        }
        return all.toArray(Dispatcher.NO_PARAMETERS);
    }
}
