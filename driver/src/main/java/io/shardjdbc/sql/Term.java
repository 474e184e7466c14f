package io.shardjdbc.sql;

/** An operand of a set operation. */
public sealed interface Term permits Select, Query, Term.Values {
    Span span();

    record Values(Span span) implements Term {}
}
