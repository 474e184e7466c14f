package io.shardjdbc.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.error.Each;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The content of one record: named values, stored as an HTML form is. A name may repeat. Immutable. */
public record Fields(List<Map.Entry<String, String>> pairs) {
    public static final Fields NONE = new Fields(List.of());

    static Fields decode(String stored) {
        List<Map.Entry<String, String>> pairs = new ArrayList<>();
        for (String pair : stored.split("&", -1)) {
            int equals = pair.indexOf('=');
            if (equals > 0) {
                pairs.add(Map.entry(pair.substring(0, equals), URLDecoder.decode(pair.substring(equals + 1), UTF_8)));
            }
        }
        return new Fields(List.copyOf(pairs));
    }

    String encode() {
        return Each.join(pairs, "&", pair -> pair.getKey() + "=" + URLEncoder.encode(pair.getValue(), UTF_8));
    }

    public Fields with(String name, Object value) {
        return withAll(name, List.of(value.toString()));
    }

    /** Replaces the values that the name had. */
    public Fields withAll(String name, List<String> values) {
        List<Map.Entry<String, String>> changed = new ArrayList<>(pairs);
        changed.removeIf(pair -> pair.getKey().equals(name));
        values.forEach(value -> changed.add(Map.entry(name, value)));
        return new Fields(List.copyOf(changed));
    }

    /** Gives the name a value for each entry: its fields, encoded, after one named {@code of} that has its key. */
    Fields withNested(String name, Map<String, Fields> entries) {
        return withAll(
                name,
                Each.map(
                        entries.entrySet(),
                        entry -> Fields.NONE
                                .with("of", entry.getKey())
                                .merged(entry.getValue())
                                .encode()));
    }

    /** The reverse of {@link #withNested}. */
    Map<String, Fields> nested(String name) {
        Map<String, Fields> entries = new LinkedHashMap<>();
        all(name).stream()
                .map(Fields::decode)
                .forEach(entry -> entries.put(entry.get("of"), entry.withAll("of", List.of())));
        return entries;
    }

    /** With the others' values for the names that they have. */
    Fields merged(Fields others) {
        List<Map.Entry<String, String>> changed = new ArrayList<>(pairs);
        changed.removeIf(pair -> !others.all(pair.getKey()).isEmpty());
        changed.addAll(others.pairs);
        return new Fields(List.copyOf(changed));
    }

    /** Empty if there is none. */
    public String get(String name) {
        List<String> values = all(name);
        return values.isEmpty() ? "" : values.get(0);
    }

    public List<String> all(String name) {
        return pairs.stream()
                .filter(pair -> pair.getKey().equals(name))
                .map(Map.Entry::getValue)
                .toList();
    }

    public boolean isTrue(String name) {
        return get(name).equals("true");
    }
}
