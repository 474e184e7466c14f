package io.shardjdbc.internal.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which server is a node's primary. Records only grow, by {@link #merge}, so processes that have read the same ones agree.
 *
 * @param term rises by one whenever another server takes over
 * @param writable the other servers that have been seen to take writes in this term, and the primary of the last
 * @param readOnly those that have been seen not to
 */
record PrimaryRecord(long term, String server, Set<String> writable, Set<String> readOnly) {
    private static final Comparator<PrimaryRecord> ORDER =
            Comparator.comparingLong(PrimaryRecord::term).thenComparing(PrimaryRecord::server);

    static PrimaryRecord after(@Nullable PrimaryRecord last, String server) {
        return last == null
                ? new PrimaryRecord(1, server, Set.of(), Set.of())
                : new PrimaryRecord(last.term + 1, server, Set.of(last.server), Set.of());
    }

    /** Whether the other is of an earlier term, or lost a tie. A record that is absent counts as the first. */
    boolean supersedes(@Nullable PrimaryRecord other) {
        return other == null ? term > 1 : ORDER.compare(this, other) > 0;
    }

    /** Whether the server has taken writes all along, so that its taking them does not show that it was promoted. */
    boolean isRival(String other) {
        return writable.contains(other) && !readOnly.contains(other);
    }

    PrimaryRecord withSeen(String other, boolean takesWrites) {
        return merge(new PrimaryRecord(
                term, server, takesWrites ? Set.of(other) : Set.of(), takesWrites ? Set.of() : Set.of(other)));
    }

    PrimaryRecord merge(PrimaryRecord other) {
        int order = ORDER.compare(this, other);
        if (order != 0) {
            return order > 0 ? this : other;
        }
        return new PrimaryRecord(term, server, union(writable, other.writable), union(readOnly, other.readOnly));
    }

    private static Set<String> union(Set<String> some, Set<String> others) {
        return Stream.concat(some.stream(), others.stream()).collect(Collectors.toUnmodifiableSet());
    }

    String encode() {
        return Stream.of(
                        pairs("term", Set.of(Long.toString(term))),
                        pairs("server", Set.of(server)),
                        pairs("writable", writable),
                        pairs("read-only", readOnly))
                .flatMap(Function.identity())
                .collect(Collectors.joining("&"));
    }

    private static Stream<String> pairs(String name, Set<String> values) {
        return values.stream().map(value -> name + "=" + URLEncoder.encode(value, UTF_8));
    }

    static PrimaryRecord decode(String content) {
        return new PrimaryRecord(
                Long.parseLong(value(content, "term")),
                value(content, "server"),
                values(content, "writable"),
                values(content, "read-only"));
    }

    /** A field of any record's content; empty if it has none such. */
    static String value(String content, String name) {
        return values(content, name).stream().findFirst().orElse("");
    }

    private static Set<String> values(String content, String name) {
        return Stream.of(content.split("&"))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
                .collect(Collectors.toUnmodifiableSet());
    }
}
