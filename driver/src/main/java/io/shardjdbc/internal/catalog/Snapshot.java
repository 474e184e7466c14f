package io.shardjdbc.internal.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One version of the catalog: the records, and what has been read from the nodes since they were. Thread-safe. */
final class Snapshot {
    final long version;
    final Records records;

    /** By {@link Layout#key}, the tables that the records, rather than the configuration, make the driver's business. */
    final Map<String, String> recorded = new HashMap<>();

    /** The keys of the tables that may be in the middle of a change. They must not be read from this snapshot. */
    final Set<String> unsettled;

    final Map<String, String> notes;
    final Map<String, Table> tables = new ConcurrentHashMap<>();

    /** By the settings that they follow from. They expire, since other schemas' tables may be made past the driver. */
    final Cache<List<String>, Namespace> namespaces = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(1000)
            .expireAfterWrite(VersionLease.TERM)
            .build();

    private final Map<String, NavigableSet<Integer>> dateShards = new ConcurrentHashMap<>();

    /** @param version 0 for a session's own view, which may be behind the committed records */
    Snapshot(long version, Records records, Set<String> unsettledTables, Layout layout) {
        this.unsettled = Stream.concat(unsettledTables.stream(), Switchover.tablesIn(records).stream())
                .map(layout::key)
                .collect(Collectors.toUnmodifiableSet());
        unsettledTables.forEach(name -> recorded.put(layout.key(name), name));
        this.version = version;
        this.records = records;
        layout.followSpellings(records);
        if (version > 0) {
            layout.followed().follow(records, version);
        }
        this.notes = records.all(RecordKind.NOTE).entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(
                        Map.Entry::getKey, note -> note.getValue().get("value")));
        for (RecordKind kind : List.of(RecordKind.TABLE, RecordKind.VIEW, RecordKind.FENCE)) {
            records.all(kind).keySet().forEach(name -> recorded.put(layout.key(name), name));
        }
        for (ForeignKey key : records.foreignKeys()) {
            if (!key.real()) {
                recorded.put(layout.key(key.child()), key.child());
                recorded.put(layout.key(key.parent()), key.parent());
            }
        }
    }

    /** The shards of an open-ended table that have been seen to exist. */
    NavigableSet<Integer> knownShards(Table table) {
        return dateShards.computeIfAbsent(table.name(), name -> new ConcurrentSkipListSet<>());
    }
}
