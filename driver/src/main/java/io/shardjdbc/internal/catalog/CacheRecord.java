package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a table's record that says what Redis keeps of it. Writers must keep all that is recorded, and readers use
 * only what is recorded as ready. It becomes so when no connection is left whose process could write past it.
 */
public record CacheRecord(Catalog catalog, TableLayout table) {
    private static final String STATE = "cache-state";
    private static final String READY = "ready";
    private static final String OFF = "off";

    /** What readers may rely on. */
    static CacheOptions ready(TableLayout table, Records records) {
        Fields fields = fields(table, records);
        return fields.get(STATE).equals(READY) ? CacheOptions.of(fields) : CacheOptions.NONE;
    }

    /** Why this configuration may not change the table's rows; null if it may. */
    static @Nullable String obstacle(TableLayout table, Records records) {
        CacheOptions recorded = CacheOptions.of(fields(table, records));
        return CacheOptions.of(table.config()).cover(recorded)
                ? null
                : ("The table %s is recorded with %s, which this configuration lacks, so a write would leave stale answers"
                                + " in Redis. Add that, or run shard cache --off --table %1$s with a configuration that has it.")
                        .formatted(table.config().name(), recorded.describe());
    }

    public static void requireKept(TableLayout table, Records records) throws SQLException {
        String obstacle = obstacle(table, records);
        if (obstacle != null) {
            throw Errors.configuration(obstacle);
        }
    }

    /** A table's record as it is with nothing in Redis. */
    public static Fields without(Fields fields) {
        return CacheOptions.NONE.addTo(fields).withAll(STATE, List.of());
    }

    /** Whether this configuration has more than is ready, and may record it. */
    public boolean isWanted(Records records) {
        return records.hasTable(table.name())
                && !fields(table, records).get(STATE).equals(OFF)
                && !ready(table, records).cover(configured())
                && obstacle(table, records) == null
                && Migration.obstacle(records) == null
                && records.get(RecordKind.FENCE, table.name()) == null
                && LayoutRecord.differing(table, records) == null;
    }

    /** For a table that is being created, so that nobody has written to it. */
    public void writeFirst(Databases databases) throws SQLException {
        if (!configured().equals(CacheOptions.NONE) && rollCall().hasConsent()) {
            put(databases, configured(), READY);
        }
    }

    /**
     * Records the configured options, unless some process that lacks them could write the table.
     *
     * @param reset waits for commits that are under way, and empties what Redis has of the table
     */
    public void turnOn(SqlAction reset) throws SQLException {
        // The first call changes no record, so that nobody is refused while a deployment is still rolling.
        if (!rollCall().hasConsent()) {
            return;
        }
        catalog.changing(table, false, (databases, locks) -> {
            Records before = databases.records();
            if (!isWanted(before)) {
                return false;
            }
            put(databases, configured(), "pending");
            boolean consent = rollCall().raiseEpochs(false).hasConsent();
            if (consent) {
                new ForeignKeys(databases).settle(locks);
                reset.run();
                put(databases, configured(), READY);
            } else {
                databases.store().put(RecordKind.TABLE, table.name(), fields(table, before));
            }
            catalog.announce();
            return consent;
        });
    }

    /** Call while Redis holds the table as changing, so that a process that does not learn of this finds nothing there. */
    public void turnOff() throws SQLException {
        catalog.changing(table, false, (databases, locks) -> {
            requireKept(table, databases.records());
            locks.fence(List.of(table.name()), true);
            put(databases, CacheOptions.NONE, OFF);
            return true;
        });
        catalog.announce();
    }

    /** Undoes {@link #turnOff}, so that the options may be recorded again. */
    public void allow() throws SQLException {
        catalog.changing(table, false, (databases, locks) -> {
            if (fields(table, databases.records()).get(STATE).equals(OFF)) {
                put(databases, CacheOptions.NONE, "");
            }
            return true;
        });
    }

    private RollCall rollCall() throws SQLException {
        return new RollCall(catalog, ChangeNotice.about(table.name(), configured()));
    }

    private void put(Databases databases, CacheOptions options, String state) throws SQLException {
        Fields fields = options.addTo(fields(table, databases.records())).with(STATE, state);
        databases.store().put(RecordKind.TABLE, table.name(), fields);
    }

    private CacheOptions configured() {
        return CacheOptions.of(table.config());
    }

    private static Fields fields(TableLayout table, Records records) {
        return records.content(RecordKind.TABLE, table.name());
    }
}
