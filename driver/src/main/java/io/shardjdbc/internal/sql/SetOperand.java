package io.shardjdbc.internal.sql;

/** An operand of a set operation. */
public sealed interface SetOperand permits Select, Query, SetOperand.Values {
    Span span();

    record Values(Span span) implements SetOperand {}
}
