package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.rules.RuleKeys;
import io.shardjdbc.spi.Counter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a table that have versions of their own. A read and a write share a topic whenever they may share a row.
 * All processes must agree on these names, whatever their release.
 */
final class Topics {
    /** More than this many are replaced by a topic that covers them. */
    static final int MOST = 64;

    /** Keys share topics, so that a table's ledger stays small. */
    private static final int BUCKETS = 4093;

    private static final String ANY_WRITE = "any";
    private static final String WRITE_WITHOUT_KEYS = "keyless";

    private Topics() {}

    static List<String> read(TableKeys rows) {
        List<String> topics = ofKeys(rows);
        if (topics == null) {
            return List.of(ANY_WRITE);
        }
        topics.add(WRITE_WITHOUT_KEYS);
        return topics;
    }

    static List<String> written(TableKeys rows) {
        List<String> topics = ofKeys(rows);
        if (topics == null) {
            return List.of(ANY_WRITE, WRITE_WITHOUT_KEYS);
        }
        topics.add(ANY_WRITE);
        return topics;
    }

    static String of(Counter counter) {
        return counter.equals(CountedTable.TOTAL) ? "total" : "c" + bucket(counter.slot());
    }

    private static @Nullable List<String> ofKeys(TableKeys rows) {
        Table table = rows.table();
        Collection<?> keys = rows.keys();
        if (keys == null || keys.size() > MOST || !table.isSharded()) {
            return null;
        }
        // Integers are equal exactly when their digits are. Of other keys we know only that equal ones share a shard.
        boolean integers = table.key().type().kind() == Kind.INTEGER;
        if (!integers && !table.rule().findsRows()) {
            return null;
        }
        TreeSet<String> topics = new TreeSet<>();
        for (Object key : keys) {
            topics.add(
                    "k" + (integers ? bucket(RuleKeys.text(key)) : table.rule().shardOf(key) % BUCKETS));
        }
        return new ArrayList<>(topics);
    }

    private static int bucket(String text) {
        return Math.floorMod(text.hashCode(), BUCKETS);
    }
}
