package io.shardjdbc.internal.execute.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.error.Heap;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.rows.Binding;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Orders changes so that a row gives up a unique value before another takes it, as in {@code SET id = id + 1}. In any
 * other order an update would meet a duplicate, and a cascade would carry the first row's children along twice.
 *
 * <p>The rows stay in their file. The heap has only a table from the digest of each value that goes to the row that had
 * it, in arrays, with linear probing.
 */
final class KeyOrder {
    private static final int NONE = -1;
    private static final int BYTES_PER_SLOT = 2 * Long.BYTES + Integer.BYTES;

    private interface KeyChange {
        void accept(int row, int key, RowChange change);
    }

    private final List<UniqueKey> keys;
    private final long[] digests;
    private final int[] holders;

    private KeyOrder(List<UniqueKey> keys, int slots) {
        this.keys = keys;
        this.digests = new long[2 * slots];
        this.holders = new int[slots];
        Arrays.fill(holders, NONE);
    }

    /** The changes' positions, in an order in which they can be made one by one. */
    static int[] of(Table table, RowChange.Pages changes, long rows) throws SQLException {
        List<UniqueKey> keys = table.uniqueKeys();
        long[] values = {0};
        forEach(keys, changes, (row, key, change) -> values[0]++);
        long slots = values[0] + values[0] / 4 + 1;
        Heap.require(
                slots * BYTES_PER_SLOT + rows * (keys.size() + 2) * Integer.BYTES,
                "Changing a unique key in " + rows + " rows of " + table,
                "Change fewer at a time");
        int[] awaited = new KeyOrder(keys, Math.toIntExact(slots)).awaited(changes, Math.toIntExact(rows));
        return holdersFirst(awaited, keys.size());
    }

    private static void forEach(List<UniqueKey> keys, RowChange.Pages changes, KeyChange step) throws SQLException {
        int[] row = {0};
        changes.forEach(page -> {
            for (RowChange change : page) {
                for (int key = 0; key < keys.size(); key++) {
                    if (change.changes(keys.get(key).columns())) {
                        step.accept(row[0], key, change);
                    }
                }
                row[0]++;
            }
        });
    }

    /** For each row and key, the row that has its new value. */
    private int[] awaited(RowChange.Pages changes, int rows) throws SQLException {
        forEach(keys, changes, (row, key, change) -> {
            UUID value = digest(key, change.before());
            if (value != null) {
                int slot = slotOf(value);
                digests[2 * slot] = value.getMostSignificantBits();
                digests[2 * slot + 1] = value.getLeastSignificantBits();
                holders[slot] = row;
            }
        });
        int[] awaited = new int[rows * keys.size()];
        Arrays.fill(awaited, NONE);
        forEach(keys, changes, (row, key, change) -> {
            UUID value = digest(key, change.after());
            awaited[row * keys.size() + key] = value == null ? NONE : holders[slotOf(value)];
        });
        return awaited;
    }

    /** The value's slot, or the free one that it would get. */
    private int slotOf(UUID value) {
        int slot = Math.floorMod(value.getLeastSignificantBits(), holders.length);
        while (holders[slot] != NONE
                && (digests[2 * slot] != value.getMostSignificantBits()
                        || digests[2 * slot + 1] != value.getLeastSignificantBits())) {
            slot = (slot + 1) % holders.length;
        }
        return slot;
    }

    /** Null if the row has no value of the key. */
    private @Nullable UUID digest(int key, @Nullable Binding @Nullable [] row) {
        List<Binding> parts = RowChange.key(row, keys.get(key).columns());
        if (parts == null) {
            return null;
        }
        ByteArrayOutputStream value = new ByteArrayOutputStream();
        for (Binding part : parts) {
            byte[] bytes = part.value() instanceof byte[] raw
                    ? raw
                    : String.valueOf(part.value()).getBytes(UTF_8);
            value.writeBytes(ByteBuffer.allocate(2 * Integer.BYTES)
                    .putInt(key)
                    .putInt(bytes.length)
                    .array());
            value.writeBytes(bytes);
        }
        return UUID.nameUUIDFromBytes(value.toByteArray());
    }

    private static int[] holdersFirst(int[] awaited, int keyCount) {
        int[] order = new int[awaited.length / keyCount];
        int[] waiting = new int[order.length];
        int ordered = 0;
        BitSet met = new BitSet();
        for (int start = 0; start < order.length; start = met.nextClearBit(start)) {
            met.set(start);
            waiting[0] = start;
            for (int top = 0; top >= 0; ) {
                int holder = NONE;
                for (int key = 0; key < keyCount && holder == NONE; key++) {
                    int other = awaited[waiting[top] * keyCount + key];
                    holder = other == NONE || met.get(other) ? NONE : other;
                }
                if (holder == NONE) {
                    order[ordered++] = waiting[top--];
                } else {
                    met.set(holder);
                    waiting[++top] = holder;
                }
            }
        }
        return order;
    }
}
