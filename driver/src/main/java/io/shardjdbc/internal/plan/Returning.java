package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Output;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Splices;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Keeps the driver's tables, and the column that numbers a scratch table's rows, out of what a statement returns. */
final class Returning {
    private Returning() {}

    /** Spells out the stars that stand for the target's columns. False if its whole row is used in another way. */
    static boolean expandStars(Analysis analysis, Span returning, Source target, Splices splices) {
        Tokens tokens = analysis.tokens;
        boolean alone = target.block().sources().size() == 1;
        StringJoiner columns = new StringJoiner(", ", " ", "");
        target.table().columns().stream()
                .filter(column -> !column.invisible())
                .forEach(column -> columns.add(
                        (alone ? "" : analysis.quote(target.name()) + ".") + analysis.quote(column.name())));
        StringBuilder all = new StringBuilder(columns.toString());
        target.block().sources().stream()
                .filter(source -> !source.equals(target))
                .forEach(source ->
                        all.append(", ").append(analysis.quote(source.name())).append(".*"));
        int expanded = 0;
        List<String> versions = versions(tokens, returning, target);
        boolean renames = tokens.are(returning.from(), "WITH", "(");
        for (Span item : tokens.split(
                new Span(renames ? tokens.after(returning.from() + 1) : returning.from(), returning.to()), ",")) {
            if (item.size() == 3 && isVersion(tokens, item, versions)) {
                String version = analysis.quote(tokens.name(item.from())) + ".";
                String listed =
                        Each.join(target.table().columns(), ", ", column -> version + analysis.quote(column.name()));
                splices.replace(item, Template.of(" " + listed));
                expanded++;
            } else if (item.size() == 1 && tokens.is(item.from(), "*")) {
                splices.replace(item, Template.of(all.toString()));
            } else if (item.size() == 3 && isWholeRow(analysis, item, target)) {
                splices.replace(item, Template.of(columns.toString()));
                expanded++;
            }
        }
        return expanded
                == analysis.bound.mentions(tokens.all()).stream()
                        .filter(mention -> mention.ref() == null)
                        .map(Bound.Mention::path)
                        .filter(path -> isWholeRow(analysis, path, target)
                                || (returning.contains(path)
                                        && !tokens.is(path.from() - 1, "AS")
                                        && !tokens.is(path.to(), "AS")
                                        && isVersion(tokens, path, versions)))
                        .count();
    }

    /** The names of the target's row before and after the write. */
    private static List<String> versions(Tokens tokens, Span returning, Source target) {
        if (!tokens.has(Feature.RETURNS_OLD_AND_NEW)) {
            return List.of();
        }
        List<String> names = new ArrayList<>(List.of("old", "new"));
        target.block().sources().forEach(source -> names.remove(source.name()));
        if (tokens.are(returning.from(), "WITH", "(")) {
            for (Span each : tokens.entries(returning.from() + 1)) {
                if (tokens.isName(each.last())) {
                    names.add(tokens.name(each.last()));
                }
            }
        }
        return names;
    }

    private static boolean isVersion(Tokens tokens, Span path, List<String> versions) {
        return (path.size() == 1 || tokens.are(path.from() + 1, ".", "*"))
                && tokens.isName(path.from())
                && versions.contains(tokens.name(path.from()));
    }

    /** Where a column's label is its text, gives each subquery the label that it had before its tables were renamed. */
    static void keepLabels(Analysis analysis, Span returning, Splices splices) {
        for (Span item : analysis.tokens.split(returning, ",")) {
            if (analysis.has(Feature.SPLICING_CHANGES_LABELS)
                    && !analysis.bound.tablesIn(item).isEmpty()
                    && analysis.tokens.is(item.last(), ")")) {
                splices.append(item.last(), Template.of(analysis.aliasFor(new Output(null, item, null))));
            }
        }
    }

    private static boolean isWholeRow(Analysis analysis, Span path, Source target) {
        Tokens tokens = analysis.tokens;
        if (path.size() == 1) {
            return !analysis.has(Feature.ALIASES_IN_EXPRESSIONS)
                    && tokens.name(path.from()).equals(target.name());
        }
        return tokens.are(path.last() - 1, ".", "*") && target.equals(analysis.bound.qualifier(path));
    }
}
