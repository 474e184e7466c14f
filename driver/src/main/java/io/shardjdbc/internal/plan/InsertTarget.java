package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Span;
import java.util.List;

/** The table that an insert writes, and what its nodes can be left to evaluate. */
record InsertTarget(Analysis analysis, Source source) {
    Table table() {
        return source.table();
    }

    boolean takesAlias() {
        return analysis.has(Feature.INSERT_TAKES_ALIAS);
    }

    /** Whether every node of the table can evaluate the span, and for a broadcast table to the same result. */
    boolean isPortable(Span span) {
        Bound bound = analysis.bound;
        List<Source> read = bound.tablesIn(span);
        if (analysis.offloaded.needsValuesIn(span)) {
            return false;
        }
        if (source.hasCopies()) {
            return read.isEmpty() && bound.callsAtMost(span, FunctionKind.PURE) && !bound.needsDefaultNode(span);
        }
        return (!bound.needsDefaultNode(span) || table().layout().isLocal())
                && read.stream()
                        .allMatch(other ->
                                !other.isSharded() && other.table().nodes().containsAll(table().nodes()));
    }

    String list(List<Column> columns) {
        return " (" + Each.join(columns, ", ", column -> analysis.quote(column.name())) + ") ";
    }
}
