package io.shardjdbc.internal.server.guard;

import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.SelectItems;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.BitSet;

/** Changes to a statement that leave the labels of its columns alone, though MySQL makes those from the text. */
public final class LabelledEdits {
    private static final int LONGEST_LABEL = 255;

    private final Tokens tokens;
    private final Edits edits;
    private final BitSet changed = new BitSet(0);

    public LabelledEdits(Tokens tokens) {
        this.tokens = tokens;
        this.edits = new Edits(tokens);
    }

    public void replace(Span span, String text) {
        edits.replace(span, text);
        changed.set(span.from());
    }

    void surround(Span span, String before, String after) {
        edits.insertBefore(span.from(), before).insertAfter(span.last(), after);
        changed.set(span.from());
    }

    int count() {
        return changed.cardinality();
    }

    /** The same object if nothing was changed. */
    public Tokens result() throws SQLException {
        if (!edits.isEmpty() && tokens.parsed().firstKind() == ParsedStatement.StatementKind.QUERY) {
            SelectItems.of(tokens).stream().filter(this::losesLabel).forEach(this::label);
        }
        return edits.result();
    }

    private boolean losesLabel(Span item) {
        int next = changed.nextSetBit(item.from());
        return next >= 0
                && next < item.to()
                && SelectItems.lacksAlias(tokens, item)
                && (item.size() == 1 || Expressions.asReference(tokens, item) == null);
    }

    private void label(Span item) {
        String text =
                item.size() == 1 && tokens.isPlainString(item.from()) ? tokens.string(item.from()) : tokens.text(item);
        String label = text.substring(0, Math.min(text.length(), LONGEST_LABEL));
        if (label.chars().noneMatch(c -> c == 0 || c == '\\' || Character.isSurrogate((char) c))) {
            edits.insertAfter(item.last(), " AS " + tokens.syntax().quote(label) + " ");
        }
    }
}
