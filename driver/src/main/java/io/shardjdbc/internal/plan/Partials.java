package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.Tokens;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Splits an aggregate into a part for the shards and a part that combines their answers. */
record Partials(Analysis analysis, Tokens tokens) {
    private static final String[] SELF_COMBINING = {
        "MIN", "MAX", "BOOL_AND", "BOOL_OR", "EVERY", "BIT_AND", "BIT_OR", "BIT_XOR",
    };

    Partials(Analysis analysis) {
        this(analysis, analysis.tokens);
    }

    /** What stands between the call's parentheses. */
    Span arguments(Bound.Call call) {
        int open = call.span().from() + 1;
        return tokens.is(open, "(") ? tokens.inside(open) : new Span(open, open);
    }

    private boolean isExtreme(Bound.Call call) {
        return tokens.isAny(call.span().from(), "MIN", "MAX");
    }

    /** Whether seeing a row twice leaves the aggregate as it is. */
    boolean ignoresRepeats(Bound.Call call) {
        return tokens.is(arguments(call).from(), "DISTINCT") || isExtreme(call);
    }

    boolean canSplit(Bound.Call call) {
        int name = call.span().from();
        Span arguments = arguments(call);
        boolean adds = tokens.isAny(name, "SUM", "AVG");
        boolean losesDigits =
                adds && analysis.has(Feature.HIDES_DIGITS) && arguments.anyMatch(at -> tokens.isAny(at, "/", "AVG"));
        if (losesDigits || (isExtreme(call) && feedsJson(call.span()))) {
            return false;
        }
        return (adds || tokens.is(name, "COUNT") || tokens.isAny(name, SELF_COMBINING))
                && tokens.is(name + 1, "(")
                && !tokens.is(name - 1, ".")
                && !(isExtreme(call) && (analysis.mayYieldCollation(arguments) || isEnum(arguments)))
                && (!tokens.is(arguments.from(), "DISTINCT") || isExtreme(call));
    }

    /** Whether a JSON function takes the value, and could tell the expression from a staged copy of its result. */
    boolean feedsJson(Span value) {
        return analysis.has(Feature.JSON_SEES_EXPRESSIONS)
                && analysis.bound.calls(tokens.all()).stream()
                        .map(Bound.Call::span)
                        .anyMatch(call -> call.from() < value.from()
                                && call.contains(value)
                                && (tokens.text(call.from()).regionMatches(true, 0, "JSON_", 0, 5)
                                        || tokens.are(call.last() - 2, "AS", "JSON")));
    }

    /** Whether the block may be sorted by an ENUM's MIN or MAX, which the shards would hand over as plain text. */
    boolean maySortByEnumExtreme(Block block) {
        return !block.select().tail().orderBy().isEmpty()
                && analysis.bound.aggregates(block).stream()
                        .anyMatch(call -> isExtreme(call) && isEnum(arguments(call)));
    }

    /** MySQL compares an ENUM as text in MIN and MAX, yet sorts their results by position. */
    private boolean isEnum(Span argument) {
        ColumnType type = analysis.type(analysis.bound.ref(argument));
        return type != null && type.kind() == ColumnType.Kind.ENUM && analysis.has(Feature.ENUMS_ARE_TEXTS);
    }

    /** Adds the shards' part to the stage, and returns what takes the call's place over its rows. */
    Template split(Bound.Call call, Stage stage, String alias) {
        int name = call.span().from();
        // MySQL allows a space between AVG and its parenthesis, but none after SUM or COUNT.
        Template rest =
                Template.of("(", analysis.cut(new Span(name + 2, call.span().to())));
        String function = tokens.text(name).toUpperCase(Locale.ROOT);
        stage.fixedTypes &= !analysis.hasParameter(call.span());
        if (function.equals("AVG")) {
            int sums = stage.add(Template.of("SUM", rest), null);
            stage.add(Template.of("COUNT", rest), null);
            stage.add(Template.of("AVG", rest), null);
            return Template.of(new Slot.Average(stage, alias, sums));
        }
        int field = stage.add(Template.of(function, rest), extremeType(call));
        String column = alias + "." + Stage.label(field);
        return switch (function) {
            case "COUNT" -> Template.of(analysis.dialect.totalCount(column));
            case "SUM" -> Template.of(new Slot.Sum(stage, alias, field));
            default -> Template.of(function + "(" + column + ")");
        };
    }

    // A result's metadata does not tell these types from ones that are ordered or printed differently.
    private @Nullable ColumnType extremeType(Bound.Call call) {
        ColumnType type = analysis.type(analysis.bound.ref(arguments(call)));
        boolean opaque = type != null
                && (type.kind() == ColumnType.Kind.UUID
                        || type.kind() == ColumnType.Kind.OTHER
                        || type.sql().contains("zerofill"));
        return opaque && isExtreme(call) ? type : null;
    }
}
