package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Follows the positions and aliases in a block's ORDER BY to the expressions that they stand for. */
public final class Ordering {
    /** {@code position} counts the block's outputs from 0, and is -1 if the key is not known to be one of them. */
    public record OrderKey(Output value, int position, Tail.Order order) {}

    private Ordering() {}

    /** Null if a key's meaning is in doubt. Includes the order that MariaDB gives to groups by itself. */
    public static @Nullable List<OrderKey> of(Bound bound, Block block) {
        Tokens tokens = bound.tokens();
        List<OrderKey> keys = new ArrayList<>();
        List<Tail.Order> written = block.select.tail().orderBy();
        List<Output> outputs =
                written.isEmpty() ? List.of() : Objects.requireNonNullElse(bound.outputs(block), List.of());
        Map<Output, Integer> positions = new HashMap<>();
        for (int i = 0; i < outputs.size(); i++) {
            positions.putIfAbsent(outputs.get(i), i);
        }
        for (Tail.Order order : written) {
            if (order.expression().size() == 1 && tokens.is(order.expression().from(), "NULL")) {
                continue;
            }
            Output value = value(bound, block, order.expression());
            if (value == null) {
                return null;
            }
            Integer listed = positions.get(value);
            keys.add(new OrderKey(value, listed != null ? listed : position(bound, block, value), order));
        }
        Span span = block.select.span();
        boolean branch = (span.to() < tokens.size() && !tokens.is(span.to(), ")"))
                || tokens.isAny(span.from() - 1, "UNION", "INTERSECT", "EXCEPT", "ALL", "DISTINCT");
        if (written.isEmpty() && !branch && tokens.has(Feature.SORTS_GROUPS)) {
            Grouping grouping = Grouping.of(bound, block);
            Span none = new Span(0, 0);
            for (Output key : grouping.keys()) {
                keys.add(new OrderKey(key, position(bound, block, key), new Tail.Order(none, none, false, null)));
            }
            return grouping.understood() && !grouping.usesAliases(bound, block) ? keys : null;
        }
        return keys;
    }

    private static @Nullable Output value(Bound bound, Block block, Span expression) {
        Tokens tokens = bound.tokens();
        Span inner = Expressions.withoutParentheses(tokens, expression);
        int first = inner.from();
        if (inner.size() == 1 && !tokens.isName(first)) {
            // A driver may write a parameter into the text, where a number is a position.
            return tokens.is(first, TokenKind.NUMBER) ? at(bound, block, first) : null;
        }
        Output labelled = inner.size() == 1 ? named(bound, block, first) : null;
        if (labelled != null) {
            return labelled;
        }
        return usesOnlyColumns(bound, block, expression) ? new Output(null, expression, bound.ref(expression)) : null;
    }

    /** Whether every name in the expression is a column, and would be one in the select list too. */
    public static boolean usesOnlyColumns(Bound bound, Block block, Span expression) {
        boolean aliasesVisible = bound.tokens().has(Feature.ALIASES_IN_EXPRESSIONS);
        for (Bound.Mention mention : bound.mentions(expression)) {
            Span path = mention.path();
            Output aliased = aliasesVisible && path.size() == 1 ? named(bound, block, path.from()) : null;
            if (mention.ref() == null || (aliased != null && !mention.ref().equals(aliased.ref()))) {
                return false;
            }
        }
        return true;
    }

    /** The output at the position that a number gives. */
    static @Nullable Output at(Bound bound, Block block, int number) {
        List<Output> outputs = bound.outputs(block);
        String digits = bound.tokens().text(number);
        int position = digits.matches("[0-9]{1,5}") ? Integer.parseInt(digits) : 0;
        return outputs != null && position >= 1 && position <= outputs.size() ? outputs.get(position - 1) : null;
    }

    /** The first written output with the token's name as its label. */
    public static @Nullable Output named(Bound bound, Block block, int token) {
        List<Output> named = bound.labels(block).named(bound.tokens().name(token));
        return named.isEmpty() ? null : named.get(0);
    }

    private static int position(Bound bound, Block block, Output value) {
        List<Output> outputs = Objects.requireNonNullElse(bound.outputs(block), List.of());
        int position = outputs.indexOf(value);
        for (int i = 0; position < 0 && i < outputs.size(); i++) {
            position = same(bound, outputs.get(i), value) ? i : -1;
        }
        return position;
    }

    /** Whether two expressions are sure to have the same value. */
    private static boolean same(Bound bound, Output first, Output second) {
        if (first.ref() != null || second.ref() != null) {
            return Objects.equals(first.ref(), second.ref());
        }
        return first.expression() != null
                && second.expression() != null
                && same(bound, first.expression(), second.expression());
    }

    /** Whether two spans spell the same expression. Two parameters never do. */
    public static boolean same(Bound bound, Span first, Span second) {
        Tokens tokens = bound.tokens();
        int left = first.from();
        int right = second.from();
        while (left < first.to() && right < second.to() && !first.equals(second)) {
            Bound.Mention one = bound.mentionAt(left);
            Bound.Mention other = bound.mentionAt(right);
            if (one != null && other != null && one.ref() != null) {
                if (!one.ref().equals(other.ref())) {
                    return false;
                }
                left = one.path().to();
                right = other.path().to();
            } else if (tokens.is(left, TokenKind.WORD)
                    ? tokens.is(right, tokens.text(left))
                    : !tokens.is(left, TokenKind.PARAMETER) && tokens.text(left).equals(tokens.text(right))) {
                left++;
                right++;
            } else {
                return false;
            }
        }
        return first.equals(second) || (left == first.to() && right == second.to());
    }
}
