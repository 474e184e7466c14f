package io.shardjdbc.internal.sql;

import java.util.List;

/** A name in a statement, as the database would store it, with what qualifies it. */
public record Name(Span span, List<String> qualifier, String name) {

    /** The qualifier's last part as a name: the table of a column. */
    public Name parent() {
        return new Name(
                new Span(span.from(), span.to() - 2),
                qualifier.subList(0, qualifier.size() - 1),
                qualifier.get(qualifier.size() - 1));
    }
}
