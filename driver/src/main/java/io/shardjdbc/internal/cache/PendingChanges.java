package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.commit.CommitObserver;
import io.shardjdbc.spi.Counter;
import io.shardjdbc.spi.Ledger;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What one transaction has done to cached and counted tables. It reaches the ledger only if the transaction commits. */
final class PendingChanges implements CommitObserver {
    /** Far longer than a commit usually takes. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    /** Past this many, recounting is cheaper than keeping Redis busy with one long script. */
    private static final int MOST_DELTAS = 10_000;

    private final Versions versions;
    private final Map<String, TableChanges> parts = new HashMap<>();
    private final String writer = UUID.randomUUID().toString();

    PendingChanges(Versions versions) {
        this.versions = versions;
    }

    void touch(String table, Collection<String> topics) {
        part(table).touch(topics);
    }

    void count(String table, Counter counter, long delta) {
        TableChanges part = part(table);
        part.counted = true;
        Map<Counter, Long> deltas = part.deltas;
        if (deltas != null) {
            // A sum of zero stays: a reader that counts during the commit may see one node's half and not the other's.
            deltas.merge(counter, delta, Long::sum);
            if (deltas.size() > MOST_DELTAS) {
                part.loseTrack();
            }
        }
    }

    /** Every result and count of the table will be forgotten. */
    void loseTrack(String table) {
        part(table).loseTrack();
    }

    @Override
    public void partlyUndone() {
        parts.values().stream().filter(part -> part.counted).forEach(TableChanges::loseTrack);
    }

    @Override
    public boolean needsDecision() {
        return parts.values().stream().anyMatch(TableChanges::matters);
    }

    @Override
    public void beforeCommit() throws SQLException {
        for (Map.Entry<String, TableChanges> entry : parts.entrySet()) {
            TableChanges part = entry.getValue();
            if (part.matters()) {
                if (part.deltas != null) {
                    part.touch(part.deltas.keySet().stream().map(Topics::of).toList());
                }
                versions.mark(entry.getKey(), writer, part.topics, PATIENCE);
                part.marked = true;
            }
        }
    }

    @Override
    public void ended(Ending ending) {
        // While some node may yet commit, the marks must stand.
        if (ending != Ending.UNKNOWN) {
            parts.forEach((table, part) -> {
                if (part.marked) {
                    versions.finish(table, writer, ending == Ending.COMMITTED ? part.deltas : Map.of());
                }
            });
        }
    }

    private TableChanges part(String table) {
        return parts.computeIfAbsent(table, name -> new TableChanges());
    }

    /** The changes to one table. */
    private static final class TableChanges {
        final Set<String> topics = new HashSet<>();

        /** Null once they are not known. */
        @Nullable
        Map<Counter, Long> deltas = new HashMap<>();

        boolean counted;
        boolean marked;

        void touch(Collection<String> more) {
            if (!topics.contains(Ledger.EVERYTHING)) {
                topics.addAll(more);
            }
            if (topics.size() > 2 * Topics.MOST) {
                touchEverything();
            }
        }

        void loseTrack() {
            deltas = null;
            touchEverything();
        }

        boolean matters() {
            return !topics.isEmpty() || counted;
        }

        private void touchEverything() {
            topics.clear();
            topics.add(Ledger.EVERYTHING);
        }
    }
}
