package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One pass that deletes the values no row refers to.
 *
 * <ol>
 *   <li>A first scan of the tables, and a listing of Redis, give the suspects.
 *   <li>We wait for every transaction that may have stored one. After that, no suspect can gain a reference.
 *   <li>A second scan acquits those that have one.
 *   <li>We wait for every snapshot, replica and open result that may still show an older row, and delete the rest.
 * </ol>
 */
final class GarbageCollection {
    /** Bounds memory; more garbage than this takes more rounds. */
    private static final long MOST_SUSPECTS =
            Math.min(2_000_000, Runtime.getRuntime().maxMemory() / 1_000);

    private static final int DELETIONS_PER_CALL = 1_000;

    private final Offload offload;
    private final DurableValues durable;
    private final boolean dryRun;
    private final Map<String, Long> collected = new LinkedHashMap<>();

    GarbageCollection(Offload offload, boolean dryRun) {
        this.offload = offload;
        this.durable = offload.durable();
        this.dryRun = dryRun;
        for (TableLayout table : offload.catalog.layout().tables()) {
            if (!table.config().offload().isEmpty()) {
                collected.put(table.name(), 0L);
            }
        }
    }

    List<String> run() throws SQLException, IOException {
        String obstacle;
        long before;
        do {
            before = total();
            obstacle = round();
        } while (obstacle == null && !dryRun && total() - before > MOST_SUSPECTS / 2);
        List<String> report = new ArrayList<>();
        collected.forEach((table, count) ->
                report.add(table + ": unused offloaded values " + (dryRun ? "found" : "collected") + ": " + count));
        if (obstacle != null) {
            report.add("Unused offloaded values are kept for now, because of " + obstacle);
        }
        return report;
    }

    /** Returns what kept it from deleting, if anything did. */
    private @Nullable String round() throws SQLException, IOException {
        Map<String, Set<String>> suspects = suspects();
        if (suspects.values().stream().allMatch(Set::isEmpty)) {
            return null;
        }
        ReferenceHolders holders =
                new ReferenceHolders(offload, offload.catalog.layout().nodes());
        String obstacle = dryRun ? null : holders.awaitWriters();
        if (obstacle != null) {
            return obstacle;
        }
        for (Map.Entry<String, Set<String>> table : suspects.entrySet()) {
            if (!table.getValue().isEmpty()) {
                scan(table.getKey(), table.getValue()::remove);
            }
        }
        obstacle = dryRun ? null : holders.awaitReaders();
        if (obstacle == null) {
            for (Map.Entry<String, Set<String>> table : suspects.entrySet()) {
                delete(table.getKey(), List.copyOf(table.getValue()));
            }
        }
        return obstacle;
    }

    private Map<String, Set<String>> suspects() throws SQLException, IOException {
        Map<String, Set<String>> suspects = new LinkedHashMap<>();
        long room = MOST_SUSPECTS;
        for (String table : collected.keySet()) {
            IdFilter referenced = new IdFilter();
            scan(table, referenced::add);
            Set<String> ids = new HashSet<>();
            long most = room;
            durable.store.forEachId(durable.key(table, "").table(), id -> {
                if (ids.size() < most && !referenced.mayContain(id)) {
                    ids.add(id);
                }
            });
            suspects.put(table, ids);
            room -= ids.size();
        }
        return suspects;
    }

    private void scan(String name, Consumer<String> referenced) throws SQLException {
        Table table = settled(name);
        if (table == null) {
            return;
        }
        String layout = LayoutRecord.lastSwitch(offload.catalog.lastRecords(), table.name());
        List<Column> columns = Offload.columns(table);
        String heads = Each.join(
                columns,
                ", ",
                column -> offload.dialect.head(offload.quote(column), column.type(), ValueReferences.LONGEST + 1));
        for (Shard shard : offload.databases().all(table.layout())) {
            offload.scan(shard, heads, row -> {
                for (int i = 0; i < columns.size(); i++) {
                    ColumnType type = columns.get(i).type();
                    String id = durable.references.idIn(Contents.read(row, i + 1, type), type);
                    if (id != null) {
                        referenced.accept(id);
                    }
                }
            });
        }
        settled(name);
        if (!layout.equals(LayoutRecord.lastSwitch(offload.catalog.lastRecords(), table.name()))
                || LayoutRecord.differing(table.layout(), offload.catalog.lastRecords()) != null) {
            throw Errors.refused(
                    "Table " + name + " was resharded during the scan, so nothing is collected this time.");
        }
    }

    /** Fails if references may be where we do not look: in another layout, or a table or column that only others see. */
    private @Nullable Table settled(String name) throws SQLException {
        offload.catalog.invalidate();
        Table table = offload.table(name);
        if (table != null) {
            table.requireWritable();
            Offload.requireListed(offload.catalog, table);
        } else if (!Direction.noted(offload.catalog, name).isEmpty()) {
            throw Errors.configuration(
                    "Table " + name + " has offloaded values, but is hidden from this account or was"
                            + " dropped past the driver, so nothing is collected. Use an account that can read it, or create it again.");
        }
        return table;
    }

    private void delete(String table, List<String> ids) throws IOException {
        for (int from = 0; !dryRun && from < ids.size(); from += DELETIONS_PER_CALL) {
            durable.store.delete(ids.subList(from, Math.min(ids.size(), from + DELETIONS_PER_CALL)).stream()
                    .map(id -> durable.key(table, id))
                    .toList());
        }
        collected.merge(table, (long) ids.size(), Long::sum);
    }

    private long total() {
        return collected.values().stream().mapToLong(Long::longValue).sum();
    }
}
