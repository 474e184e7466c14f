package io.shardjdbc.internal.config.mycat;

import io.shardjdbc.internal.config.Yaml;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.FlowStyle;

/**
 * Writes one schema of a MyCat folder as YAML. The driver runs a folder by reading that text, so what
 * {@code shard convert} prints cannot differ from what the folder does.
 */
public final class MyCatConverter {
    private MyCatConverter() {}

    /** The user, if known, decides between several schemas when the URL does not. */
    public static String toYaml(MyCatFolder folder, @Nullable String user) throws SQLException {
        XmlElement root = XmlElement.parse(folder.file("schema.xml"), "schema");
        MyCatServer server = new MyCatServer(folder);
        XmlElement schema = choose(root, folder.schema() != null ? folder.schema() : server.defaultSchemaOf(user));
        MyCatNodes nodes = new MyCatNodes(folder, root);
        MyCatTables tables = new MyCatTables(folder, schema, nodes);
        boolean hasDefault = !schema.attribute("dataNode").isEmpty();
        if (!hasDefault && tables.settings().isEmpty()) {
            throw schema.error("it has neither a <table> nor a dataNode");
        }
        List<String> defaults = hasDefault
                ? nodes.use(schema.attribute("dataNode"), schema)
                : List.copyOf(nodes.settings().keySet());
        if (hasDefault && defaults.size() > 1) {
            throw schema.error("dataNode must name one node");
        }
        Map<String, Object> sequences = server.sequences(tables.sequenceUsers(), schema, nodes);
        Map<String, Map<String, Object>> nodeSettings = nodes.settings();

        Map<String, Object> cluster = new LinkedHashMap<>();
        cluster.put("database", schema.attribute("name"));
        cluster.put("table-names", "any-case");
        cluster.put("unlisted-tables", hasDefault ? "default-node" : "refused");
        cluster.put("default-node", defaults.get(0));
        if (nodeSettings.values().stream().anyMatch(node -> node.containsKey("replicas"))) {
            cluster.put("read-from", "replicas");
        }
        cluster.put("nodes", nodeSettings);
        cluster.put("tables", tables.settings());
        cluster.put("sequences", sequences);
        server.addUsers(schema.attribute("name"), cluster);
        return Yaml.print(cluster, FlowStyle.AUTO);
    }

    private static XmlElement choose(XmlElement root, @Nullable String name) throws SQLException {
        Map<String, XmlElement> schemas = root.byName("schema");
        if (name != null) {
            return root.lookUp("schema", name, schemas);
        } else if (schemas.size() != 1) {
            throw root.error(
                    schemas.isEmpty()
                            ? "it has no <schema>"
                            : "it has the schemas " + String.join(", ", schemas.keySet())
                                    + "; choose one by adding ?schema=NAME after the folder");
        }
        return schemas.values().iterator().next();
    }
}
