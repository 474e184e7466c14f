package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.spi.Counter;
import io.shardjdbc.spi.Ledger.Standing;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers {@code COUNT(*)} from the ledger. A count enters it when first asked for. Thread-safe. */
final class Counts {
    private static final Logger LOG = LoggerFactory.getLogger(Counts.class);

    private static final Duration HEADING_LIFE = Duration.ofDays(1);

    private final Versions versions;
    private final Entries entries;
    private final ResultKeys keys;
    private final Set<String> recounting = ConcurrentHashMap.newKeySet();

    Counts(Versions versions, Entries entries, ResultKeys keys) {
        this.versions = versions;
        this.entries = entries;
        this.keys = keys;
    }

    Cursor count(CountedTable counted, String selectItem, Counter counter, Session session, UncachedRead execution)
            throws SQLException {
        String table = counted.table().name();
        if (!ResultKeys.mayShare(session)) {
            return execution.run(false);
        }
        Standing standing = versions.read(table, List.of(Topics.of(counter)), counter);
        String version = standing == null ? null : standing.version();
        if (standing == null || version == null) {
            return execution.run(true);
        }
        // The heading is the label and type that the database gave. Without one the database is asked, and so checks
        // the privileges of this account and role on this column. Writes leave it standing, but DDL and REVOKE do not.
        CountedColumn column = counted.columnOf(counter);
        String variant = "count of " + table
                + (column == null ? "" : " by " + column.column().name());
        String key = Objects.requireNonNull(keys.of(selectItem, List.of(), variant, session));
        String epoch = version.split("\\.", 2)[0];
        StoredRows heading = entries.find(versions.nameOf(table), key, epoch);
        Long known = standing.count();
        if (heading != null && known != null) {
            return answer(heading.columns(), known);
        }
        try (Cursor answer = execution.run(true)) {
            Columns columns = Columns.copyOf(answer.columns());
            answer.next();
            long count = answer.row().getLong(1);
            if (known == null && !versions.offerCount(table, counter, version, count)) {
                recountInBackground(versions.recount(counted), counter);
            }
            if (heading == null) {
                byte[] noRows = StoredRows.of(columns, List.of()).toBytes();
                entries.put(versions.nameOf(table), key, epoch, noRows, HEADING_LIFE);
            }
            return answer(columns, count);
        }
    }

    /** On a busy table every plain count would be overtaken by some commit. One runs at a time for each table. */
    private void recountInBackground(Recount recount, Counter counter) {
        if (recounting.add(recount.name())) {
            recount.layout().nodes().workers().execute(() -> {
                try {
                    recount.run(counter, false);
                } catch (SQLException | IOException e) {
                    LOG.debug("Could not count the rows of {}", recount.name(), e);
                } finally {
                    recounting.remove(recount.name());
                }
            });
        }
    }

    private static Cursor answer(Columns columns, long count) throws SQLException {
        return Cursor.of(columns, List.<@Nullable Object[]>of(new Object[] {count}));
    }
}
