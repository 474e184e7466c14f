package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The configuration in the database's own spelling: which physical tables belong to which logical one. */
public final class Layout {
    private volatile Configuration config;
    private final FollowedLayouts followed = new FollowedLayouts(this);
    private final Nodes nodes;
    private final Syntax syntax;
    private final SchemaDialect ddl;
    private final OtherSchemas otherSchemas;
    private final boolean searchesOtherSchemas;
    private final boolean lowersNames;
    private final @Nullable RecordCopy startedFrom;
    private final List<TableLayout> tables = new CopyOnWriteArrayList<>();
    private final Map<String, TableLayout> byName = new ConcurrentHashMap<>();

    /** A name listed in mixed case may be created in quotes or without. Until it is, either may be the listed table. */
    private record Spellings(int position, TableLayout quoted, TableLayout folded) {}

    private final List<Spellings> spellings = new ArrayList<>();

    public Layout(Configuration config, Nodes nodes) throws SQLException {
        this(config, nodes, ListedSchemas.of(config, nodes));
    }

    /** For a command that also works on the tables of schemas with no listed one. Statements must not be planned by it. */
    public Layout including(Collection<String> schemas) throws SQLException {
        Set<String> all = new HashSet<>(otherSchemas.names());
        return all.addAll(schemas) ? new Layout(config, nodes, new OtherSchemas(Set.copyOf(all))) : this;
    }

    private Layout(Configuration config, Nodes nodes, OtherSchemas otherSchemas) throws SQLException {
        this.config = config;
        this.nodes = nodes;
        this.syntax = nodes.syntax();
        this.ddl = SchemaDialect.of(syntax.dialect());
        this.startedFrom = copyIfDefaultIsDown();
        this.otherSchemas = otherSchemas;
        this.searchesOtherSchemas = !otherSchemas.isEmpty()
                && nodes.onAny(node -> node.withHelper(
                        connection -> inspector(connection, node.schema()).searchesOtherSchemas()));
        boolean capitals = config.tables().values().stream()
                .map(TableConfig::name)
                .anyMatch(name -> !name.equals(name.toLowerCase(Locale.ROOT)));
        Records records = startedFrom != null
                ? startedFrom.records()
                : capitals ? Databases.committed(this).store().readIfThere() : Records.NONE;
        this.lowersNames = syntax.tablesIgnoreCase()
                && syntax.folding() == Syntax.Folding.NONE
                && nodes.onAny(node -> node.withHelper(ddl::lowersTableNames));
        Map<Node, List<String>> listings = new HashMap<>();
        for (TableConfig table : config.tables().values()) {
            List<Node> turns =
                    table.placement().nodes().stream().map(nodes::named).toList();
            // Index tables, keys and counters are all filed under the name that the table was recorded by.
            String name = lowersNames && records.hasTable(table.name())
                    ? table.name()
                    : spelling(table.name(), turns.get(0), listings);
            TableLayout placed = new TableLayout(this, name, table, turns);
            tables.add(placed);
            byName.put(key(placed.name()), placed);
            byName.put(key(table.name()), placed);
            String folded = syntax.fold(table.name());
            if (!key(folded).equals(key(placed.name()))) {
                spellings.add(new Spellings(tables.size() - 1, placed, new TableLayout(this, folded, table, turns)));
            }
            requireNamesFit(placed);
        }
        followSpellings(records);
    }

    /** The nodes have just been opened, which tries the default one first. */
    private @Nullable RecordCopy copyIfDefaultIsDown() throws SQLException {
        RecordCopy copy = defaultNode().isDown() ? RecordCopies.find(this) : null;
        if (copy != null) {
            defaultNode().assume(copy.defaultServer(nodes.onAny(Node::server)));
        }
        return copy;
    }

    /** Null if the default node answered when this was made. */
    @Nullable
    RecordCopy startedFrom() {
        return startedFrom;
    }

    private void requireNamesFit(TableLayout table) throws SQLException {
        String last = table.shard(Math.max(table.shardCount() - 1, 0)).bareName();
        if (ddl.nameLength(last) > ddl.longestName()) {
            throw Errors.configuration(
                    ("The shards of %s would have names such as %s, longer than the %d that the database allows."
                                    + " Give the table a shorter name: pattern.")
                            .formatted(table.name(), last, ddl.longestName()));
        }
    }

    /** Once a table exists under one spelling, the other is the name of an unlisted table, as in a plain database. */
    synchronized void followSpellings(Records records) {
        for (Spellings each : spellings) {
            Fields quoted = records.get(RecordKind.TABLE, each.quoted().name());
            if (quoted != null) {
                // A record that does not say how the table was written must go on serving both.
                choose(each.position(), each.quoted(), each.folded().name(), !quoted.isTrue("exact"));
            } else if (records.get(RecordKind.TABLE, each.folded().name()) != null) {
                choose(each.position(), each.folded(), each.quoted().name(), false);
            } else {
                byName.put(each.quoted().name(), each.quoted());
                byName.put(each.folded().name(), each.folded());
            }
        }
    }

    private void choose(int position, TableLayout table, String otherSpelling, boolean servesBoth) {
        tables.set(position, table);
        byName.put(table.name(), table);
        byName.compute(otherSpelling, (name, before) -> servesBoth ? table : null);
    }

    /** Where names match in any case although the nodes tell cases apart, a table is spelt as the node has it. */
    private String spelling(String configured, Node node, Map<Node, List<String>> listings) throws SQLException {
        if (!config.naming().anyCase() || syntax.tablesIgnoreCase() || syntax.folding() != Syntax.Folding.NONE) {
            return stored(configured);
        }
        if (!listings.containsKey(node)) {
            listings.put(node, tablesOn(node));
        }
        List<String> found = listings.get(node);
        return found.contains(configured)
                ? configured
                : found.stream()
                        .filter(configured::equalsIgnoreCase)
                        .findFirst()
                        .orElse(configured);
    }

    /** For a node that is down, the tables that are recorded. */
    private List<String> tablesOn(Node node) throws SQLException {
        try {
            return node.withHelper(
                    connection -> ddl.inspect(connection, node.schema()).tables(""));
        } catch (SQLException e) {
            if (!Connecting.isUnreachable(e)) {
                throw e;
            }
            Records records = startedFrom != null
                    ? startedFrom.records()
                    : Databases.committed(this).store().readIfThere();
            return List.copyOf(records.all(RecordKind.TABLE).keySet());
        }
    }

    String catalogTable() {
        return config.naming().catalogTable();
    }

    public Configuration config() {
        return config;
    }

    /** See {@link Foresight}. */
    public boolean isForeseen() {
        return config().naming().foreseen();
    }

    public Nodes nodes() {
        return nodes;
    }

    public Node defaultNode() {
        return nodes.defaultNode();
    }

    /** All but the default node. */
    public List<Node> otherNodes() {
        return nodes.all().stream().filter(node -> node != defaultNode()).toList();
    }

    public Syntax syntax() {
        return syntax;
    }

    public Dialect dialect() {
        return syntax.dialect();
    }

    /** The JDBC driver through which the nodes are reached. */
    public NodeDriver driver() {
        return NodeDriver.of(dialect(), config.nodes().get(0).url());
    }

    public boolean has(Feature feature) {
        return syntax.has(feature);
    }

    public SchemaDialect ddl() {
        return ddl;
    }

    public OtherSchemas otherSchemas() {
        return otherSchemas;
    }

    /** Whether one of those is on the search path of a new connection. */
    boolean searchesOtherSchemas() {
        return searchesOtherSchemas;
    }

    Inspector inspector(Connection connection, @Nullable String schema) {
        return ddl.inspect(connection, schema).including(otherSchemas);
    }

    /** The listed tables of other schemas that a name may stand for, or for a shard of, under some search path. */
    public List<TableLayout> ownersElsewhere(List<String> qualifier, String name) {
        List<TableLayout> owners = new ArrayList<>();
        for (String schema : otherSchemas.names()) {
            String filed = otherSchemas.filed(schema, name);
            TableLayout owner = configured(filed) != null ? configured(filed) : ownerOf(filed);
            if (owner != null
                    && (qualifier.isEmpty()
                            || qualifier.get(qualifier.size() - 1).equals(schema))) {
                owners.add(owner);
            }
        }
        return owners;
    }

    /** Whether a physical table is in another schema, and is nothing to the driver. */
    public boolean isUnlistedElsewhere(String filed) {
        return otherSchemas.schemaOf(filed) != null && ownerOf(filed) == null;
    }

    /** Whether it is the bare name of a listed table of another schema. */
    public boolean isUsedElsewhere(String name) {
        return otherSchemas.names().stream().anyMatch(schema -> configured(otherSchemas.filed(schema, name)) != null);
    }

    /** The bare name of the table that a shard or template belongs to, by its own bare name as a node reports it. */
    public @Nullable String bareOwnerOf(String physical) {
        TableLayout owner = ownerOf(physical);
        if (owner == null && !otherSchemas.isEmpty()) {
            owner = ownersElsewhere(List.of(), physical).stream().findFirst().orElse(null);
        }
        return owner == null ? null : owner.bareName();
    }

    public List<TableLayout> tables() {
        return followed.among(tables);
    }

    /** Whatever a reshard has made of them. */
    public List<TableLayout> configuredTables() {
        return tables;
    }

    public FollowedLayouts followed() {
        return followed;
    }

    synchronized void addToConfig(NodeConfig node) {
        config = config.withNodes(
                Stream.concat(config.nodes().stream(), Stream.of(node)).toList());
    }

    public @Nullable TableLayout configured(String name) {
        return followed.of(name, byName.get(key(name)));
    }

    /** A table that the configuration does not list is whole, on the default node. */
    public TableLayout of(String name) {
        TableLayout listed = configured(name);
        return listed != null ? listed : asConfigured(name);
    }

    /** As {@link #of}, whatever a reshard has made of it. */
    TableLayout asConfigured(String name) {
        TableLayout configured = byName.get(key(name));
        return configured != null ? configured : unlisted(name);
    }

    /** The layout that the table would have if it were not listed. */
    public TableLayout unlisted(String name) {
        // MySQL stores the name in lower case where it ignores case, and the records must have one spelling too.
        String stored = has(Feature.LOWERS_CASELESS_NAMES) && syntax.tablesIgnoreCase() ? key(name) : name;
        return new TableLayout(
                this,
                stored,
                TableConfig.of(stored, new TablePlacement.Whole(defaultNode().name())),
                List.of(defaultNode()));
    }

    /** The table that has a shard or a template of this name. */
    public @Nullable TableLayout ownerOf(String physical) {
        for (TableLayout table : tables()) {
            if (table.shardOf(physical).isPresent() || table.templateName().equalsIgnoreCase(physical)) {
                return table;
            }
        }
        return null;
    }

    /** The name of the table that has a shard or a template of this name; any other name stays as it is. */
    public String logicalName(String physical) {
        TableLayout owner = ownerOf(physical);
        return owner == null ? physical : owner.name();
    }

    /** Equal for two spellings of one table's name. */
    public String key(String name) {
        return syntax.tablesIgnoreCase() || config.naming().anyCase() ? name.toLowerCase(Locale.ROOT) : name;
    }

    /** A configured name as the database stores it. On PostgreSQL, mixed case means that it is used in quotes. */
    public String stored(String configured) {
        boolean quoted = has(Feature.MIXED_CASE_MEANS_QUOTED)
                && !config.naming().anyCase()
                && configured.chars().anyMatch(Character::isUpperCase)
                && configured.chars().anyMatch(Character::isLowerCase);
        return quoted ? configured : syntax.fold(lowersNames ? key(configured) : configured);
    }

    /** The names, quoted, with commas between them. */
    public String quoted(List<String> names) {
        return Each.join(names, ", ", syntax::quote);
    }

    public Shard physical(int index, Node node, String name) {
        String schema = otherSchemas.schemaOf(name);
        return new Shard(
                index, node, name, schema == null ? syntax.quote(name) : otherSchemas.qualified(name, schema), schema);
    }

    /** One of the driver's own tables, by its name in small letters. */
    public Shard own(Node node, String name) {
        return physical(Shard.NO_ROWS, node, syntax.fold(name));
    }

    /** A scratch table for whoever holds the table's change lock. */
    public Shard draft(TableLayout table, Node node) {
        return table.scratch(node, syntax.fold(MadeUpNames.DRAFT + MadeUpNames.digest(table.name())));
    }

    /** A table, index or sequence by the name that it is filed under, with its schema and quoted. */
    public String qualified(Node node, String name) throws SQLException {
        return physical(Shard.NO_ROWS, node, name).qualifiedName();
    }

    /** The name to give a new index, constraint or trigger on one physical table. */
    public String partName(TableLayout table, Shard shard, PartKind kind, String name) {
        return !ddl.sharesNames(kind) || shard.equals(table.model())
                ? name
                : MadeUpNames.onShard(name, table.name(), shard.name());
    }

    /** Whether a name with this qualifier is in the logical database. */
    public boolean isLogicalSchema(List<String> qualifier) throws SQLException {
        if (qualifier.size() == 1
                && qualifier.get(0).equalsIgnoreCase(config.naming().database())) {
            return true;
        }
        String schema =
                has(Feature.SCHEMAS) ? defaultNode().schema() : defaultNode().database();
        return switch (qualifier.size()) {
            case 0 -> true;
            case 1 -> schema != null && syntax.sameTable(qualifier.get(0), schema);
            case 2 ->
                has(Feature.SCHEMAS)
                        && syntax.sameTable(qualifier.get(0), defaultNode().database())
                        && isLogicalSchema(qualifier.subList(1, 2));
            default -> false;
        };
    }
}
