package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.config.ParentRule;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table on its way from one layout to another. Every shard of the new layout is a fresh table, except those that
 * {@linkplain #stays stay}. So no table ever has a row that its readers must not see.
 */
final class TableMove {
    private static final int MOST_NAMING_COLUMNS = 12;

    /** The kinds whose values in transit compare as the database sorts them. */
    private static final Set<Kind> SORTABLE =
            EnumSet.complementOf(EnumSet.of(Kind.FLOAT, Kind.ENUM, Kind.JSON, Kind.BIT, Kind.OTHER));

    final Table from;
    final Table to;

    /** What is written to a new shard. */
    final RowFormat stored;

    /** What is read from an old one: that, and the generated columns that keys have. */
    final RowFormat read;

    /**
     * What names a changed row: a key, or for want of one the short columns, and both shard keys. Rows that share it are
     * copied again together.
     */
    final RowFormat identity;

    /** The keys that get an index table. */
    final List<UniqueKey> indexed;

    private final @Nullable UniqueKey rowKey;
    private final boolean keepsShards;

    /** @param withChildren whether rows of other tables are placed by this one's, so that all its changes must be seen */
    TableMove(Table from, Table to, boolean withChildren, Dialect dialect) {
        this.from = from;
        this.to = to;
        indexed = IndexTables.missing(to);
        rowKey = Each.find(
                from.uniqueKeys(), key -> key.plain() && key.columns().stream().noneMatch(Column::nullable));
        stored = RowFormat.stored(from, dialect);
        identity = stored.with(Stream.of(namingColumns(), keyOf(from), keyOf(to))
                .flatMap(List::stream)
                .distinct()
                .toList());
        read = stored.with(Stream.concat(
                        Stream.of(stored.columns(), identity.columns()),
                        indexed.stream().map(key -> key.entryColumns(to.key())))
                .flatMap(List::stream)
                .distinct()
                .toList());
        boolean sameRule = from.isSharded()
                && to.isSharded()
                && from.key().equals(to.key())
                && to.rule().findsRows()
                && ruleOf(from).equals(ruleOf(to));
        keepsShards = !withChildren && indexed.isEmpty() && (sameRule || (from.isBroadcast() && to.isBroadcast()));
    }

    private List<Column> namingColumns() {
        return rowKey != null
                ? Each.filter(rowKey.columns(), column -> column.type().kind() != Kind.FLOAT)
                : stored.columns().stream()
                        .filter(column -> SORTABLE.contains(column.type().kind())
                                && !column.type().isUnbounded())
                        .limit(MOST_NAMING_COLUMNS)
                        .toList();
    }

    private static List<Column> keyOf(Table table) {
        return table.isSharded() ? List.of(table.key()) : List.of();
    }

    private static String ruleOf(Table table) {
        return LayoutRecord.of(table.layout()).get("rule");
    }

    String name() {
        return from.name();
    }

    boolean renamesModel() {
        return !from.model().name().equals(to.model().name());
    }

    /** Whether the node has all rows in one table, and will not afterwards. */
    boolean takesRowsFrom(Node node) {
        return !from.isSharded()
                && from.nodes().contains(node)
                && (to.isSharded() || !to.nodes().contains(node));
    }

    /** The key in whose order a shard can be read piece by piece; null if there is none. */
    @Nullable
    RowFormat order() {
        return rowKey != null
                        && rowKey.columns().stream()
                                .allMatch(column ->
                                        SORTABLE.contains(column.type().kind()))
                ? stored.with(rowKey.columns())
                : null;
    }

    /** A new index table's entries must be found again when their rows change. */
    boolean canFollowChanges() {
        return indexed.stream()
                .allMatch(key -> !key.entryKey().isEmpty()
                        && key.entryKey().stream()
                                .noneMatch(column -> column.type().kind() == Kind.FLOAT));
    }

    /** Whether all rows whose shard keys the database holds equal are in the one shard that the rule names. */
    static boolean keepsEqualKeysTogether(Table table) {
        return table.isSharded()
                && table.rule().findsRows()
                && (table.key().type().kind() != Kind.TEXT || table.rule().foldsText());
    }

    /** Whether a physical table of either layout has the same rows, name and node in both, and so is not touched. */
    boolean stays(Shard shard) {
        return keepsShards
                && has(from.layout(), shard)
                && has(to.layout(), shard)
                && isSameTable(shard, from.model()) == isSameTable(shard, to.model());
    }

    private static boolean has(TableLayout table, Shard shard) {
        if (shard.index() == Shard.NO_ROWS) {
            return table.permanent().contains(shard);
        }
        return table.isSharded()
                ? table.shard(shard.index()).equals(shard)
                : table.nodes().contains(shard.node());
    }

    static boolean isSameTable(Shard one, Shard other) {
        return one.node() == other.node() && one.name().equals(other.name());
    }

    /** The old physical tables that go. Under an open-ended rule, applications may add to them. */
    List<Shard> retiring(Databases databases) throws SQLException {
        return Each.filter(databases.all(from.layout()), shard -> !stays(shard));
    }

    /** The old physical tables that hold each row to be copied once. */
    List<Shard> sources(Databases databases) throws SQLException {
        if (from.isSharded()) {
            return Each.filter(retiring(databases), shard -> shard.index() != Shard.NO_ROWS);
        }
        boolean copies = Each.any(to.layout().permanent(), shard -> shard.index() != Shard.NO_ROWS && !stays(shard));
        return from.copies().stream()
                .filter(copy -> copies || to.layout().isOpenEnded())
                .sorted(Comparator.comparing(copy -> copy.node().name()))
                .limit(1)
                .toList();
    }

    /** Of the rows to be copied, by the servers' statistics. */
    long estimatedRows(BulkConnections bulk) throws SQLException {
        List<Shard> sources = sources(bulk.databases());
        long rows = 0;
        for (Node node : from.nodes()) {
            for (PlainTable table : PlainTable.list(
                    bulk.connection(node), bulk.dialect(), bulk.layout().otherSchemas())) {
                boolean isSource = Each.any(
                        sources,
                        source -> source.node() == node && source.name().equals(table.name()));
                rows += isSource ? Math.max(0, table.estimatedRows()) : 0;
            }
        }
        return rows;
    }

    /** How many are likely to be on other nodes afterwards. */
    long indexTablesToSpread() {
        if (!to.isSharded() || to.nodes().size() == 1) {
            return 0;
        }
        return to.nodes().equals(from.nodes())
                ? indexed.size()
                : to.uniqueKeys().stream().filter(to::needsIndexTable).count();
    }

    @Nullable
    ParentRule parentRule() {
        return to.isSharded() && to.rule() instanceof ParentRule rule ? rule : null;
    }
}
