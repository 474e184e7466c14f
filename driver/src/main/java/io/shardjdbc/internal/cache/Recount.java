package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.policy.Policy;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.spi.Counter;
import io.shardjdbc.spi.Ledger;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Counts rows exactly while writers go on. It needs only a moment with no commit, in which it takes a snapshot on every
 * node; the ledger then adds up the deltas that follow, however long the counting takes.
 */
record Recount(CountedTable counted, Layout layout, Transactions transactions, Ledger ledger) {
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final Duration PAUSE = Duration.ofMillis(2);

    /** What the ledger had, if anything, and what the table had at the same moment. */
    record CountPair(@Nullable Long stored, long rows) {}

    /** Corrects the count unless it is a dry run. Null if no quiet moment came. */
    @Nullable
    CountPair run(Counter counter, boolean dryRun) throws SQLException, IOException {
        Deadline deadline = layout.nodes().ticker().after(PATIENCE);
        try (Session session = new Session(transactions)) {
            session.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            session.setAutoCommit(false);
            do {
                CountPair finding = attempt(session, counter, dryRun);
                if (finding != null) {
                    return finding;
                }
                session.rollback();
            } while (deadline.pause(PAUSE));
            return null;
        }
    }

    /** The live rows that have each of one column's values, as they happen to be. */
    Map<@Nullable Counter, Long> roughly(List<Counter> counters) throws SQLException {
        Databases databases = Databases.committed(layout);
        return rows(databases.withRows(counted.table().layout()), databases.access(), counters);
    }

    String name() {
        return layout.key(counted.table().name());
    }

    private @Nullable CountPair attempt(Session session, Counter counter, boolean dryRun)
            throws SQLException, IOException {
        String topic = Topics.of(counter);
        Ledger.Standing before = ledger.read(name(), List.of(topic), counter);
        String version = before.version();
        if (version == null) {
            return null;
        }
        List<Shard> shards =
                Databases.committed(layout).withRows(counted.table().layout());
        takeSnapshots(session, shards);
        String ticket = dryRun ? null : ledger.beginCount(name(), topic, version, counter);
        if (dryRun ? !version.equals(ledger.read(name(), List.of(topic), null).version()) : ticket == null) {
            return null;
        }
        long rows = rows(shards, session, List.of(counter)).values().stream()
                .mapToLong(Long::longValue)
                .sum();
        if (ticket != null) {
            // If it fails, the count was forgotten meanwhile, which corrects it too.
            ledger.endCount(name(), ticket, rows);
        }
        return new CountPair(before.count(), rows);
    }

    private void takeSnapshots(Session session, List<Shard> shards) throws SQLException {
        Set<Node> taken = new HashSet<>();
        for (Shard shard : shards) {
            if (taken.add(shard.node()) || layout.dialect().has(Feature.SNAPSHOT_PER_TABLE)) {
                session.on(
                        shard.node(), node -> Queries.column(node, "SELECT 1 FROM " + shard.quotedName() + " LIMIT 1"));
            }
        }
    }

    private Map<@Nullable Counter, Long> rows(List<Shard> shards, NodeAccess access, List<Counter> counters)
            throws SQLException {
        CountedColumn column = counted.columnOf(counters.get(0));
        StagingDialect staging = staging();
        Map<@Nullable Counter, Long> counts = new HashMap<>();
        for (Shard shard : shards) {
            access.on(shard.node(), connection -> {
                try (PreparedStatement query = connection.prepareStatement(query(shard, column, counters.size()))) {
                    for (int i = 0; column != null && i < counters.size(); i++) {
                        staging.bind(
                                query, i + 1, column.type(), counters.get(i).value());
                    }
                    try (ResultSet groups = query.executeQuery()) {
                        while (groups.next()) {
                            Counter counter = column == null
                                    ? null
                                    : column.stored(Objects.requireNonNull(staging.read(groups, 2, column.type())));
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
        ColumnType type = column.type();
        return "SELECT COUNT(*), %s%s AND %s IN (%s) GROUP BY %3$s"
                .formatted(
                        staging().fetch(quoted, type),
                        from,
                        quoted,
                        String.join(", ", Collections.nCopies(values, staging().placeholder(type))));
    }

    private StagingDialect staging() {
        return StagingDialect.of(layout.dialect());
    }
}
