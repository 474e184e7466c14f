package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.rules.ShardSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The date shards that one execution wanted and did not find. One may be made, and a row committed into it, between the
 * listing and the queries, which would then see that commit's other half. So the shards are listed again afterwards, and
 * the statement is repeated if there are more.
 */
public final class MissingShards {
    private record Listing(Table table, ShardSet wanted, ShardSet found) {}

    private final List<Listing> listings = new ArrayList<>(1);

    /** Those that a later listing has already shown, or that the statement made when it had read all it would. */
    private final Set<Shard> harmless = new HashSet<>();

    private static MissingShards of(StatementRun run) {
        if (run.missingShards == null) {
            run.missingShards = new MissingShards();
        }
        return run.missingShards;
    }

    /** The wanted shards that exist, in ascending order. */
    public static int[] existing(StatementRun run, Table table, ShardSet wanted) throws SQLException {
        int[] existing = run.cluster.catalog().existing(table, wanted, run.session);
        if (table.layout().isOpenEnded() && run.cluster.config().atomicSnapshot()) {
            Listing listing = new Listing(table, wanted, ShardSet.of(IntStream.of(existing)));
            // A statement that finds no shard of its only table has its answer already.
            boolean matters =
                    existing.length > 0 || run.plan().direct().tables().size() > 1;
            if (matters && !wanted.equals(listing.found) && !of(run).listings.contains(listing)) {
                of(run).listings.add(listing);
            }
        }
        return existing;
    }

    /** Whether the execution has relied on the absence of a shard so far. */
    public static boolean any(StatementRun run) {
        return run.missingShards != null && !run.missingShards.listings.isEmpty();
    }

    /** Call before writing a row to a shard, and after the statement's reads. */
    public static void create(StatementRun run, Table table, int shard) throws SQLException {
        Catalog catalog = run.cluster.catalog();
        if (any(run)
                && table.layout().isOpenEnded()
                && catalog.existing(table, ShardSet.of(shard), run.session).length == 0) {
            of(run).harmless.add(table.shard(shard));
        }
        catalog.create(table, shard, run.session);
    }

    /** Runs work, which must list its shards each time, until none has appeared meanwhile. */
    public static Outcome follow(StatementRun run, SqlSupplier<Outcome> work) throws SQLException {
        if (!searchesDates(run.plan())) {
            return work.get();
        }
        boolean writes = run.access() == Access.WRITE;
        MissingShards missing = of(run);
        while (true) {
            missing.listings.clear();
            Outcome outcome = CheckedAttempt.run(
                    run.session, writes, writes ? () -> work.get().stored() : work, () -> missing.areStillMissing(run));
            if (outcome != null) {
                return outcome;
            }
        }
    }

    private static boolean searchesDates(Plan plan) {
        for (Source source : plan.direct().tables()) {
            if (source.table().layout().isOpenEnded()
                    && !(plan instanceof Insertion insertion && source.equals(insertion.target()))) {
                return true;
            }
        }
        return false;
    }

    private boolean areStillMissing(StatementRun run) throws SQLException {
        boolean appeared = false;
        for (Listing listing : listings) {
            for (int shard : run.cluster.catalog().existing(listing.table, listing.wanted, run.session)) {
                appeared |= !listing.found.contains(shard) && harmless.add(listing.table.shard(shard));
            }
        }
        return !appeared;
    }
}
