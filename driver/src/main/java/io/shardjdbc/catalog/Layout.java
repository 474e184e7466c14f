package io.shardjdbc.catalog;

import io.shardjdbc.config.ClusterConfig;
import io.shardjdbc.config.Placement;
import io.shardjdbc.config.TableConfig;
import io.shardjdbc.dialect.Dialect;
import io.shardjdbc.dialect.Syntax;
import io.shardjdbc.dialect.schema.Part;
import io.shardjdbc.dialect.schema.SchemaDialect;
import io.shardjdbc.error.Errors;
import io.shardjdbc.node.Node;
import io.shardjdbc.node.Nodes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The configuration in the database's own spelling: which physical tables belong to which logical one. */
public final class Layout {
    private final ClusterConfig config;
    private final Nodes nodes;
    private final Syntax syntax;
    private final SchemaDialect ddl;
    private final List<TableLayout> tables = new ArrayList<>();
    private final Map<String, TableLayout> byName = new HashMap<>();

    public Layout(ClusterConfig config, Nodes nodes) throws SQLException {
        this.config = config;
        this.nodes = nodes;
        this.syntax = nodes.syntax();
        this.ddl = SchemaDialect.of(syntax.dialect());
        Map<Node, List<String>> listings = new HashMap<>();
        for (TableConfig table : config.tables().values()) {
            List<Node> turns =
                    table.placement().nodes().stream().map(nodes::named).toList();
            TableLayout placed = new TableLayout(this, spelling(table.name(), turns.get(0), listings), table, turns);
            tables.add(placed);
            byName.put(key(table.name()), placed);
            byName.put(key(syntax.fold(table.name())), placed);
            String last = placed.shard(Math.max(placed.shardCount() - 1, 0)).name();
            if (syntax.dialect() == Dialect.POSTGRESQL
                    && !Names.cut(last, Names.MAX_BYTES).equals(last)) {
                throw Errors.configuration("The shards of %s would have names such as %s, longer than the %d bytes that"
                                .formatted(table.name(), last, Names.MAX_BYTES)
                        + " PostgreSQL keeps. Give the table a shorter name: pattern.");
            }
        }
    }

    /** Where names match in any case although the nodes tell cases apart, a table is spelt as the node has it. */
    private String spelling(String configured, Node node, Map<Node, List<String>> listings) throws SQLException {
        if (!config.naming().anyCase() || syntax.tablesIgnoreCase() || syntax.folding() != Syntax.Folding.NONE) {
            return stored(configured);
        }
        if (!listings.containsKey(node)) {
            listings.put(
                    node,
                    node.withHelper(
                            connection -> ddl.inspect(connection, node.schema()).tables("")));
        }
        List<String> found = listings.get(node);
        return found.contains(configured)
                ? configured
                : found.stream()
                        .filter(configured::equalsIgnoreCase)
                        .findFirst()
                        .orElse(configured);
    }

    /** Logical databases that have names of their own may share nodes, so each keeps its records apart. */
    String catalogTable() {
        String database = config.naming().database();
        return Names.OWN_PREFIX + "catalog" + (database == null ? "" : "_" + Names.digest(database));
    }

    public ClusterConfig config() {
        return config;
    }

    public Nodes nodes() {
        return nodes;
    }

    /** The default node. */
    public Node home() {
        return nodes.defaultNode();
    }

    public Syntax syntax() {
        return syntax;
    }

    public Dialect dialect() {
        return syntax.dialect();
    }

    public SchemaDialect ddl() {
        return ddl;
    }

    public List<TableLayout> tables() {
        return tables;
    }

    public @Nullable TableLayout configured(String name) {
        return byName.get(key(name));
    }

    /** A table that the configuration does not list is whole, on the default node. */
    public TableLayout of(String name) {
        TableLayout configured = configured(name);
        if (configured != null) {
            return configured;
        }
        // MySQL stores the name in lower case where it ignores case, and the records must have one spelling too.
        String stored = dialect().isMySqlFamily() && syntax.tablesIgnoreCase() ? key(name) : name;
        return new TableLayout(
                this, stored, TableConfig.of(stored, new Placement.Whole(home().name())), List.of(home()));
    }

    /** The table that has a shard or a template of this name. */
    public @Nullable TableLayout ownerOf(String physical) {
        for (TableLayout table : tables) {
            if (table.shardOf(physical).isPresent() || table.templateName().equalsIgnoreCase(physical)) {
                return table;
            }
        }
        return null;
    }

    /** Equal for two spellings of one table's name. */
    public String key(String name) {
        return syntax.tablesIgnoreCase() || config.naming().anyCase() ? name.toLowerCase(Locale.ROOT) : name;
    }

    /** A configured name as the database stores it. On PostgreSQL, mixed case means that it is used in quotes. */
    String stored(String configured) {
        boolean quoted = dialect() == Dialect.POSTGRESQL
                && !config.naming().anyCase()
                && configured.chars().anyMatch(Character::isUpperCase)
                && configured.chars().anyMatch(Character::isLowerCase);
        return quoted ? configured : syntax.fold(configured);
    }

    public Shard physical(int index, Node node, String name) {
        return new Shard(index, node, name, syntax.quote(name));
    }

    /** A scratch table for whoever holds the table's change lock. */
    public Shard draft(TableLayout table, Node node) {
        return physical(Shard.NO_ROWS, node, syntax.fold(Names.DRAFT + Names.digest(table.name())));
    }

    /** A table, index or sequence in the node's own schema, quoted. */
    public String qualified(Node node, String name) throws SQLException {
        return node.qualify(syntax.quote(name));
    }

    /** The name to give a new index, constraint or trigger on one physical table. */
    public String partName(TableLayout table, Shard shard, Part.Kind kind, String name) {
        return !ddl.sharesNames(kind) || shard.equals(table.face())
                ? name
                : Names.onShard(name, table.name(), shard.name());
    }

    /** Whether a name with this qualifier is in the logical database. */
    public boolean isHome(List<String> qualifier) throws SQLException {
        if (qualifier.size() == 1
                && qualifier.get(0).equalsIgnoreCase(config.naming().database())) {
            return true;
        }
        String schema = dialect().isMySqlFamily() ? home().database() : home().schema();
        return switch (qualifier.size()) {
            case 0 -> true;
            case 1 -> schema != null && syntax.sameTable(qualifier.get(0), schema);
            case 2 ->
                !dialect().isMySqlFamily()
                        && syntax.sameTable(qualifier.get(0), home().database())
                        && isHome(qualifier.subList(1, 2));
            default -> false;
        };
    }
}
