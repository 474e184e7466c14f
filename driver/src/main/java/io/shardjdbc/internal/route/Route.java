package io.shardjdbc.internal.route;

import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.read.Merging;
import io.shardjdbc.internal.execute.read.Reads;
import io.shardjdbc.internal.execute.read.Stitching;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.monitor.RouteKind;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Gather;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.Slice;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one execution reaches its rows: the cheapest of its plan's ways that its values allow. Routes are chosen here
 * and nowhere else; {@link RouteRunner} and {@link BatchRunner} run them, and {@link RouteExplain} prints them.
 */
sealed interface Route {
    RouteKind kind();

    /** The user's text, on one node. */
    record OnOneNode(RouteKind kind, Placement placement) implements Route {}

    record Merged(RouteKind kind, Merging merging) implements Route {}

    record Stitched(RouteKind kind, Stitching stitching) implements Route {}

    /** {@code written} is the node of the tables that it writes in place; null for a query. */
    record Gathered(RouteKind kind, Gather gather, @Nullable Node written) implements Route {}

    /** The user's write in each of the places, once its rows there are locked and read if the plan watches them. */
    record Scattered(RouteKind kind, List<Placement> places) implements Route {}

    /** A write that runs on a scratch table, whose rows then go to their shards. */
    record Scratch(RouteKind kind, Gather gather) implements Route {}

    /** New rows, each sent to its own shard. */
    record Inserted(RouteKind kind, List<NewRow> rows) implements Route {}

    /** New rows that meet those they conflict with on a scratch table. */
    record Upserted(RouteKind kind, List<NewRow> rows) implements Route {}

    static Route ofRead(StatementRun run, Locator locator, Plan.Read plan) throws SQLException {
        Placement placement = locator.direct();
        if (placement != null) {
            return new OnOneNode(RouteKind.DIRECT, placement);
        }
        try {
            Merging merging = Merging.of(run, locator, plan);
            if (merging != null) {
                return new Merged(RouteKind.MERGE, merging);
            }
            Stitching stitching = Stitching.of(run, locator, plan);
            return stitching != null ? new Stitched(RouteKind.STITCH, stitching) : ofAnyRead(plan);
        } catch (SQLException e) {
            throw Reads.blame(run, locator, e);
        }
    }

    /** The route that serves whatever the values and the rows are. */
    static Route ofAnyRead(Plan.Read plan) {
        return new Gathered(plan.gather().finishes() ? RouteKind.FINISH : RouteKind.GATHER, plan.gather(), null);
    }

    /** The place of an update or delete whose key is a single value, found with no route made; else null. */
    static @Nullable Placement pointOfChange(StatementRun run, Modification plan) {
        return plan.needsOnlyItsText() && !plan.writesCopies() ? Locator.point(run) : null;
    }

    /** For an update or delete that is one statement on one node; null if it takes {@link #ofChangeInSteps steps}. */
    static @Nullable Route ofChangeAtOnce(StatementRun run, Locator locator, Modification plan) throws SQLException {
        if (!plan.needsOnlyItsText()) {
            return null;
        }
        Placement placement = plan.writesCopies() ? null : locator.direct();
        if (placement == null) {
            Node written = plan.targets().isEmpty()
                    ? run.defaultNode()
                    : plan.targets().get(0).table().nodes().get(0);
            return plan.inPlace() ? new Gathered(RouteKind.GATHER, plan.general(), written) : null;
        }
        // Without a lock on its entry, a row may move before we reach it. Missing one row shows; one of many does not.
        boolean safe = locator.lookups.made().isEmpty() || (plan.direct().provesLookUps() && !plan.returning());
        return safe ? new OnOneNode(RouteKind.DIRECT, placement) : null;
    }

    static Route ofChangeInSteps(Locator locator, Modification plan) throws SQLException {
        List<Placement> places = placesAsWritten(locator, plan);
        return places == null
                ? ofAnyChange(plan)
                : new Scattered(places.size() == 1 ? RouteKind.DIRECT : RouteKind.SCATTER, places);
    }

    static Route ofAnyChange(Modification plan) {
        return new Scratch(RouteKind.SCRATCH, plan.general());
    }

    /** Null if the text cannot run as it was written. */
    private static @Nullable List<Placement> placesAsWritten(Locator locator, Modification plan) throws SQLException {
        Slice scatter = plan.scatter();
        if (!plan.asWritten() || plan.writesCopies()) {
            return scatter == null
                    ? null
                    : Placement.ofCopies(plan.targets().get(0).table());
        }
        Placement only = locator.direct();
        if (only != null || scatter == null) {
            return only == null ? null : List.of(only);
        }
        List<Placement> places = locator.spread(scatter, locator.shards(scatter));
        // With no shard to run on, the statement must still give its errors and its columns.
        return places.isEmpty() ? List.of(locator.sample()) : places;
    }

    /** {@code rows} is null if the database has to work them out. */
    static Route ofInsert(Insertion plan, @Nullable List<NewRow> rows) {
        if (rows == null) {
            return new Scratch(RouteKind.SCRATCH, plan.evaluation());
        }
        return plan.conflicts() == Insertion.OnConflict.STAGED
                ? new Upserted(RouteKind.SCRATCH, rows)
                : new Inserted(plan.isPoint(rows.size()) ? RouteKind.DIRECT : RouteKind.SCATTER, rows);
    }

    /** Whether a batch's entries can all be routed before any runs, and then be sent in another order. */
    static boolean mayGroup(@Nullable Plan plan) {
        if (plan instanceof Insertion insertion) {
            return insertion.rows().size() == 1
                    && !insertion.returning()
                    && insertion.conflicts() != Insertion.OnConflict.STAGED;
        }
        if (plan instanceof Modification change) {
            return change.needsOnlyItsText()
                    && !change.returning()
                    && change.targets().stream()
                            .noneMatch(target -> target.table().isBroadcast())
                    && !change.direct().looksUp();
        }
        return plan == null;
    }
}
