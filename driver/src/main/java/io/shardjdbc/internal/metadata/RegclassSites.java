package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.dialect.metadata.PostgresFunctions;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds where a PostgreSQL statement gives a relation by name, and where it may print one. */
record RegclassSites(Tokens tokens) {
    private static final Set<String> TAKE_TEXT = Set.of("to_regclass", "pg_get_serial_sequence");
    private static final Set<String> TAKE_REGCLASS =
            Set.of("pg_relation_filepath", "pg_relation_filenode", "pg_relation_is_updatable", "row_security_active");

    /** How far from the end of the arguments the table is, since a role may come first. */
    private static final Map<String, Integer> PRIVILEGES =
            Map.of("has_table_privilege", 2, "has_any_column_privilege", 2, "has_column_privilege", 3);

    private static final Set<String> PRINT_ARGUMENTS = Set.of("format", "concat", "concat_ws");
    private static final String[] TEXT_TYPES = {"text", "varchar", "name", "character"};

    /**
     * An expression that names a relation.
     *
     * @param takesText the name stays text, and is not made a {@code regclass}
     * @param label that of a column which consists of the expression and its cast
     */
    record Input(Span span, boolean takesText, String label) {}

    /** {@code span} includes any schema and the parentheses. */
    record CallSite(String name, Span span, List<Span> arguments) {}

    private record CastSite(Span operand, Span whole) {}

    List<Input> inputs() {
        List<Input> inputs =
                Each.map(casts("regclass"), cast -> new Input(cast.operand(), false, label(cast.operand())));
        calls(TAKE_TEXT).forEach(call -> inputs.add(new Input(call.arguments().get(0), true, "")));
        for (Set<String> names : List.of(TAKE_REGCLASS, PostgresFunctions.SIZES, PRIVILEGES.keySet())) {
            for (CallSite call : calls(names)) {
                int count = call.arguments().size();
                Span table = call.arguments().get(Math.max(0, count - PRIVILEGES.getOrDefault(call.name(), count)));
                if (!tokens.is(table.last(), "regclass")) {
                    inputs.add(new Input(table, false, "regclass"));
                }
            }
        }
        return inputs;
    }

    /** The expressions that may be a {@code regclass} and are about to become text. */
    List<Span> printed() {
        List<Span> made = new ArrayList<>();
        casts("regclass").forEach(cast -> made.add(cast.whole()));
        calls(Set.of("to_regclass")).forEach(call -> made.add(call.span()));
        if (made.isEmpty()) {
            return made;
        }
        List<Span> printed = new ArrayList<>();
        for (CastSite cast : casts(TEXT_TYPES)) {
            Span operand = Expressions.withoutParentheses(tokens, cast.operand());
            // A column may be one that a subquery cast.
            if (made.contains(operand) || Expressions.asReference(tokens, operand) != null) {
                printed.add(operand);
            }
        }
        calls(PRINT_ARGUMENTS)
                .forEach(
                        call -> call.arguments().stream().filter(made::contains).forEach(printed::add));
        made.stream()
                .filter(span ->
                        tokens.is(span.to(), "||") || (tokens.is(span.from() - 1, "||") && !tokens.is(span.to(), "::")))
                .forEach(printed::add);
        return printed;
    }

    /** The last cast names a constant. */
    String printedLabel(Span expression) {
        String label = label(expression);
        return label.equals("regclass")
                        && tokens.isAny(expression.to(), "::", "AS")
                        && tokens.isAny(expression.to() + 1, TEXT_TYPES)
                ? tokens.name(expression.to() + 1)
                : label;
    }

    /** A column or function names the result through any casts. */
    String label(Span expression) {
        Span inner = Expressions.withoutParentheses(tokens, expression);
        if (tokens.is(inner.from(), "CAST")) {
            inner = new Span(inner.from() + 2, inner.to());
        }
        Span path = Expressions.path(tokens, inner.from());
        boolean named =
                tokens.isName(path.last()) && (path.to() == inner.to() || tokens.isAny(path.to(), "(", "::", "AS"));
        return named ? tokens.name(path.last()) : "regclass";
    }

    /** The calls that have arguments. */
    List<CallSite> calls(Set<String> names) {
        List<CallSite> calls = new ArrayList<>(0);
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.is(i + 1, "(") && tokens.isName(i) && names.contains(tokens.name(i)) && !tokens.is(i + 2, ")")) {
                Span span = new Span(tokens.is(i - 1, ".") ? i - 2 : i, tokens.after(i + 1));
                calls.add(new CallSite(tokens.name(i), span, tokens.entries(i + 1)));
            }
        }
        return calls;
    }

    private List<CastSite> casts(String... types) {
        List<CastSite> casts = new ArrayList<>(0);
        for (int type = 1; type < tokens.size(); type++) {
            if (!tokens.isAny(type, types) || tokens.isAny(type + 1, "[", ".")) {
                continue;
            }
            int mark = type - (tokens.is(type - 1, ".") ? 3 : 1);
            if (mark > 0 && tokens.is(mark, "::") && !tokens.is(mark - 1, "END")) {
                int start = startOfOperand(mark - 1);
                casts.add(new CastSite(new Span(start, mark), new Span(start, type + 1)));
            } else if (tokens.is(mark, "AS") && tokens.is(opener(mark) - 1, "CAST")) {
                int open = opener(mark);
                casts.add(new CastSite(new Span(open + 1, mark), new Span(open - 1, tokens.after(open))));
            } else if (tokens.is(type + 1, TokenKind.STRING)) {
                casts.add(new CastSite(Span.of(type + 1), new Span(mark + 1, type + 2)));
            }
        }
        return casts;
    }

    private int startOfOperand(int last) {
        int start = last;
        if (tokens.is(last, "]")) {
            return startOfOperand(Math.max(0, opener(last - 1) - 1));
        }
        if (tokens.is(last, ")")) {
            start = Math.max(0, opener(last - 1));
            start -= Expressions.isCall(tokens, start - 1) || tokens.is(start - 2, "::") ? 1 : 0;
        }
        if (start >= 2 && tokens.isAny(start - 1, ".", "::")) {
            return startOfOperand(start - 2);
        }
        return start;
    }

    /** The innermost bracket that is still open after the token, or -1. */
    private int opener(int token) {
        int open = token;
        while (open >= 0 && !(tokens.opens(open) && tokens.closer(open) > token)) {
            open--;
        }
        return open;
    }
}
