package io.shardjdbc.internal.sql;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Changes to one statement's text, given by token. Insertions at one place keep their order, and a change inside a
 * replaced span is dropped. Nothing adds spaces.
 */
public final class Edits {
    private record Edit(int start, int end, String text) {}

    private final Tokens tokens;
    private final List<Edit> edits = new ArrayList<>();

    public Edits(Tokens tokens) {
        this.tokens = tokens;
    }

    public Edits replace(Span span, String text) {
        if (span.isEmpty()) {
            return insertBefore(span.from(), text);
        }
        edits.add(new Edit(tokens.start(span.from()), tokens.end(span.last()), text));
        return this;
    }

    /** The token may be one past the last. */
    public Edits insertBefore(int token, String text) {
        return token == tokens.size() ? insertAfter(token - 1, text) : insertAt(tokens.start(token), text);
    }

    public Edits insertAfter(int token, String text) {
        return insertAt(tokens.end(token), text);
    }

    private Edits insertAt(int offset, String text) {
        edits.add(new Edit(offset, offset, text));
        return this;
    }

    public boolean isEmpty() {
        return edits.isEmpty();
    }

    /** The tokens of the changed text; the same object if nothing was changed. */
    public Tokens result() throws SQLException {
        return edits.isEmpty() ? tokens : Tokens.of(apply(), tokens.syntax());
    }

    public String apply() {
        edits.sort(Comparator.comparingInt(Edit::start)
                .thenComparingInt(edit -> edit.start() == edit.end() ? Integer.MIN_VALUE : -edit.end()));
        StringBuilder result = new StringBuilder();
        int copied = 0;
        for (Edit edit : edits) {
            if (edit.start() >= copied) {
                result.append(tokens.sql(), copied, edit.start()).append(edit.text());
                copied = edit.end();
            }
        }
        return result.append(tokens.sql(), copied, tokens.sql().length()).toString();
    }
}
