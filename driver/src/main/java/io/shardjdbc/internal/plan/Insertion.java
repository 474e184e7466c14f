package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An insert, taken apart so that it can be put together again for each shard's rows.
 *
 * @param head up to and including the list of the columns that are sent
 * @param columns the {@code listed} ones, then those whose values the driver must know or supply
 * @param sent how many of them the physical statement lists; the rest are generated columns
 * @param needed for each of them, whether the driver must know its value
 * @param tracked whether index tables or foreign keys must follow the new rows
 * @param rows empty if the database has to work the rows out first
 * @param evaluation inserts the rows into a scratch table that stands in for the target
 * @param tail the conflict clause and RETURNING
 * @param explicitIds whether the statement may give values to a column that is GENERATED ALWAYS
 * @param defaultsIds whether some row may leave its id to the default, which a scratch table shows as NULL
 * @param keyUsesId a generated column that the driver needs is made from the identity column
 * @param ignores it is INSERT IGNORE
 * @param matchedBy the columns of H2's KEY clause
 * @param assigned the columns that its conflict clause sets
 * @param discardsIds every row draws an id, whatever it gives
 * @param functions those that its rows call and that may return a set, which would make several rows of one
 */
public record Insertion(
        Direct direct,
        Source target,
        Template head,
        List<Column> columns,
        int listed,
        int sent,
        List<Boolean> needed,
        boolean tracked,
        Template options,
        List<List<Given>> rows,
        Gather evaluation,
        OnConflict conflicts,
        Template tail,
        boolean returning,
        boolean explicitIds,
        boolean defaultsIds,
        boolean keyUsesId,
        boolean ignores,
        List<Column> matchedBy,
        List<Column> assigned,
        boolean discardsIds,
        List<String> functions)
        implements Plan {

    @Override
    public List<Source> targets() {
        return List.of(target);
    }

    /**
     * One value of one row.
     *
     * @param operand set if it is a literal or a parameter
     * @param standalone it names no column and no table, so any query can evaluate it
     */
    public record Given(Template sql, @Nullable Operand operand, boolean standalone) {
        public static final Given DEFAULT = new Given(Template.of("DEFAULT"), null, false);
    }

    public enum OnConflict {
        /** A duplicate key is an error. */
        FAIL,
        /** The statement says what to do, and a row's own shard can do it. */
        ON_SHARD,
        /** The conflicting rows may be anywhere, or changing them has consequences that the driver must follow. */
        STAGED
    }

    /** Whether so many rows are one row for one physical table, with nothing to do around it. */
    public boolean isPoint(int rowCount) {
        Table table = target.table();
        return rowCount == 1
                && conflicts != OnConflict.STAGED
                && !tracked
                && (table.isSharded() || table.nodes().size() == 1);
    }
}
