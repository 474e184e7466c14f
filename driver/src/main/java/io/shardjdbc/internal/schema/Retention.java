package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Adoption;
import io.shardjdbc.internal.catalog.CacheRecord;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.DateShards;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Locks;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.ReshardNote;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks after the shards of open-ended rules: makes the next one ahead of time, and drops those that have expired. Any
 * number of processes may do so at once; each works under the table's change lock.
 */
public final class Retention {
    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);
    private static final Duration FIRST_PASS = Duration.ofSeconds(15);
    private static final Duration BETWEEN_PASSES = Duration.ofMinutes(10);

    /** Wraps work that removes rows, so that results cached from them do not outlive them. */
    public interface Removals {
        <T extends @Nullable Object> T around(List<String> tables, SqlSupplier<T> work) throws SQLException;
    }

    private final Catalog catalog;
    private final Layout layout;
    private final Removals removals;
    private volatile Deadline nextPass;

    public Retention(Catalog catalog, Removals removals) {
        this.catalog = catalog;
        this.layout = catalog.layout();
        this.removals = removals;
        this.nextPass = layout.nodes().ticker().after(Duration.ZERO);
    }

    /** Runs passes in the background until the nodes are closed. */
    public void start() {
        layout.nodes().every(FIRST_PASS, this::passIfDue).start();
    }

    /** A reshard may bring the first such table at any time. */
    private void passIfDue() {
        if (!nextPass.hasPassed() || layout.tables().stream().noneMatch(TableLayout::isOpenEnded)) {
            return;
        }
        nextPass = layout.nodes().ticker().after(BETWEEN_PASSES);
        try {
            pass(false).forEach(LOG::info);
        } catch (SQLException e) {
            if (!layout.ddl().isDenied(e)) {
                LOG.warn("Could not look after the date tables; trying again later: {}", e.getMessage());
            }
        }
    }

    /** Returns a line for each shard that was dropped or had to stay; on a dry run, that would be. */
    public List<String> pass(boolean dryRun) throws SQLException {
        Instant now = Instant.now();
        List<String> report = new ArrayList<>();
        Records records = Databases.committed(layout).records();
        List<TableLayout> tables = new ArrayList<>(layout.tables());
        // Children go first, since their rows keep their parents' shards alive.
        tables.sort(Comparator.comparingInt(table ->
                TruncateTables.withReferrers(List.of(table), records, layout).size()));
        for (TableLayout table : tables) {
            if (table.isOpenEnded() && !records.isMidChange(table.name())) {
                LayoutRecord.require(table, records);
                CacheRecord.requireKept(table, records);
                if (!dryRun && !records.hasTable(table.name())) {
                    Adoption.adoptIfThere(catalog, table);
                }
                report.addAll(
                        dryRun
                                ? expire(table, now, Databases.committed(layout), null)
                                : catalog.changing(
                                        table, false, (databases, locks) -> expire(table, now, databases, locks)));
            }
        }
        return report;
    }

    /** @param locks null on a dry run */
    private List<String> expire(TableLayout placed, Instant now, Databases databases, @Nullable Locks locks)
            throws SQLException {
        Records records = databases.records();
        if (ReshardNote.moves(records, placed.name()) || LayoutRecord.differing(placed, records) != null) {
            return List.of();
        }
        List<Shard> found = databases.found(placed);
        Shard source = databases.modelOrFirst(placed, found);
        Table table = new TableAssembler(databases).read(placed, source, records);
        if (table == null) {
            return List.of();
        }
        List<Shard> expired = found.stream()
                .filter(shard -> DateShards.isExpired(table, shard.index(), now))
                .toList();
        if (locks == null) {
            return expired.stream().map(shard -> "would drop " + shard.place()).toList();
        }
        DateShards.createAhead(table, now, databases);
        return expired.isEmpty()
                ? List.of()
                : removals.around(List.of(table.name()), () -> drop(table, expired, databases, locks));
    }

    private List<String> drop(Table table, List<Shard> expired, Databases databases, Locks locks) throws SQLException {
        List<String> report = new ArrayList<>();
        List<Shard> going = new ArrayList<>();
        if (!table.referencedBy().isEmpty()) {
            locks.fence(List.of(table.name()), true);
        }
        for (Shard shard : expired) {
            databases.awaitWriters(List.of(shard));
            ForeignKey holder = holder(table, shard, databases);
            if (holder == null) {
                new IndexTables(databases).purge(table, shard);
                going.add(shard);
            } else {
                report.add(
                        "kept " + shard.place() + ": rows of " + holder.child() + " refer to it by " + holder.name());
            }
        }
        if (!going.isEmpty()) {
            locks.fence(List.of(table.name()), true);
            for (Shard shard : going) {
                databases.drop(shard);
                report.add("dropped " + shard.place());
            }
            catalog.announce();
        }
        return report;
    }

    /** A foreign key by which some row still refers to a row of the shard. */
    private @Nullable ForeignKey holder(Table table, Shard shard, Databases databases) throws SQLException {
        for (ForeignKey key : table.referencedBy()) {
            Table child = new TableAssembler(databases).require(layout.of(key.child()));
            Shard list = layout.draft(table.layout(), layout.defaultNode());
            List<Shard> others = new ArrayList<>(databases.withRows(child.layout()));
            others.remove(shard);
            ChildValues values = new ChildValues(databases, key, child, table, list);
            if (values.match(others, List.of(shard)).matched() > 0) {
                return key;
            }
        }
        return null;
    }
}
