package io.shardjdbc.internal.config;

import io.shardjdbc.internal.config.TableConfig.SoftDelete;
import io.shardjdbc.internal.config.TableConfig.States;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.rules.Rule;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads one entry of {@code tables}. */
final class TableConfigReader {
    private static final String[] KEYS = {
        "key",
        "rule",
        "nodes",
        "name",
        "broadcast",
        "node",
        "require-key",
        "unique",
        "id-block",
        "offload",
        "cache",
        "counters",
        "soft-delete",
        "version",
        "states",
        "retain",
        "auto-id"
    };

    private final Section table;
    private final List<String> allNodes;
    private final String defaultNode;
    private final Set<String> sequences;

    /** The setting that has claimed each column, since no column can serve two of them. */
    private final Map<String, String> uses = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    TableConfigReader(Setting setting, List<String> allNodes, String defaultNode, Set<String> sequences)
            throws SQLException {
        this.table = setting.section(KEYS);
        this.allNodes = allNodes;
        this.defaultNode = defaultNode;
        this.sequences = sequences;
    }

    TableConfig read(String name) throws SQLException {
        TablePlacement placement = placement();
        return new TableConfig(
                name,
                placement,
                table.flag("require-key"),
                !table.is("unique", "global", "per-shard"),
                table.orElse("id-block", s -> s.integer(1, 1_000_000_000), 0),
                table.orElse("offload", this::offload, List.of()),
                table.optional("cache", s -> s.section("ttl").get("ttl").duration()),
                counters(),
                table.optional("soft-delete", this::softDelete),
                table.optional("version", s -> column(s, "version")),
                table.optional("states", this::states),
                table.optional("retain", s -> retain(s, placement)),
                table.optional("auto-id", this::autoId));
    }

    private TablePlacement placement() throws SQLException {
        if (table.flag("broadcast")) {
            table.forbid(
                    List.of("key", "rule", "name", "node", "require-key"),
                    "it does not apply to a broadcast table, which is whole on each of its nodes");
            table.optional("nodes", Setting::names);
            return new TablePlacement.Broadcast(nodes());
        } else if (table.has("key") || table.has("rule")) {
            table.forbid(List.of("node"), "a sharded table takes 'nodes', a list");
            return sharded();
        }
        table.forbid(List.of("nodes", "name", "require-key"), "it needs 'key' and 'rule'; a whole table takes 'node'");
        return new TablePlacement.Whole(table.orElse("node", s -> s.oneOf("node", allNodes), defaultNode));
    }

    private TablePlacement sharded() throws SQLException {
        String key = column(table.get("key"), "key");
        RuleReader.Described described = RuleReader.read(table.get("rule"));
        Rule rule = described.rule();
        List<String> nodes = nodes();
        ShardNames names = table.orElse("name", s -> names(s, rule, nodes), NamePattern.usual(rule));
        return new TablePlacement.Sharded(key, rule, described.description(), nodes, names);
    }

    private List<String> nodes() throws SQLException {
        if (!table.has("nodes")) {
            return allNodes;
        }
        List<String> nodes = Each.map(table.get("nodes").items(), node -> node.oneOf("node", allNodes));
        if (nodes.isEmpty()) {
            throw table.get("nodes").error("it lists no node");
        }
        return nodes;
    }

    private static ShardNames names(Setting setting, Rule rule, List<String> nodes) throws SQLException {
        int count = rule.shardCount();
        if (setting.isMap()) {
            throw setting.error("a name that starts with { needs quotes, as in name: \"{table}\"");
        } else if (!setting.isScalar()) {
            List<String> names = setting.names();
            if (names.size() != count) {
                throw setting.error("it lists " + names.size() + " names, which is not one for each shard of the rule");
            }
            return new NameList(names);
        }
        String written = setting.name();
        NamePattern pattern = setting.checked(() -> new NamePattern(written, rule));
        boolean nodeEach = count != Rule.OPEN_ENDED
                && count <= nodes.size()
                && new HashSet<>(nodes.subList(0, count)).size() == count;
        if (!pattern.isNumbered() && !nodeEach) {
            throw setting.error("two shards on one node would both be named '" + written
                    + "'. Add {shard} to the name, or give each shard a node of its own");
        }
        return pattern;
    }

    private List<String> offload(Setting setting) throws SQLException {
        List<String> columns = setting.names();
        List<String> counted = Objects.requireNonNullElse(counters(), List.of());
        for (Setting column : setting.items()) {
            if (counted.stream().anyMatch(column(column, "offload")::equalsIgnoreCase)) {
                throw column.error("the column " + column.name() + " is counted by, so its values must stay in SQL");
            }
        }
        return columns;
    }

    private @Nullable List<String> counters() throws SQLException {
        if (!table.has("counters")) {
            return null;
        }
        Setting counters = table.get("counters");
        if (counters.isScalar() && List.of("true", "false").contains(counters.name())) {
            return counters.flag() ? List.of() : null;
        }
        return counters.names();
    }

    private SoftDelete softDelete(Setting setting) throws SQLException {
        Section softDelete = setting.section("column", "deleted");
        Setting deleted = softDelete.get("deleted");
        String text = deleted.text();
        Object value = text;
        if (!deleted.isQuoted() && text.matches("-?(0|[1-9][0-9]{0,17})")) {
            value = Long.valueOf(text);
        } else if (!deleted.isQuoted() && List.of("true", "false").contains(text.toLowerCase(Locale.ROOT))) {
            value = Boolean.valueOf(text);
        }
        return new SoftDelete(column(softDelete.get("column"), "state"), value);
    }

    private States states(Setting setting) throws SQLException {
        Section states = setting.section("column", "transitions");
        Map<String, List<String>> transitions =
                states.get("transitions").map(to -> to.isAbsent() ? List.of() : List.copyOf(to.names()));
        if (transitions.isEmpty()) {
            throw states.get("transitions").error("it lists no state");
        }
        return new States(column(states.get("column"), "state"), transitions);
    }

    private TableConfig.AutoId autoId(Setting setting) throws SQLException {
        Section id = setting.section("column", "sequence");
        Setting sequence = id.get("sequence");
        String name = sequences.contains(Configuration.ANY_SEQUENCE)
                ? sequence.name()
                : sequence.oneOf("sequence", sequences);
        return new TableConfig.AutoId(id.get("column").name(), name.toUpperCase(Locale.ROOT));
    }

    private static Duration retain(Setting setting, TablePlacement placement) throws SQLException {
        if (!(placement instanceof TablePlacement.Sharded sharded)
                || sharded.rule().shardCount() != Rule.OPEN_ENDED) {
            throw setting.error("it needs a date or month rule without a count; under a rule that wraps around,"
                    + " or any other, a shard holds new rows beside the old");
        }
        return setting.duration();
    }

    /** Soft deletion and states share the use "state", since one status column often serves both. */
    private String column(Setting setting, String use) throws SQLException {
        String column = setting.name();
        String earlier = uses.put(column, use);
        if (column.contains(",")) {
            throw setting.error("expected one column, not '" + column + "'");
        } else if (earlier != null && !earlier.equals(use)) {
            throw setting.error("the column " + column + " is already this table's " + earlier + " column");
        }
        return column;
    }
}
