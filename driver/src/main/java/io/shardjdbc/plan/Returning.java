package io.shardjdbc.plan;

import io.shardjdbc.plan.bind.Bound;
import io.shardjdbc.plan.bind.Source;
import io.shardjdbc.sql.Span;
import io.shardjdbc.sql.Splices;
import io.shardjdbc.sql.Template;
import io.shardjdbc.sql.Tokens;
import java.util.StringJoiner;

/** Keeps the column that numbers a scratch table's rows out of what a statement returns. */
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
        for (Span item : tokens.split(returning, ",")) {
            if (item.size() == 1 && tokens.is(item.from(), "*")) {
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
                        .filter(path -> isWholeRow(analysis, path, target))
                        .count();
    }

    private static boolean isWholeRow(Analysis analysis, Span path, Source target) {
        Tokens tokens = analysis.tokens;
        if (path.size() == 1) {
            return !analysis.dialect.aliasesInExpressions()
                    && tokens.name(path.from()).equals(target.name());
        }
        return tokens.are(path.last() - 1, ".", "*") && target.equals(analysis.bound.qualifier(path));
    }
}
