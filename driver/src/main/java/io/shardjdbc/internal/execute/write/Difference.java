package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.StoredValue;
import io.shardjdbc.internal.locate.KeyShards;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.ValueFile;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a statement did to the rows of a {@link ScratchCopy} table, and the shard that each was and will be in. */
final class Difference implements AutoCloseable {
    static final int NOWHERE = -1;

    /** No value in transit is of this class. */
    private static final Boolean SAME = true;

    private static final long WINDOW_BYTES = 1 << 20;

    record Entry(RowChange change, int from, int to) {
        boolean moves() {
            return from != to && from != NOWHERE && to != NOWHERE;
        }
    }

    private final StatementRun run;
    private final Table table;
    private final int width;
    private final boolean inPlace;

    /** Each row is the values before, the values after or {@link #SAME}, and the two shards. */
    private final ValueFile entries = new ValueFile();

    /** The entries that change a unique key, where rows are updated in place and so must be put in order. */
    private final ValueFile unordered = new ValueFile();

    private long rekeyed;
    private long inserted;
    private long updated;
    private long deleted;

    /** {@code inPlace} has rows updated in place even where the table itself would not notice. */
    Difference(StatementRun run, Table table, boolean inPlace) {
        this.inPlace = inPlace;
        this.run = run;
        this.table = table;
        this.width = table.columns().size();
    }

    /** {@code before} are the rows that were copied in; {@code after} is {@link ScratchCopy#rows}. */
    void find(FetchedRows before, FetchedRows after) throws SQLException {
        ValueFile.Reader originals = before.rows.reader();
        BitSet kept = new BitSet();
        FetchedRows.inPages(after.rows, page -> {
            List<@Nullable Object[]> changed = new ArrayList<>();
            for (@Nullable Object[] row : page) {
                int number = row[width] == null ? -1 : Integer.parseInt((String) row[width]);
                @Nullable Object[] original = number < 0 ? null : originals.get(number);
                if (original != null) {
                    kept.set(number);
                }
                if (original == null || !isSame(original, row)) {
                    changed.add(entry(original, row));
                    inserted += original == null ? 1 : 0;
                    updated += original == null ? 0 : 1;
                }
            }
            place(changed);
        });
        for (int gone = kept.nextClearBit(0); gone < before.rows.size(); gone = kept.nextClearBit(gone + 1)) {
            entries.add(entry(originals.get(gone), null));
            deleted++;
        }
        if (unordered.size() > 0) {
            addInOrder(KeyOrder.of(table, changes(unordered), unordered.size()));
        }
    }

    /** A window at a time, whose rows are read in the order of the file. */
    private void addInOrder(int[] order) throws SQLException {
        ValueFile.Reader rows = unordered.reader();
        int window = (int) (WINDOW_BYTES * unordered.size() / unordered.bytes()) + 1;
        for (int from = 0; from < order.length; from += window) {
            int[] positions = Arrays.copyOfRange(order, from, Math.min(order.length, from + window));
            Map<Integer, @Nullable Object[]> held = new HashMap<>();
            for (int position : IntStream.of(positions).sorted().toArray()) {
                held.put(position, rows.get(position));
            }
            for (int position : positions) {
                entries.add(Objects.requireNonNull(held.get(position)));
            }
        }
    }

    /** Also lists the rows that are as they were, as updates. */
    void addUnchanged(FetchedRows before, FetchedRows after) throws SQLException {
        ValueFile.Reader originals = before.rows.reader();
        FetchedRows.inPages(after.rows, page -> {
            for (@Nullable Object[] row : page) {
                @Nullable
                Object[] original = row[width] == null ? null : originals.get(Integer.parseInt((String) row[width]));
                if (original != null && isSame(original, row)) {
                    entries.add(entry(original, row));
                }
            }
        });
    }

    private boolean isSame(@Nullable Object[] original, @Nullable Object[] row) {
        return Arrays.deepEquals(Arrays.copyOf(original, width), Arrays.copyOf(row, width));
    }

    long inserted() {
        return inserted;
    }

    long updated() {
        return updated;
    }

    long deleted() {
        return deleted;
    }

    private @Nullable Object[] entry(@Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
        @Nullable Object[] entry = new Object[2 * width + 2];
        long from = before == null ? NOWHERE : Math.max(0, FetchedRows.shardOf(before));
        if (before != null) {
            System.arraycopy(before, 0, entry, 0, width);
        }
        for (int i = 0; after != null && i < width; i++) {
            entry[width + i] = Objects.deepEquals(entry[i], after[i]) ? SAME : after[i];
        }
        entry[2 * width] = from;
        entry[2 * width + 1] = after == null ? NOWHERE : Math.max(0, from);
        return entry;
    }

    /** Finds the shard of each row that is new or has a new key. */
    private void place(List<@Nullable Object[]> changed) throws SQLException {
        List<@Nullable Object[]> placed = new ArrayList<>();
        List<Binding> keys = new ArrayList<>();
        for (@Nullable Object[] row : changed) {
            RowChange change = read(row).change();
            if (table.isSharded() && change.changes(List.of(table.key()))) {
                placed.add(row);
                keys.addAll(RowChange.values(Objects.requireNonNull(change.after()), List.of(table.key())));
            }
            rekeyed += change.before() != null && changesUniqueKey(change) ? 1 : 0;
        }
        int[] shards = keys.isEmpty() ? new int[0] : KeyShards.ofStored(run, table, keys);
        for (int i = 0; i < shards.length; i++) {

            placed.get(i)[2 * width + 1] = (long) shards[i];
        }
        boolean orders = keepsRowsInPlace() || !table.referencedBy().isEmpty();
        for (@Nullable Object[] row : changed) {
            RowChange change = orders ? read(row).change() : null;
            if (change != null && change.before() != null && changesUniqueKey(change)) {
                unordered.add(row);
            } else {
                entries.add(row);
            }
        }
    }

    /** Whether deleting a row and inserting it again would differ from updating it. */
    boolean keepsRowsInPlace() {
        return inPlace
                || table.hasTriggers()
                || table.hasRowSecurity()
                || !(table.isSharded() || table.isBroadcast())
                || table.referencedBy().stream().anyMatch(ForeignKey::real);
    }

    boolean changesUniqueKey(RowChange change) {
        // No order can be worked out for a computed key, so its inputs count only where rows may be inserted again.
        boolean inputsCount = !run.writes().losesReinsertedRows();
        return table.uniqueKeys().stream()
                .map(key ->
                        inputsCount && key.computed() != null ? key.computed().inputs() : key.columns())
                .anyMatch(change::changes);
    }

    /** How many existing rows get a new value of a unique key. */
    long rekeyed() {
        return rekeyed;
    }

    void forEach(SqlConsumer<List<Entry>> consumer) throws SQLException {
        FetchedRows.inPages(
                entries, page -> consumer.accept(page.stream().map(this::read).toList()));
    }

    RowChange.Pages changes() {
        return changes(entries);
    }

    private RowChange.Pages changes(ValueFile rows) {
        return consumer -> FetchedRows.inPages(
                rows, page -> consumer.accept(Each.map(page, row -> read(row).change())));
    }

    private Entry read(@Nullable Object[] row) {
        int from = ((Long) Objects.requireNonNull(row[2 * width])).intValue();
        int to = ((Long) Objects.requireNonNull(row[2 * width + 1])).intValue();
        @Nullable Binding[] before = new Binding[width];
        @Nullable Binding[] after = new Binding[width];
        for (Column column : table.columns()) {
            int i = column.position();
            before[i] = new StoredValue(run.cluster.staging, column.type(), row[i]);
            after[i] = SAME.equals(row[width + i])
                    ? before[i]
                    : new StoredValue(run.cluster.staging, column.type(), row[width + i]);
        }
        return new Entry(new RowChange(from == NOWHERE ? null : before, to == NOWHERE ? null : after), from, to);
    }

    @Override
    public void close() throws SQLException {
        try (unordered) {
            entries.close();
        }
    }
}
