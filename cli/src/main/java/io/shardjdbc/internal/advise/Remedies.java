package io.shardjdbc.internal.advise;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Source;
import java.util.List;
import java.util.function.Predicate;

/** What would make a statement cheaper, told from its plan and the steps of its route. */
record Remedies(Plan plan, List<String> steps) {

    /** The sharded tables that no condition confines to some of their shards. */
    List<Table> unrouted() {
        return plan.direct().tables().stream()
                .filter(source -> source.isSharded()
                        && !(plan instanceof Insertion insertion
                                && insertion.target().equals(source)))
                .filter(source -> !namesKeys(plan.direct().filters().get(source.index())))
                .map(Source::table)
                .distinct()
                .toList();
    }

    private static boolean namesKeys(Filter filter) {
        return filter instanceof Filter.All all
                ? all.parts().stream().anyMatch(Remedies::namesKeys)
                : filter.listed() != null || filter instanceof Filter.Indexed || filter instanceof Filter.InArray;
    }

    /** Empty if it can be no cheaper. */
    String of(Advice.Grade grade) {
        return switch (grade) {
            case LOOK_UP ->
                "An index table gives the shard first. Add a condition on " + keys(tables(Source::isSharded), " and ")
                        + " to save that round trip.";
            case MERGE -> ofMerge();
            case GATHER -> ofGather();
            default ->
                steps.contains("index")
                        ? "It writes an index table too. Add " + keys(tables(Source::isSharded), " and ")
                                + " to the table's unique keys to save that."
                        : "";
        };
    }

    private String ofMerge() {
        if (plan.targets().stream().anyMatch(Source::hasCopies)) {
            return "It writes every node's copy. If that is frequent, shard the table or leave it whole.";
        }
        return unrouted().isEmpty()
                ? "Its keys lie in several shards. Where it can, send one statement for each key."
                : "It asks every shard. Add a condition on " + keys(unrouted(), " or ") + ".";
    }

    private String ofGather() {
        List<Table> sharded = tables(Source::isSharded);
        List<Table> whole = tables(Source::hasOnePlace);
        if (plan instanceof Insertion upsert && upsert.conflicts() == Insertion.OnConflict.STAGED) {
            Table table = upsert.target().table();
            return table.uniqueKeys().stream().anyMatch(table::needsIndexTable)
                    ? "The row that it conflicts with may be in any shard. Add the shard key to the table's unique keys, or run an UPDATE and then an INSERT."
                    : "The driver must know which rows it writes, as for a foreign key across shards, so they are worked out on a scratch copy. If that is frequent, send a plain INSERT and handle the duplicate.";
        } else if (steps.contains("write")) {
            return "Its rows are worked out on a scratch copy. Name one value of the shard key, leave that key as it is, and pass values that the application has computed.";
        } else if (plan.direct().wildest() == FunctionKind.UNPROVEN) {
            return "It calls a function that may read the default node's tables, so its rows go there. Compute that in the application, or in a query of its own.";
        } else if (!whole.isEmpty() && plan.targets().isEmpty()) {
            return "It joins tables on different nodes. Broadcast " + Each.join(whole, ", ", Table::name)
                    + ", or shard by the columns that are joined.";
        } else if (sharded.size() > 1 && steps.contains("stitch")) {
            return "It fetches the rows that it joins from their own shards, in a further round trip. To save that, broadcast the smaller table, or give it the other's key as a column.";
        } else if (sharded.size() > 1) {
            return "It joins rows of different shards. Join on the keys " + keys(sharded, ", ")
                    + ", or add a condition on each. Else broadcast the smaller table, or give it the other's key as a column.";
        }
        return sharded.isEmpty()
                ? "Its tables are on different nodes. Put them on one."
                : "It needs rows of several shards in one place. Add a condition on " + keys(sharded, "")
                        + " to each mention of the table, or group and partition by that key.";
    }

    private List<Table> tables(Predicate<Source> wanted) {
        return plan.direct().tables().stream()
                .filter(wanted)
                .map(Source::table)
                .distinct()
                .toList();
    }

    private static String keys(List<Table> tables, String separator) {
        return Each.join(
                tables, separator, table -> table.name() + "." + table.key().name());
    }
}
