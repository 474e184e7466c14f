package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rules.CalendarRule;
import io.shardjdbc.rules.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The physical tables that the configuration gives one logical table, whether or not they exist. No I/O. */
public final class TableLayout {
    /** Those that have been asked for, since making a name costs as much as the rest of a statement's text. */
    private final Map<Integer, Shard> shards = new ConcurrentHashMap<>();

    private final Layout layout;
    private final String name;
    private final TableConfig config;
    private final List<Node> turns;
    private final List<Node> nodes;
    private final int shardCount;

    TableLayout(Layout layout, String name, TableConfig config, List<Node> turns) {
        this.layout = layout;
        this.name = name;
        this.config = config;
        this.turns = turns;
        this.shardCount = config.placement() instanceof TablePlacement.Sharded sharded
                ? sharded.rule().shardCount()
                : turns.size();
        this.nodes = turns.stream()
                .limit(isOpenEnded() ? turns.size() : shardCount)
                .distinct()
                .toList();
    }

    /** As the database would store it, after its schema's unless that is the default one. */
    public String name() {
        return name;
    }

    public String bareName() {
        return layout.otherSchemas().bare(name);
    }

    /** Null for the default one. */
    public @Nullable String schema() {
        return layout.otherSchemas().schemaOf(name);
    }

    /** How a name in this table's schema is filed. */
    public String beside(String bare) {
        return layout.otherSchemas().beside(name, bare);
    }

    /** A table of the driver's in this table's schema. */
    public Shard scratch(Node node, String bare) {
        return layout.physical(Shard.NO_ROWS, node, beside(bare));
    }

    public TableConfig config() {
        return config;
    }

    public boolean isSharded() {
        return config.placement() instanceof TablePlacement.Sharded;
    }

    public boolean isBroadcast() {
        return config.placement() instanceof TablePlacement.Broadcast;
    }

    /** Whether the table is one physical table on the default node, like any that the configuration does not list. */
    public boolean isLocal() {
        return config.placement() instanceof TablePlacement.Whole && nodes.contains(layout.defaultNode());
    }

    public boolean isOpenEnded() {
        return shardCount == Rule.OPEN_ENDED;
    }

    /** The number of shards or copies, or {@link Rule#OPEN_ENDED}. */
    public int shardCount() {
        return shardCount;
    }

    /** The nodes that hold rows. */
    public List<Node> nodes() {
        return nodes;
    }

    public Node nodeOf(int shard) {
        return turns.get(shard == CalendarRule.UNDATED ? 0 : shard % turns.size());
    }

    public Shard shard(int index) {
        Shard known = shards.get(index);
        return known != null ? known : shards.computeIfAbsent(index, this::name);
    }

    private Shard name(int index) {
        String physical = config.placement() instanceof TablePlacement.Sharded sharded && !layout.isForeseen()
                ? layout.stored(sharded.names().of(name, index))
                : name;
        return layout.physical(index, nodeOf(index), physical);
    }

    /** The shard that has this name on this node. */
    public OptionalInt shardOf(Node node, String physical) {
        OptionalInt index = shardOf(physical);
        if (index.isPresent() && layout.syntax().sameTable(physical, name)) {
            index = nodes.contains(node) ? OptionalInt.of(turns.indexOf(node)) : OptionalInt.empty();
        }
        return index.isPresent() && nodeOf(index.getAsInt()) == node ? index : OptionalInt.empty();
    }

    OptionalInt shardOf(String physical) {
        if (config.placement() instanceof TablePlacement.Sharded sharded) {
            OptionalInt index = sharded.names().shardOf(name, physical);
            return index.isPresent() && (isOpenEnded() || index.getAsInt() < shardCount) ? index : OptionalInt.empty();
        }
        return layout.syntax().sameTable(physical, name) ? OptionalInt.of(0) : OptionalInt.empty();
    }

    /** A physical table of this shape on the node: its first shard, or else a template that stays empty. */
    public Shard prototype(Node node) {
        return isOpenEnded() || !nodes.contains(node)
                ? layout.physical(Shard.NO_ROWS, node, layout.isForeseen() ? name : templateName())
                : shard(turns.indexOf(node));
    }

    /** Where the table would be if it were not listed. */
    public Shard unlisted() {
        return layout.physical(0, layout.defaultNode(), name);
    }

    /** The user's name for an index, constraint or sequence of the model shard. */
    public String logicalPartName(String physical) {
        return MadeUpNames.logical(physical, name, model().name());
    }

    String templateName() {
        return beside(layout.syntax().fold(MadeUpNames.fitted(MadeUpNames.TEMPLATE + bareName())));
    }

    /** The sequence that numbers the rows where the database's own cannot be used. */
    public String sequenceName() {
        return layout.syntax().fold(MadeUpNames.fitted(MadeUpNames.SEQUENCE + name));
    }

    /**
     * The default node's prototype. Its indexes, constraints and sequence have the names that they would have in a plain
     * database, so that names clash there exactly when they would, and tools can be shown it.
     */
    public Shard model() {
        return prototype(layout.defaultNode());
    }

    /** Whether the driver supplies the rows' ids, from the default node. MySQL numbers a whole table where it is. */
    public boolean hasCentralIds() {
        return isSharded() || isBroadcast() || !(isLocal() || layout.syntax().has(Feature.AUTO_INCREMENT));
    }

    /** Whether this physical table has the sequence of a serial or identity column. */
    public boolean drawsIds(Shard shard) {
        return shard.equals(model());
    }

    /** The physical tables that always exist, the model shard first: all but the shards of an open-ended rule. */
    public List<Shard> permanent() {
        List<Shard> all = new ArrayList<>(List.of(model()));
        List<Shard> others = isOpenEnded()
                ? nodes.stream().map(this::prototype).toList()
                : IntStream.range(0, shardCount).mapToObj(this::shard).toList();
        others.stream().filter(shard -> !shard.equals(all.get(0))).forEach(all::add);
        return all;
    }
}
