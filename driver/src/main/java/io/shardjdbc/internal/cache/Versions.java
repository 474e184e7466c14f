package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.cache.offload.StoreFailure;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.spi.Counter;
import io.shardjdbc.spi.Ledger;
import io.shardjdbc.spi.Ledger.Standing;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rule that keeps results and counts fresh, on top of the {@link Ledger}.
 *
 * <p>A reader takes a version <em>before</em> it queries, and what it stores is good only under that version. A writer
 * marks its topics before any node commits, and finishes after all have. So whatever was read before or during a commit
 * carries a version that is gone for good once the commit is over, however late it is stored.
 *
 * <p>A writer that dies, or cannot tell how its commit ended, leaves its mark, and readers go to the database. Time
 * never proves a mark dead; it only prompts a reader to ask the nodes whether every commit that was under way has
 * ended, and whether anyone still holds the locks of a change. The same question
 * covers writers whose marks were lost with Redis's memory.
 */
final class Versions {
    private static final Logger LOG = LoggerFactory.getLogger(Versions.class);

    /** How long a reader waits for overdue marks to be cleared. */
    private static final Duration SETTLING = Duration.ofSeconds(1);

    private final Ledger ledger;
    private final Catalog catalog;
    private final Nodes nodes;
    private final Transactions transactions;
    private final Outage outage;
    private final Map<String, Settling> attempts = new ConcurrentHashMap<>();

    Versions(Ledger ledger, Catalog catalog, Transactions transactions) {
        this.ledger = ledger;
        this.catalog = catalog;
        this.nodes = catalog.layout().nodes();
        this.outage = new Outage("Redis", nodes.ticker());
        this.transactions = transactions;
    }

    /** The name under which the ledger knows a table. */
    String nameOf(String table) {
        return catalog.layout().key(table);
    }

    /** Null if Redis is down. */
    @Nullable
    Standing read(String table, List<String> topics, @Nullable Counter counter) {
        Outage.StoreCall<Standing> read = () -> ledger.read(nameOf(table), topics, counter);
        Standing standing = outage.attempt(read);
        boolean stuck = standing != null
                && standing.version() == null
                && !standing.overdue().isEmpty();
        return stuck && settlesSoon(table) ? outage.attempt(read) : standing;
    }

    /** False if Redis answers that a commit has come between. */
    boolean offerCount(String table, Counter counter, String version, long count) {
        Boolean taken =
                outage.attempt(() -> ledger.setCount(nameOf(table), Topics.of(counter), version, counter, count));
        return taken == null || taken;
    }

    Recount recount(CountedTable counted) {
        return new Recount(counted, catalog.layout(), transactions, ledger);
    }

    void mark(String table, String writer, Set<String> topics, Duration patience) throws SQLException {
        try {
            ledger.mark(nameOf(table), writer, topics, patience);
        } catch (IOException e) {
            throw StoreFailure.of(
                    "Cannot change " + table + ", whose cached results or counts would go stale, while Redis fails", e);
        }
    }

    /** Cannot fail: a mark that stays only sends readers to the database. */
    void finish(String table, String writer, @Nullable Map<Counter, Long> deltas) {
        try {
            ledger.finish(nameOf(table), writer, deltas);
        } catch (IOException e) {
            LOG.warn("Reads of {} go to the database until Redis answers again: {}", table, e.getMessage());
        }
    }

    /** Ends every cached result of the table, and keeps its counts. */
    void renew(String table) throws SQLException {
        String writer = UUID.randomUUID().toString();
        mark(table, writer, Set.of(Ledger.EVERYTHING), SETTLING);
        finish(table, writer, Map.of());
    }

    /** Runs work that changes tables outside any transaction, as DDL does on MySQL. */
    <T extends @Nullable Object> T changing(List<String> tables, SqlSupplier<T> work) throws SQLException {
        String writer = UUID.randomUUID().toString();
        return catalog.showingLife(writer, () -> {
            List<String> marked = new ArrayList<>();
            try {
                for (String table : tables) {
                    mark(table, writer, Set.of(Ledger.EVERYTHING), SETTLING);
                    marked.add(table);
                }
                return work.get();
            } finally {
                marked.forEach(table -> finish(table, writer, null));
            }
        });
    }

    /** Clears a table's overdue marks. False if their commits may still be under way. */
    boolean settle(String table, Duration patience) throws SQLException, IOException {
        List<String> overdue = ledger.read(nameOf(table), List.of(), null).overdue();
        if (!overdue.isEmpty()) {
            if (catalog.isChanging(table, overdue) || !transactions.awaitCommits(patience)) {
                return false;
            }
            ledger.clear(nameOf(table), overdue);
        }
        return true;
    }

    /** On another thread, so that a node that is down or stuck delays few reads, and none for long. */
    private boolean settlesSoon(String table) {
        Settling attempt = attempts.compute(
                table,
                (name, last) -> last != null && last.isCurrent()
                        ? last
                        : new Settling(
                                CompletableFuture.supplyAsync(() -> trySettling(name), nodes.workers()),
                                nodes.ticker().after(SETTLING)));
        return attempt.await();
    }

    private boolean trySettling(String table) {
        try {
            return settle(table, SETTLING.dividedBy(4));
        } catch (SQLException | IOException e) {
            LOG.debug("Could not clear the marks on {}", table, e);
            return false;
        }
    }

    /** One try at clearing a table's marks, which all its readers share. */
    private record Settling(CompletableFuture<Boolean> settled, Deadline deadline) {
        /** Whether it is under way, or failed too lately for another. */
        boolean isCurrent() {
            return !settled.isDone() || (!await() && !deadline.plus(SETTLING).hasPassed());
        }

        boolean await() {
            try {
                return deadline.await(settled) && settled.join();
            } catch (ExecutionException e) {
                return false;
            }
        }
    }
}
