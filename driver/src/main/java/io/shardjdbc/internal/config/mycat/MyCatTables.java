package io.shardjdbc.internal.config.mycat;

import io.shardjdbc.internal.config.mycat.MyCatRules.KeyAndRule;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Turns the {@code <table>} and {@code <childTable>} elements of one schema into the settings of tables. */
final class MyCatTables {
    private final MyCatFolder folder;
    private final XmlElement schema;
    private final MyCatNodes nodes;
    private final Map<String, Map<String, Object>> tables = new LinkedHashMap<>();
    private final Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, XmlElement> sequenceUsers = new LinkedHashMap<>();
    private @Nullable MyCatRules rules;

    MyCatTables(MyCatFolder folder, XmlElement schema, MyCatNodes nodes) throws SQLException {
        this.folder = folder;
        this.schema = schema;
        this.nodes = nodes;
        for (XmlElement table : schema.all("table")) {
            List<String> declared = MyCatNames.ofTables(table);
            if (declared.size() > 1 && !table.all("childTable").isEmpty()) {
                throw table.error("a table with a <childTable> must have a single name");
            }
            for (String name : declared) {
                table(table, name);
            }
        }
    }

    Map<String, Map<String, Object>> settings() {
        return tables;
    }

    /** Returns the tables with {@code autoIncrement}, by the names of their sequences. */
    Map<String, XmlElement> sequenceUsers() {
        return sequenceUsers;
    }

    private void table(XmlElement table, String name) throws SQLException {
        List<String> on = nodes.use(table.required("dataNode"), table);
        boolean global = table.attribute("type").equalsIgnoreCase("global");
        if (new HashSet<>(on).size() < on.size()) {
            throw table.error("dataNode lists a node twice, so two shards would be one physical table");
        } else if (!global && !table.attribute("rule").isEmpty()) {
            sharded(table, name, on);
        } else if (!table.attribute("subTables").isEmpty()) {
            throw table.error("subTables needs a rule, and a table that is not global");
        } else if (on.size() > 1 && (!global || !table.all("childTable").isEmpty())) {
            throw table.error(
                    global
                            ? "a global table cannot have a <childTable>"
                            : "it is on several nodes with no rule, so MyCat returns each row once for each node."
                                    + " Give it a rule, or type=\"global\"");
        } else if (global && on.size() > 1) {
            Map<String, Object> settings = new LinkedHashMap<>(Map.of("broadcast", true));
            settings.put("nodes", on);
            add(table, name, settings);
        } else {
            whole(table, name, on.get(0));
        }
    }

    private void whole(XmlElement table, String name, String node) throws SQLException {
        add(table, name, new LinkedHashMap<>(Map.of("node", node)));
        for (XmlElement child : table.all("childTable")) {
            whole(child, child.required("name"), node);
        }
    }

    private void sharded(XmlElement table, String name, List<String> on) throws SQLException {
        boolean hasSubTables = !table.attribute("subTables").isEmpty();
        if (hasSubTables && (on.size() > 1 || !table.all("childTable").isEmpty())) {
            throw table.error("a table with subTables must be on a single data node, and have no <childTable>");
        }
        List<String> subTables = hasSubTables ? MyCatNames.expand(table.attribute("subTables"), table) : List.of();
        if (rules == null) {
            rules = new MyCatRules(folder);
        }
        KeyAndRule sharding =
                rules.of(table, schema.attribute("name"), name, hasSubTables ? subTables.size() : on.size());
        Map<String, Object> settings = settings(sharding, on);
        if (hasSubTables) {
            settings.put("name", subTables);
        }
        if (table.flag("ruleRequired")) {
            settings.put("require-key", true);
        }
        add(table, name, settings);
        for (XmlElement child : table.all("childTable")) {
            child(child, name, sharding, on);
        }
    }

    /** {@code root} is null unless the parent is the root table, whose function then may serve the child. */
    private void child(XmlElement child, String parent, @Nullable KeyAndRule root, List<String> on)
            throws SQLException {
        String parentKey = child.required("parentKey");
        Map<String, Object> rule = new LinkedHashMap<>();
        if (root != null && root.key().equalsIgnoreCase(parentKey)) {
            rule.putAll(root.rule());
        } else {
            rule.put("type", "parent");
            rule.put("table", parent);
            rule.put("column", parentKey);
            rule.put("count", on.size());
        }
        String name = child.required("name");
        add(child, name, settings(new KeyAndRule(child.required("joinKey"), rule), on));
        for (XmlElement grandchild : child.all("childTable")) {
            child(grandchild, name, null, on);
        }
    }

    private static Map<String, Object> settings(KeyAndRule sharding, List<String> on) {
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("key", sharding.key());
        settings.put("rule", sharding.rule());
        settings.put("nodes", on);
        settings.put("name", "{table}");
        settings.put("unique", "per-shard");
        return settings;
    }

    private void add(XmlElement table, String name, Map<String, Object> settings) throws SQLException {
        if (!names.add(name)) {
            throw table.error("the table " + name + " is defined twice in this schema");
        }
        if (table.flag("autoIncrement")) {
            String sequence = name.toUpperCase(Locale.ROOT);
            Map<String, Object> id = new LinkedHashMap<>(Map.of("column", table.required("primaryKey")));
            id.put("sequence", sequence);
            settings.put("auto-id", id);
            sequenceUsers.put(sequence, table);
        }
        tables.put(name, settings);
    }
}
