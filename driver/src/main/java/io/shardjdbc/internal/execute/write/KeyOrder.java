package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.rows.Binding;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Orders changes so that a row gives up a unique value before another takes it, as in {@code SET id = id + 1}. In any
 * other order an update would meet a duplicate, and a cascade would carry the first row's children along twice.
 */
final class KeyOrder {
    private KeyOrder() {}

    /** The changes' positions, in an order in which they can be made one by one. */
    static List<Integer> of(Table table, List<RowChange> changes) {
        Map<List<Object>, Integer> holders = new HashMap<>();
        for (int i = 0; i < changes.size(); i++) {
            for (List<Object> value : values(table, changes.get(i).before())) {
                holders.put(value, i);
            }
        }
        List<Integer> order = new ArrayList<>();
        BitSet met = new BitSet();
        Deque<Integer> waiting = new ArrayDeque<>();
        for (int start = 0; start < changes.size(); start = met.nextClearBit(start)) {
            met.set(start);
            waiting.push(start);
            while (!waiting.isEmpty()) {
                int holder = values(table, changes.get(waiting.element()).after()).stream()
                        .map(value -> holders.getOrDefault(value, -1))
                        .filter(other -> other >= 0 && !met.get(other))
                        .findFirst()
                        .orElse(-1);
                if (holder < 0) {
                    order.add(waiting.pop());
                } else {
                    met.set(holder);
                    waiting.push(holder);
                }
            }
        }
        return order;
    }

    /** The row's value of each unique key, with the key's name. */
    private static List<List<Object>> values(Table table, @Nullable Binding @Nullable [] row) {
        List<List<Object>> values = new ArrayList<>();
        for (UniqueKey key : table.uniqueKeys()) {
            List<Binding> parts = RowChange.key(row, key.columns());
            if (parts != null) {
                List<Object> value = new ArrayList<>(List.of(key.name()));
                parts.forEach(part -> value.add(
                        part.value() instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : String.valueOf(part.value())));
                values.add(value);
            }
        }
        return values;
    }
}
