package io.shardjdbc.internal.sql;

import java.util.ArrayList;
import java.util.List;

/**
 * SQL to be sent, in pieces: runs of the user's tokens, text of our own, and slots that are filled when it runs. It
 * holds token indexes, not the user's text, so it serves every statement of one {@link StatementShape}.
 */
public record Template(List<Piece> pieces) {
    public static final Template EMPTY = new Template(List.of());

    /** The planner adds the kinds of slot. */
    public interface Piece {}

    public record Text(String sql) implements Piece {}

    /** Tokens, with the comments and white space before each. */
    public record Copy(Span span) implements Piece {}

    /** The comments and white space before a token. */
    public record Gap(int token) implements Piece {}

    /** Joins strings, templates and pieces. */
    public static Template of(Object... parts) {
        List<Piece> pieces = new ArrayList<>();
        for (Object part : parts) {
            if (part instanceof Template template) {
                pieces.addAll(template.pieces);
            } else {
                pieces.add(part instanceof String text ? new Text(text) : (Piece) part);
            }
        }
        return new Template(pieces);
    }

    public static Template join(String separator, List<Template> parts) {
        List<Piece> pieces = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            if (i > 0) {
                pieces.add(new Text(separator));
            }
            pieces.addAll(parts.get(i).pieces);
        }
        return new Template(pieces);
    }

    public boolean isEmpty() {
        return pieces.isEmpty();
    }
}
