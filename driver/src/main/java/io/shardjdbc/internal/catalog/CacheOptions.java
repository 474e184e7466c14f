package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.config.TableConfig;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What of a table is kept in Redis, and so must be told of every write.
 *
 * @param counted the columns that rows are counted by, in lower case, with {@code *} for the total
 */
public record CacheOptions(boolean results, Set<String> counted) {
    public static final CacheOptions NONE = new CacheOptions(false, Set.of());

    private static final String TOTAL = "*";

    public static CacheOptions of(TableConfig table) {
        List<String> counters = table.counters();
        return new CacheOptions(
                table.cacheTtl() != null,
                counters == null
                        ? Set.of()
                        : Stream.concat(Stream.of(TOTAL), counters.stream())
                                .map(name -> name.toLowerCase(Locale.ROOT))
                                .collect(Collectors.toUnmodifiableSet()));
    }

    static CacheOptions of(Fields fields) {
        return new CacheOptions(fields.isTrue("cache"), Set.copyOf(fields.all("counter")));
    }

    Fields addTo(Fields fields) {
        return fields.withAll("cache", results ? List.of("true") : List.of())
                .withAll("counter", counted.stream().sorted().toList());
    }

    /** Whether a writer with these options tells Redis all that a reader with the others relies on. */
    public boolean cover(CacheOptions others) {
        return (results || !others.results) && counted.containsAll(others.counted);
    }

    /** With no column, the total. */
    public boolean counts(@Nullable Column column) {
        return counted.contains(column == null ? TOTAL : column.name().toLowerCase(Locale.ROOT));
    }

    String describe() {
        List<String> columns =
                counted.stream().filter(name -> !name.equals(TOTAL)).sorted().toList();
        return ((results ? "cache" : "") + (results && counts(null) ? " and " : ""))
                + (counts(null) ? "counters " + columns : "");
    }
}
