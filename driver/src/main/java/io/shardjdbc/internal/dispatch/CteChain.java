package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's {@code WITH a AS (UPDATE .. RETURNING ..), .. <statement>}, taken apart.
 *
 * @param ctes in the order to run them: first the queries that need no write's rows, since they must see none's effect
 */
record CteChain(List<Part> ctes, Part main) {
    /**
     * @param head the name and column list as written; empty for the main statement
     * @param target the table that it writes, if any
     * @param names every name in the body, whatever it stands for
     */
    record Part(String name, Span head, Span body, @Nullable String target, Set<String> names) {}

    /** Null unless one of the CTEs writes, and for nested or recursive WITH clauses. */
    static @Nullable CteChain of(Tokens tokens) {
        if (tokens.syntax().dialect() != Dialect.POSTGRESQL
                || !tokens.is(0, "WITH")
                || tokens.is(1, "RECURSIVE")
                || !tokens.isWellFormed()) {
            return null;
        }
        List<Part> ctes = new ArrayList<>();
        int at = 0;
        do {
            int name = at + 1;
            int as = tokens.is(name + 1, "(") ? tokens.after(name + 1) : name + 1;
            int open = as + (tokens.are(as + 1, "NOT", "MATERIALIZED") ? 3 : tokens.is(as + 1, "MATERIALIZED") ? 2 : 1);
            if (!tokens.isName(name)
                    || !tokens.is(as, "AS")
                    || !tokens.is(open, "(")
                    || tokens.isAny(open + 1, "WITH", ")")) {
                return null;
            }
            ctes.add(part(tokens, tokens.name(name), new Span(name, as), new Span(open + 1, tokens.closer(open))));
            at = tokens.after(open);
        } while (tokens.is(at, ","));
        if (at >= tokens.size() || ctes.stream().allMatch(cte -> cte.target() == null)) {
            return null;
        }
        return new CteChain(queriesFirst(ctes), part(tokens, "", new Span(at, at), new Span(at, tokens.size())));
    }

    /** The CTEs, written before this part, whose rows it may read. */
    List<Part> inputsOf(Part part) {
        return ctes.stream()
                .filter(cte ->
                        cte.head().from() < part.head().from() && part.names().contains(cte.name()))
                .toList();
    }

    List<Part> parts() {
        List<Part> parts = new ArrayList<>(ctes);
        parts.add(main);
        return parts;
    }

    private static List<Part> queriesFirst(List<Part> ctes) {
        List<Part> early = new ArrayList<>();
        List<Part> late = new ArrayList<>();
        for (Part cte : ctes) {
            boolean waits = cte.target() != null
                    || late.stream().anyMatch(each -> cte.names().contains(each.name()));
            (waits ? late : early).add(cte);
        }
        early.addAll(late);
        return early;
    }

    private static Part part(Tokens tokens, String name, Span head, Span body) {
        Set<String> names = new HashSet<>();
        for (int at = body.from(); at < body.to(); at++) {
            if (tokens.isName(at)) {
                names.add(tokens.name(at));
            }
        }
        return new Part(name, head, body, target(tokens, body.from()), names);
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
