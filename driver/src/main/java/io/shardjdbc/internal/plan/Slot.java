package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Template;

/** A place in a template that is filled when the statement runs. */
public sealed interface Slot extends Template.Piece {
    /** The physical table chosen for a source. */
    record TableName(Source source, boolean qualified) implements Slot {}

    /** A stage's rows under an alias, or {@code inPlace} if they did not have to move. */
    record Rows(Stage stage, String alias, Template inPlace) implements Slot {}

    /** The condition that a source's row is one of those that a {@link LimitedLock} has locked. */
    record Keys(Source source) implements Slot {}

    /** SUM over the partial sums in a field. */
    record Sum(Stage stage, String alias, int field) implements Slot {}

    /** AVG over three fields: partial sums, counts and averages. */
    record Average(Stage stage, String alias, int firstField) implements Slot {}
}
