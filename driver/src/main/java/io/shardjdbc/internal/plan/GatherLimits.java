package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.Tokens;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds what a statement would do differently to staged rows than to the tables themselves. */
final class GatherLimits {
    private GatherLimits() {}

    /** Why the text cannot run over the stages, or null. */
    static @Nullable String refusal(Analysis analysis, Template sql, List<Stage> stages) {
        for (Stage stage : stages) {
            for (Stage.StageField field : stage.role == Stage.StageRole.TARGET || stage.reduced
                    ? List.<Stage.StageField>of()
                    : stage.fields) {
                Ref origin = field.origin();
                if (origin != null && wouldShowInStar(analysis.tokens, origin)) {
                    return "The invisible column " + origin.column() + " cannot be used beside * when rows are gathered"
                            + " from several shards. List the columns.";
                }
            }
        }
        for (Template.Piece piece : sql.pieces()) {
            if (piece instanceof Template.Copy copy) {
                for (int at = copy.span().from(); at < copy.span().to(); at++) {
                    String refusal = refusal(analysis, stages, at);
                    if (refusal != null) {
                        return refusal;
                    }
                }
            }
        }
        return null;
    }

    private static boolean wouldShowInStar(Tokens tokens, Ref column) {
        return column.source().table().columns().stream()
                        .anyMatch(each -> each.invisible() && each.name().equals(column.column()))
                && column.source().block().select().items().stream()
                        .anyMatch(item -> tokens.is(item.expression().last(), "*"));
    }

    private static @Nullable String refusal(Analysis analysis, List<Stage> stages, int token) {
        Tokens tokens = analysis.tokens;
        if (Tail.locksAt(tokens, token)) {
            return "A locking read cannot combine rows from several shards like this, since it would lock only copies."
                    + " Add a condition on the shard key, or lock each table in its own statement.";
        }
        if (tokens.are(token, "AGAINST", "(")) {
            return "MATCH ... AGAINST needs the table's own index, so across shards it can only be a condition on that"
                    + " table alone. Add a condition on the shard key.";
        }
        Bound.Mention mention = analysis.bound.mentionAt(token);
        Ref defaulted = mention != null && tokens.are(token - 2, "DEFAULT", "(") ? mention.ref() : null;
        if (defaulted != null
                && (!defaulted.source().isTable()
                        || stages.stream()
                                .anyMatch(stage -> stage.role != Stage.StageRole.TARGET
                                        && stage.slice.tables().contains(defaulted.source())))) {
            return "DEFAULT(" + defaulted.column()
                    + ") needs the table itself, so it cannot be used when rows are gathered from several shards. Add a condition on the shard key, or write the value.";
        }
        if (mention != null && analysis.bound.isSystemColumn(mention, "xmin", "xmax", "cmin", "cmax", "_rowid")) {
            return "The system column " + tokens.text(mention.path().last()) + " cannot be used when rows are gathered"
                    + " from several shards. Add a condition on the shard key.";
        }
        return null;
    }
}
