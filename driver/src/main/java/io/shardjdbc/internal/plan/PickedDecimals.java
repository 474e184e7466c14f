package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import org.jspecify.annotations.Nullable;

/** Finds results whose decimals differ in scale from row to row, which a staged column would make alike. */
final class PickedDecimals {
    private static final String[] PICKERS = {
        "COALESCE", "IFNULL", "NVL", "NVL2", "CASE", "CASEWHEN", "DECODE", "GREATEST", "LEAST"
    };

    private PickedDecimals() {}

    static boolean areSelectedBy(Analysis analysis, Block block) {
        return analysis.has(Feature.DECIMALS_KEEP_OWN_SCALE)
                && block.select().items().stream().anyMatch(item -> isOne(analysis, item.expression()));
    }

    private static boolean isOne(Analysis analysis, Span item) {
        Tokens tokens = analysis.tokens;
        return item.anyMatch(at -> tokens.isAny(at, PICKERS))
                && !analysis.bound.calls(item, FunctionKind.AGGREGATE)
                && (item.anyMatch(at -> tokens.is(at, TokenKind.NUMBER)
                                && tokens.text(at).contains("."))
                        || analysis.bound.mentions(item).stream().anyMatch(mention -> isDecimal(mention.ref())));
    }

    private static boolean isDecimal(@Nullable Ref ref) {
        Column column = ref == null || !ref.source().isTable()
                ? null
                : ref.source().table().column(ref.column());
        return column != null && column.type().kind() == ColumnType.Kind.DECIMAL;
    }
}
