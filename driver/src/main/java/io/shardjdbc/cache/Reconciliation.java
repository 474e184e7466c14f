package io.shardjdbc.cache;

import io.shardjdbc.catalog.Databases;
import io.shardjdbc.catalog.Layout;
import io.shardjdbc.catalog.Shard;
import io.shardjdbc.catalog.Table;
import io.shardjdbc.dialect.ColumnType;
import io.shardjdbc.dialect.staging.StagingDialect;
import io.shardjdbc.policy.Policy;
import io.shardjdbc.spi.Counter;
import io.shardjdbc.spi.Ledger;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One comparison of a table's counts with its rows, which catches writes that bypassed the driver. Counts are first
 * compared in bulk, with no regard to writers; only those that differ are counted again under a version.
 */
final class Reconciliation {
    private static final int ATTEMPTS = 3;
    private static final int VALUES_PER_QUERY = 2_000;
    private static final int MOST_NAMED = 20;

    private final CountedTable counted;
    private final Layout layout;
    private final Ledger ledger;
    private final String name;
    private final boolean dryRun;
    private final StagingDialect staging;
    private final List<String> report = new ArrayList<>();
    private long checked;
    private long drifted;
    private long busy;

    Reconciliation(CountedTable counted, Layout layout, Versions versions, boolean dryRun) {
        this.counted = counted;
        this.layout = layout;
        this.ledger = versions.ledger();
        this.name = versions.nameOf(counted.table().name());
        this.dryRun = dryRun;
        this.staging = StagingDialect.of(layout.dialect());
    }

    /** Returns lines for a report; the first ones name the counts that had drifted. */
    List<String> run() throws SQLException, IOException {
        String from = null;
        do {
            Ledger.CountPage page = ledger.counts(name, from);
            if (page.counts().containsKey(CountedTable.TOTAL)) {
                checked++;
                recount(null, CountedTable.TOTAL);
            }
            for (CountedColumn column : counted.columns()) {
                List<Counter> counters =
                        page.counts().keySet().stream().filter(column::owns).toList();
                for (int i = 0; i < counters.size(); i += VALUES_PER_QUERY) {
                    compare(
                            column,
                            counters.subList(i, Math.min(counters.size(), i + VALUES_PER_QUERY)),
                            page.counts());
                }
            }
            from = page.next();
        } while (from != null);
        report.add("%s: counters checked: %d, drifted: %d%s"
                .formatted(counted.table(), checked, drifted, busy == 0 ? "" : ", too busy to tell: " + busy));
        return report;
    }

    boolean foundDrift() {
        return drifted > 0;
    }

    private void compare(CountedColumn column, List<Counter> counters, Map<Counter, Long> stored)
            throws SQLException, IOException {
        Map<@Nullable Counter, Long> actual = rows(column, counters);
        for (Counter counter : counters) {
            checked++;
            // A count of no rows is absent here, and so is looked at and dropped.
            if (!actual.getOrDefault(counter, -1L).equals(stored.get(counter))) {
                recount(column, counter);
            }
        }
    }

    private void recount(@Nullable CountedColumn column, Counter counter) throws SQLException, IOException {
        String topic = Topics.of(counter);
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Ledger.Standing before = ledger.read(name, List.of(topic), counter);
            String version = before.version();
            Long stored = before.count();
            if (version == null) {
                continue;
            } else if (stored == null) {
                return;
            }
            long actual = rows(column, List.of(counter)).values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
            // Anyone can ask for the count of a value that no row has, so those are not kept for ever.
            Long kept = actual == 0 && column != null ? null : actual;
            boolean undisturbed = dryRun
                    ? version.equals(ledger.read(name, List.of(topic), null).version())
                    : ledger.setCount(name, topic, version, counter, kept);
            if (undisturbed) {
                if (actual != stored && ++drifted <= MOST_NAMED) {
                    String which =
                            column == null ? "" : " where " + column.column().name() + " = " + counter.value();
                    report.add("%s: drift in the count%s: Redis had %d, the table has %d"
                            .formatted(counted.table(), which, stored, actual));
                }
                return;
            }
        }
        busy++;
    }

    /** Counts the live rows that have each of these values, or with no column, all of them. */
    private Map<@Nullable Counter, Long> rows(@Nullable CountedColumn column, List<Counter> counters)
            throws SQLException {
        Map<@Nullable Counter, Long> counts = new HashMap<>();
        for (Shard shard : Databases.committed(layout).withRows(counted.table().layout())) {
            shard.node().withHelper(connection -> {
                try (PreparedStatement query = connection.prepareStatement(query(shard, column, counters.size()))) {
                    for (int i = 0; column != null && i < counters.size(); i++) {
                        staging.bind(
                                query,
                                i + 1,
                                column.column().type(),
                                counters.get(i).value());
                    }
                    try (ResultSet groups = query.executeQuery()) {
                        while (groups.next()) {
                            Counter counter = column == null ? null : column.stored(groups.getString(2));
                            counts.merge(counter, groups.getLong(1), Long::sum);
                        }
                    }
                }
                return counts;
            });
        }
        return counts;
    }

    private String query(Shard shard, @Nullable CountedColumn column, int values) {
        Table table = counted.table();
        String live = table.config().softDelete() == null ? "1 = 1" : new Policy(table, layout.syntax()).live("");
        String from = " FROM " + shard.quotedName() + " WHERE " + live;
        if (column == null) {
            return "SELECT COUNT(*)" + from;
        }
        String quoted = layout.syntax().quote(column.column().name());
        ColumnType type = column.column().type();
        return "SELECT COUNT(*), %s%s AND %s IN (%s) GROUP BY %3$s"
                .formatted(
                        staging.fetch(quoted, type), from, quoted, String.join(", ", Collections.nCopies(values, "?")));
    }
}
