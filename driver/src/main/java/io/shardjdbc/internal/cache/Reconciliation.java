package io.shardjdbc.internal.cache;

import io.shardjdbc.spi.Counter;
import io.shardjdbc.spi.Ledger;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One comparison of a table's counts with its rows, which catches writes that bypassed the driver. Counts are first
 * compared in bulk, with no regard to writers; only those that differ are counted exactly.
 */
final class Reconciliation {
    private static final int VALUES_PER_QUERY = 2_000;
    private static final int MOST_NAMED = 20;

    private final Recount recount;
    private final CountedTable counted;
    private final boolean dryRun;
    private final List<String> report = new ArrayList<>();
    private long checked;
    private long drifted;
    private long busy;

    Reconciliation(Recount recount, boolean dryRun) {
        this.recount = recount;
        this.counted = recount.counted();
        this.dryRun = dryRun;
    }

    /** Returns lines for a report; the first ones name the counts that had drifted. */
    List<String> run() throws SQLException, IOException {
        String from = null;
        do {
            Ledger.CountPage page = recount.ledger().counts(recount.name(), from);
            checked += page.counts().size();
            if (page.counts().containsKey(CountedTable.TOTAL)) {
                correct(CountedTable.TOTAL, "");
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
        Map<@Nullable Counter, Long> actual = recount.roughly(counters);
        List<Counter> empty = new ArrayList<>();
        for (Counter counter : counters) {
            Long rows = actual.getOrDefault(counter, 0L);
            if (!rows.equals(stored.get(counter))) {
                correct(counter, " where " + column.column().name() + " = " + counter.value());
            } else if (rows == 0) {
                empty.add(counter);
            }
        }
        // Anyone can ask for the count of a value that no row has, so those are not kept for ever.
        recount.ledger().forget(recount.name(), dryRun ? List.of() : empty);
    }

    private void correct(Counter counter, String which) throws SQLException, IOException {
        Recount.CountPair found = recount.run(counter, dryRun);
        if (found == null) {
            busy++;
        } else if (found.stored() != null && found.stored() != found.rows() && ++drifted <= MOST_NAMED) {
            report.add("%s: drift in the count%s: Redis had %d, the table has %d"
                    .formatted(counted.table(), which, found.stored(), found.rows()));
        }
    }
}
