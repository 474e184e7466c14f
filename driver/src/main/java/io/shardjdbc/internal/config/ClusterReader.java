package io.shardjdbc.internal.config;

import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import javax.sql.DataSource;

/** Reads the top level of a configuration. Every way of configuring the driver ends here. */
public final class ClusterReader {
    private static final String[] KEYS = {
        "nodes",
        "default-node",
        "read-from",
        "commit",
        "snapshot",
        "limits",
        "once",
        "log",
        "redis",
        "memcached",
        "tables",
        "database",
        "table-names",
        "unlisted-tables",
        "users",
        "login-as",
        "sequences"
    };
    private static final long STAGED_ROWS = 1_000_000;
    private static final Duration ONCE_KEPT = Duration.ofDays(7);
    private static final Duration SLOW = Duration.ofSeconds(1);

    private ClusterReader() {}

    public static Configuration read(Setting root, Map<String, List<DataSource>> sources) throws SQLException {
        Section cluster = root.section(KEYS);
        List<NodeConfig> nodes = NodeReader.read(cluster.get("nodes"), sources);
        List<String> names = nodes.stream().map(NodeConfig::name).toList();
        String defaultNode = cluster.orElse("default-node", s -> s.oneOf("node", names), names.get(0));
        Map<String, IdSource> sequences = sequences(cluster, names);
        Map<String, TableConfig> tables =
                cluster.orElse("tables", s -> tables(s, names, defaultNode, sequences.keySet()), Map.of());
        if (!cluster.has("redis")) {
            requireNoRedis(cluster, tables);
        }
        return new Configuration(
                nodes,
                defaultNode,
                cluster.is("read-from", "primaries", "replicas"),
                !cluster.is("commit", "atomic", "per-node"),
                !cluster.is("snapshot", "atomic", "per-node"),
                inner(cluster, "limits", "staged-rows", s -> s.number(1, Long.MAX_VALUE), STAGED_ROWS),
                inner(cluster, "once", "keep", Setting::duration, ONCE_KEPT),
                inner(cluster, "log", "slow", Setting::duration, SLOW),
                tables,
                cluster.optional("redis", StoreReader::redis),
                cluster.orElse("memcached", StoreReader::memcached, List.of()),
                new Naming(
                        cluster.optional("database", Setting::name),
                        cluster.is("table-names", "as-nodes", "any-case"),
                        cluster.is("unlisted-tables", "default-node", "refused"),
                        false),
                UserReader.read(cluster),
                sequences);
    }

    private static void requireNoRedis(Section cluster, Map<String, TableConfig> tables) throws SQLException {
        for (Map.Entry<String, Setting> entry : cluster.entries("tables").entrySet()) {
            TableConfig table = Objects.requireNonNull(tables.get(entry.getKey()));
            if (!table.offload().isEmpty() || table.cacheTtl() != null || table.counters() != null) {
                throw entry.getValue()
                        .error("offload, cache and counters need Redis, even beside memcached. Add"
                                + " `redis: {url: \"redis://host:6379\"}`, and shard-cache-plugin to the class path");
            }
        }
    }

    private static Map<String, IdSource> sequences(Section cluster, List<String> nodes) throws SQLException {
        Map<String, IdSource> sequences = new TreeMap<>();
        for (Map.Entry<String, Setting> entry : cluster.entries("sequences").entrySet()) {
            if (!entry.getKey().equals(entry.getKey().toUpperCase(Locale.ROOT))) {
                throw entry.getValue().error("a sequence's name is written in capitals");
            }
            Section sequence = entry.getValue().section("node", "after", "unavailable");
            String kind = sequence.exactlyOne("node", "after", "unavailable");
            Setting value = sequence.get(kind);
            sequences.put(
                    entry.getKey(),
                    switch (kind) {
                        case "node" -> new IdSource.Stored(value.oneOf("node", nodes));
                        case "after" ->
                            value.name().equals("clock")
                                    ? new IdSource.Clock()
                                    : new IdSource.After(value.number(0, Long.MAX_VALUE));
                        default -> new IdSource.Unavailable(value.name());
                    });
        }
        return sequences;
    }

    private static <T> T inner(Section cluster, String outer, String key, Section.Reading<T> reading, T fallback)
            throws SQLException {
        return cluster.orElse(outer, s -> s.section(key).orElse(key, reading, fallback), fallback);
    }

    private static Map<String, TableConfig> tables(
            Setting setting, List<String> nodes, String defaultNode, Set<String> sequences) throws SQLException {
        Map<String, TableConfig> tables = new LinkedHashMap<>();
        Map<String, String> spellings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Map.Entry<String, Setting> entry : setting.entries().entrySet()) {
            String name = entry.getKey();
            if (name.isBlank() || !name.matches("[^.]+(\\.[^.]+)?") || !name.equals(name.strip())) {
                throw entry.getValue().error("expected a table's bare name, or on PostgreSQL schema.table");
            } else if (entry.getValue().isAbsent()) {
                throw entry.getValue()
                        .error("it needs 'key' and 'rule', 'broadcast' or 'node'; is what follows indented?");
            }
            String twin = spellings.put(name, name);
            if (twin != null) {
                throw entry.getValue().error("it is listed twice, first as " + twin);
            }
            TableConfig table = new TableConfigReader(entry.getValue(), nodes, defaultNode, sequences).read(name);
            for (TableConfig other : tables.values()) {
                keepApart(table, other, entry.getValue());
                keepApart(other, table, entry.getValue());
            }
            tables.put(name, table);
        }
        for (Map.Entry<String, Setting> entry : setting.entries().entrySet()) {
            requireParent(entry.getKey(), tables, entry.getValue());
        }
        return tables;
    }

    /** A child's shard is its parent's, so the two must agree on what a shard is. Parents come first, which rules out cycles. */
    private static void requireParent(String name, Map<String, TableConfig> tables, Setting setting)
            throws SQLException {
        if (Objects.requireNonNull(tables.get(name)).placement() instanceof TablePlacement.Sharded child
                && child.rule() instanceof ParentRule rule) {
            boolean fits = tables.values().stream()
                    .takeWhile(table -> !table.name().equals(name))
                    .anyMatch(table -> table.name().equals(rule.table())
                            && table.placement() instanceof TablePlacement.Sharded parent
                            && parent.rule().shardCount() == rule.shardCount()
                            && parent.nodes().equals(child.nodes()));
            if (!fits) {
                throw setting.error("its parent " + rule.table()
                        + " must be a sharded table listed before it, with the same nodes and count");
            }
        }
    }

    /** Fails if a shard of one table has the name of the other, or of its first shard, on a common node. */
    private static void keepApart(TableConfig table, TableConfig other, Setting setting) throws SQLException {
        if (!(table.placement() instanceof TablePlacement.Sharded sharded)) {
            return;
        }
        String physical = other.name();
        List<String> nodes = other.placement().nodes();
        if (other.placement() instanceof TablePlacement.Sharded split) {
            physical = split.names().of(other.name(), 0);
            nodes = List.of(split.nodeOf(0));
        }
        OptionalInt shard = sharded.names().shardOf(table.name(), physical);
        if (shard.isPresent() && nodes.contains(sharded.nodeOf(shard.getAsInt()))) {
            throw setting.error("%s and %s would both have a physical table named %s; give one of them another 'name'"
                    .formatted(table.name(), other.name(), physical));
        }
    }
}
