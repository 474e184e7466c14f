package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.error.Each;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where the entries of one unique key are. Each has the key's {@link UniqueKey#entryColumns}, under their own names and
 * types. A row with a NULL in the {@link UniqueKey#entryKey} has none.
 *
 * <p>Every row has its entry, committed before it or in its transaction. If the table {@code hasWriters}, an entry may be
 * there without a row: its row is yet to come, or it is <i>spare</i>, and whoever wants the key may delete it.
 *
 * @param name that of its record
 * @param parts one physical table on each of its nodes
 * @param hasWriters whether entries have the column {@link #WRITER}
 * @param next set while it is being {@linkplain Spreading moved}; writers keep that one too
 */
public record IndexTable(
        String name,
        List<Shard> parts,
        EntryHash hash,
        boolean hasWriters,
        @Nullable IndexTable next) {
    /** The column that tells who wrote an entry last: see {@link EntryWriters}. It is 0 in one that was built from the rows. */
    public static final String WRITER = "shard_writer";

    /** Null if that takes a value which is null, as {@link EntryHash#of} has it. */
    public @Nullable Shard partOf(List<? extends @Nullable Object> values) {
        if (parts.size() == 1) {
            return parts.get(0);
        }
        Long hashed = hash.of(values);
        return hashed == null ? null : parts.get((int) ((hashed >>> Integer.SIZE) % parts.size()));
    }

    /** The items by the parts that may have their entries, in the order for locking. One whose part is unknown is in each. */
    public <T> Map<Shard, List<T>> byPart(List<T> items, Function<T, List<? extends @Nullable Object>> values) {
        Map<Shard, List<T>> groups =
                new TreeMap<>(Comparator.comparingInt(part -> part.node().index()));
        for (T item : items) {
            Shard only = partOf(values.apply(item));
            for (Shard part : only == null ? parts : List.of(only)) {
                groups.computeIfAbsent(part, first -> new ArrayList<>()).add(item);
            }
        }
        return groups;
    }

    /** Whether an entry may be written ahead of its row, or left behind it. Row security could make any entry seem spare. */
    public boolean takesSpares(Table table) {
        return hasWriters && next == null && !table.hasRowSecurity();
    }

    List<String> nodeNames() {
        return Each.map(parts, part -> part.node().name());
    }
}
