package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.rules.Rule;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A logical table as it was at one version of the catalog. Immutable. */
public final class Table {

    /** How a sharded table's rows are placed. The rule folds text as the key's collation does. */
    record Sharding(Column key, Rule rule) {}

    /** The table's constraints, and why it takes no writes for now if that is so. */
    record Constraints(
            List<UniqueKey> uniqueKeys,
            List<ForeignKey> foreignKeys,
            List<ForeignKey> referencedBy,
            Set<TableShape.Event> triggers,
            @Nullable Identity identity,
            @Nullable String fence,
            @Nullable String misconfiguration,
            CacheOptions inRedis) {}

    private final TableLayout layout;
    private final Syntax syntax;
    private final TableShape shape;
    private final List<Column> columns;
    private final @Nullable Sharding sharding;
    private final Constraints constraints;

    Table(
            TableLayout layout,
            Syntax syntax,
            TableShape shape,
            List<Column> columns,
            @Nullable Sharding sharding,
            Constraints constraints) {
        this.layout = layout;
        this.syntax = syntax;
        this.shape = shape;
        this.columns = columns;
        this.sharding = sharding;
        this.constraints = constraints;
    }

    public String name() {
        return layout.name();
    }

    /** Made up, with no options, for a table that the configuration does not list. */
    public TableConfig config() {
        return layout.config();
    }

    public TableLayout layout() {
        return layout;
    }

    /** The shape of the model shard, under its physical names. */
    public TableShape shape() {
        return shape;
    }

    public boolean isSharded() {
        return layout.isSharded();
    }

    public boolean isBroadcast() {
        return layout.isBroadcast();
    }

    public boolean isView() {
        return shape.view();
    }

    public boolean hasTriggers() {
        return !constraints.triggers().isEmpty();
    }

    public boolean hasTrigger(TableShape.Event event) {
        return constraints.triggers().contains(event);
    }

    /** Whether policies may hide rows. {@link Databases#hidesRows} tells whether they do, from one session. */
    public boolean hasRowSecurity() {
        return shape.rowSecurity();
    }

    /** Only for a sharded table. */
    public Rule rule() {
        return Objects.requireNonNull(sharding, "not sharded").rule();
    }

    /** Only for a sharded table. */
    public Column key() {
        return Objects.requireNonNull(sharding, "not sharded").key();
    }

    /** The nodes that hold rows. */
    public List<Node> nodes() {
        return layout.nodes();
    }

    /** A broadcast table's shard i is its copy on the i-th of its nodes; a whole table has shard 0. */
    public Shard shard(int index) {
        return layout.shard(index);
    }

    /** A physical table of this shape that always exists on the node, which is the default node or one of its own. */
    public Shard prototype(Node node) {
        return layout.prototype(node);
    }

    /** See {@link TableLayout#model}. */
    public Shard model() {
        return layout.model();
    }

    public List<Column> columns() {
        return columns;
    }

    /** The columns of these names, all of which it must have. */
    public List<Column> columns(List<String> names) {
        return Each.map(names, name -> Objects.requireNonNull(column(name), name));
    }

    /** One physical table on each node, for a table that is not sharded. */
    public List<Shard> copies() {
        return IntStream.range(0, nodes().size()).mapToObj(this::shard).toList();
    }

    public @Nullable Column column(String name) {
        return find(columns, name, syntax);
    }

    static @Nullable Column find(List<Column> columns, String name, Syntax syntax) {
        for (Column column : columns) {
            if (syntax.sameColumn(column.name(), name)) {
                return column;
            }
        }
        return null;
    }

    /** The column that the configuration means by this name, which it gives without regard to quoting or case. */
    public @Nullable Column configuredColumn(String name) {
        return findConfigured(columns, name, syntax);
    }

    static @Nullable Column findConfigured(List<Column> columns, String name, Syntax syntax) {
        Column exact = find(columns, name, syntax);
        return exact != null
                ? exact
                : Each.find(columns, column -> column.name().equalsIgnoreCase(name));
    }

    public @Nullable UniqueKey primaryKey() {
        List<UniqueKey> keys = uniqueKeys();
        return !keys.isEmpty() && keys.get(0).primary() ? keys.get(0) : null;
    }

    /** The primary key comes first. */
    public List<UniqueKey> uniqueKeys() {
        return constraints.uniqueKeys();
    }

    /** Whether rows with equal values of this key could live on different shards, and the driver must prevent it. */
    public boolean needsIndexTable(UniqueKey unique) {
        return sharding != null
                && config().globalUnique()
                && !(rule().findsRows() && unique.columns().contains(key()));
    }

    public List<ForeignKey> foreignKeys() {
        return constraints.foreignKeys();
    }

    /** Real keys between two unlisted tables are left out. */
    public List<ForeignKey> referencedBy() {
        return constraints.referencedBy();
    }

    /** The keys from and to the table, each once. */
    public List<ForeignKey> ties() {
        return Stream.concat(foreignKeys().stream(), referencedBy().stream())
                .distinct()
                .toList();
    }

    public @Nullable Identity identity() {
        return constraints.identity();
    }

    /** What every writer is known to keep right in Redis. */
    public CacheOptions inRedis() {
        return constraints.inRedis();
    }

    /** Fails while the table's rows are being moved to a new layout, or if this process would not write them rightly. */
    public void requireWritable() throws SQLException {
        if (constraints.misconfiguration() != null) {
            throw Errors.configuration(constraints.misconfiguration());
        }
        if (constraints.fence() != null) {
            throw Errors.refused(constraints.fence());
        }
    }

    /** The nodes that hold its rows or their entries. */
    public Set<Node> nodesWithEntries() {
        Set<Node> all = new LinkedHashSet<>(nodes());
        for (UniqueKey key : uniqueKeys()) {
            for (IndexTable index = key.indexTable(); index != null; index = index.next()) {
                index.parts().forEach(part -> all.add(part.node()));
            }
        }
        return all;
    }

    /** Whether a write that was planned for an earlier version of this table still keeps all of its keys. */
    public boolean isWrittenLike(Table earlier) {
        return columns.equals(earlier.columns)
                && Objects.equals(identity(), earlier.identity())
                && uniqueKeys().equals(earlier.uniqueKeys())
                && foreignKeys().equals(earlier.foreignKeys())
                && referencedBy().equals(earlier.referencedBy());
    }

    /** Whether rows of the two tables with equal keys are always in shards of one number, on one node. */
    public boolean colocatedWith(Table other) {
        return sharding != null
                && other.sharding != null
                && rule().findsRows()
                && rule().equals(other.rule())
                && key().type().kind() == other.key().type().kind()
                && sameNodes(other.layout);
    }

    private boolean sameNodes(TableLayout other) {
        // Both lists of nodes repeat, so they agree for ever if they agree for the product of their lengths.
        int period = config().placement().nodes().size()
                * other.config().placement().nodes().size();
        int compared = layout.isOpenEnded() ? period : Math.min(period, layout.shardCount());
        for (int shard = 0; shard < compared; shard++) {
            if (layout.nodeOf(shard) != other.nodeOf(shard)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public String toString() {
        return name();
    }
}
