package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's {@code WITH a AS (UPDATE .. RETURNING ..), .. <statement>}, taken apart.
 *
 * @param ctes in the order to run them: first the queries that need no write's rows, since they must see none's effect
 */
record CteChain(List<CtePart> ctes, CtePart main) {
    /**
     * @param head the name and column list as written; empty for the main statement
     * @param target the table that it writes, if any
     * @param names every name in the body, whatever it stands for
     */
    record CtePart(
            String name, Span head, Span body, @Nullable String target, Set<String> names) {}

    /** Null unless one of the CTEs writes, and for nested or recursive WITH clauses. */
    static @Nullable CteChain of(Tokens tokens) {
        TokenCursor cursor = new TokenCursor(tokens, 0);
        if (!tokens.has(Feature.WRITING_CTES)
                || !tokens.isWellFormed()
                || !cursor.take("WITH")
                || cursor.sees("RECURSIVE")) {
            return null;
        }
        List<CtePart> ctes = new ArrayList<>();
        do {
            int name = cursor.next();
            cursor.parenthesised();
            Span head = new Span(name, cursor.at());
            boolean marked =
                    cursor.take("AS", "NOT", "MATERIALIZED") || cursor.take("AS", "MATERIALIZED") || cursor.take("AS");
            Span body = cursor.parenthesised();
            if (!tokens.isName(name) || !marked || body == null || tokens.isAny(body.from(), "WITH", ")")) {
                return null;
            }
            ctes.add(part(tokens, tokens.name(name), head, body));
        } while (cursor.take(","));
        if (cursor.isDone() || ctes.stream().allMatch(cte -> cte.target() == null)) {
            return null;
        }
        return new CteChain(queriesFirst(ctes), part(tokens, "", new Span(cursor.at(), cursor.at()), cursor.rest()));
    }

    /** The CTEs, written before this part, whose rows it may read. */
    List<CtePart> inputsOf(CtePart part) {
        return ctes.stream()
                .filter(cte ->
                        cte.head().from() < part.head().from() && part.names().contains(cte.name()))
                .toList();
    }

    List<CtePart> parts() {
        List<CtePart> parts = new ArrayList<>(ctes);
        parts.add(main);
        return parts;
    }

    private static List<CtePart> queriesFirst(List<CtePart> ctes) {
        List<CtePart> early = new ArrayList<>();
        List<CtePart> late = new ArrayList<>();
        for (CtePart cte : ctes) {
            boolean waits = cte.target() != null
                    || late.stream().anyMatch(each -> cte.names().contains(each.name()));
            (waits ? late : early).add(cte);
        }
        early.addAll(late);
        return early;
    }

    private static CtePart part(Tokens tokens, String name, Span head, Span body) {
        return new CtePart(
                name,
                head,
                body,
                target(tokens, body.from()),
                tokens.names(body).collect(Collectors.toSet()));
    }

    /** The table that the statement starting here writes; null if it is a query. */
    static @Nullable String target(Tokens tokens, int verb) {
        if (!tokens.isAny(verb, "INSERT", "UPDATE", "DELETE", "MERGE")) {
            return null;
        }
        int at = verb + 1;
        while (tokens.isAny(at, "INTO", "FROM", "ONLY", ".") || tokens.is(at + 1, ".")) {
            at++;
        }
        return tokens.isName(at) ? tokens.name(at) : "";
    }
}
