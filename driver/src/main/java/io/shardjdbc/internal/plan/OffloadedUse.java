package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.plan.bind.Operand;
import java.util.List;

/**
 * What a statement does with offloaded columns, of which the shards have only references.
 *
 * @param needsValues it computes with one, so it can run only over staged rows whose values were filled in
 * @param shown the columns of its result that come straight from one
 * @param assigned the literals and parameters that an UPDATE gives to one
 */
public record OffloadedUse(boolean needsValues, List<Position> shown, List<Assigned> assigned) {
    /** A place in a row, counted from 0. */
    public record Position(int index, Table table, Column column) {}

    public record Assigned(Operand value, Table table, Column column) {}
}
