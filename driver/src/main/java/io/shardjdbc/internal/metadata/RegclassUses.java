package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.metadata.CatalogMapping;
import io.shardjdbc.internal.dialect.metadata.PostgresFunctions;
import io.shardjdbc.internal.dialect.metadata.PostgresFunctions.Wrap;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Wraps the places where PostgreSQL turns a name into a relation, or a relation into a name, in their translations. */
record RegclassUses(Tokens tokens, Edits edits, SessionCatalogMapping mapping, PostgresFunctions functions) {
    private record Wrapped(Span span, Wrap wrap) {}

    /** Whether the statement has a name to translate. One that only names other tables and sequences has not. */
    static boolean areIn(Tokens tokens, Layout layout) throws SQLException {
        for (RegclassSites.Input input : new RegclassSites(tokens).inputs()) {
            if (!isLiteral(tokens, input.span())) {
                return true;
            }
            Tokens name = Tokens.of(tokens.string(input.span().from()), tokens.syntax());
            String bare = name.isName(name.size() - 1) ? name.name(name.size() - 1) : "";
            if (layout.configured(bare) != null
                    || layout.ownerOf(bare) != null
                    || !layout.ownersElsewhere(List.of(), bare).isEmpty()) {
                return true;
            }
        }
        return !new RegclassSites(tokens).calls(PostgresFunctions.DEFINITIONS).isEmpty();
    }

    private static boolean isLiteral(Tokens tokens, Span span) {
        return span.size() == 1 && tokens.isPlainString(span.from());
    }

    /** @param usersOwn false for a system view's text, which deals in oids alone */
    void translate(boolean usersOwn) throws SQLException {
        RegclassSites sites = new RegclassSites(tokens);
        List<Wrapped> wraps = new ArrayList<>();
        if (usersOwn) {
            for (RegclassSites.Input input : sites.inputs()) {
                Span span = input.span();
                if (isLiteral(tokens, span)) {
                    edits.replace(span, Literals.string(physical(tokens.string(span.from())), tokens.syntax()));
                } else {
                    wraps.add(new Wrapped(
                            span, input.takesText() ? functions.name() : functions.relation(input.label())));
                }
            }
        }
        for (RegclassSites.CallSite call : sites.calls(PostgresFunctions.DEFINITIONS)) {
            replace(call, functions.definition(call.name(), call.arguments().size()));
        }
        for (RegclassSites.CallSite call : sites.calls(PostgresFunctions.SIZES)) {
            if (call.arguments().size() == 1) {
                replace(call, functions.size(call.name()));
            }
        }
        if (usersOwn) {
            for (Span printed : sites.printed()) {
                wraps.add(new Wrapped(printed, functions.text(sites.printedLabel(printed))));
            }
        }
        apply(wraps);
    }

    private String physical(String text) throws SQLException {
        Tokens name = Tokens.of(text, tokens.syntax());
        int last = name.size() - 1;
        String filed = name.isName(0) && name.isName(last)
                ? mapping.filed(Expressions.qualifier(name, name.all()), name.name(last))
                : null;
        if (filed == null) {
            return text;
        }
        if (mapping.isOnlyPhysical(filed)) {
            return tokens.syntax().quote(name.name(last) + " (physical)");
        }
        String physical = mapping.bare(mapping.modelOf(filed));
        if (physical.equals(name.name(last))) {
            for (Map.Entry<CatalogMapping.ModelPart, String> part :
                    mapping.renamedParts().entrySet()) {
                String logical = mapping.otherSchemas().beside(part.getKey().table(), part.getValue());
                physical = logical.equals(filed) ? part.getKey().name() : physical;
            }
        }
        return new Edits(name)
                .replace(Span.of(last), tokens.syntax().quote(physical))
                .apply();
    }

    private void replace(RegclassSites.CallSite call, Wrap wrap) {
        edits.replace(new Span(call.span().from(), call.arguments().get(0).from()), wrap.before());
        edits.replace(Span.of(call.span().last()), wrap.after());
    }

    /** Of two around the same tokens, the later is the outer. */
    private void apply(List<Wrapped> wraps) {
        wraps.sort(Comparator.comparingInt(wrapped -> wrapped.span().size()));
        wraps.forEach(
                inner -> edits.insertAfter(inner.span().last(), inner.wrap().after()));
        for (int i = wraps.size() - 1; i >= 0; i--) {
            edits.insertBefore(wraps.get(i).span().from(), wraps.get(i).wrap().before());
        }
    }
}
