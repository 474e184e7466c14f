package io.shardjdbc.internal.sql;

import java.util.List;

/** The logic of a WHERE or ON condition, as far as routing can use it. Operands are spans of tokens. */
public sealed interface Condition {
    Condition UNKNOWN = new Unknown();

    record Unknown() implements Condition {}

    record And(List<Condition> parts) implements Condition {}

    record Or(List<Condition> parts) implements Condition {}

    /** {@code nullSafe} for {@code <=>}, which a NULL can satisfy. */
    record Equal(Span left, Span right, boolean nullSafe) implements Condition {}

    record Less(Span smaller, Span larger, boolean orEqual) implements Condition {}

    /** The two comparisons hold only if both bounds are plain values: SYMMETRIC would be part of the first. */
    record Between(Condition above, Condition below) implements Condition {}

    /** {@code list} is what stands between the parentheses: values or a query. */
    record In(Span left, Span list) implements Condition {}
}
