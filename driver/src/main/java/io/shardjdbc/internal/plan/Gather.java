package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.sql.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement that one node runs over rows fetched from the shards.
 *
 * @param finishes the shards do all but the last step, over their top rows or partial aggregates
 * @param joins it copies rows in order to join them to others, or for a subquery
 * @param rereads a WITH query is read more than once
 * @param refusal why it cannot run, if so
 */
public record Gather(
        Template sql,
        List<Stage> stages,
        boolean finishes,
        boolean joins,
        boolean rereads,
        @Nullable String refusal) {
    static Gather refused(String why) {
        return new Gather(Template.EMPTY, List.of(), false, false, false, why);
    }
}
