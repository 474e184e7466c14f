package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowPlacer;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One table on its way from one layout to another. Each new shard gets a physical table, its vessel: the old table of
 * its name and node where there is one, so that rows which stay are not touched, and otherwise a fresh one.
 *
 * <p>The model shard is the exception. It owns the table's sequence and the user's own index names, so the old model shard is always
 * the vessel of the new one, and is renamed at the switch if need be.
 */
final class TableMove {
    private final Table from;
    private final Table to;
    private final RowFormat format;
    private final RowPlacer placer;
    private final List<Shard> oldTables;
    private final Map<Place, Shard> oldByPlace = new HashMap<>();
    private final Map<Shard, Boolean> mayBeKept = new HashMap<>();
    private final Map<Shard, Vessel> vessels = new LinkedHashMap<>();

    /** A physical table, whatever shard it is. */
    record Place(Node node, String name) {
        static Place of(Shard shard) {
            return new Place(shard.node(), shard.name());
        }
    }

    /**
     * @param shard the new shard, under its final name
     * @param table the physical table as it is called until the switch
     * @param kept it is one of the old tables, which applications are reading
     */
    record Vessel(Shard shard, Shard table, boolean kept) {}

    /** Returns the move of a table to the connections' layout; null if the table does not exist. */
    static @Nullable TableMove of(BulkConnections bulk, TableLayout old) throws SQLException {
        Table from = bulk.peek(old);
        if (from == null) {
            return null;
        }
        Table to = new TableAssembler(bulk.databases())
                .of(bulk.layout().of(from.name()), from.model(), from.shape(), bulk.records());
        return new TableMove(from, to, bulk.databases().all(old), bulk.dialect());
    }

    private TableMove(Table from, Table to, List<Shard> oldTables, Dialect dialect) {
        this.from = from;
        this.to = to;
        this.oldTables = oldTables;
        format = RowFormat.stored(from, dialect);
        placer = new RowPlacer(to, format);
        oldTables.forEach(table -> oldByPlace.put(Place.of(table), table));
        to.layout().permanent().forEach(this::vesselOf);
    }

    String name() {
        return from.name();
    }

    Table from() {
        return from;
    }

    Table to() {
        return to;
    }

    RowFormat format() {
        return format;
    }

    /** Whether a new shard's name is that of one of the table's old physical tables, and so will be free. */
    boolean replaces(Shard shard) {
        return oldByPlace.containsKey(Place.of(shard));
    }

    /** The old tables that hold each row once. */
    List<Shard> sources() {
        return holders().stream().limit(from.isSharded() ? oldTables.size() : 1).toList();
    }

    /** The old tables that have a row of this source: itself, or every copy. */
    List<Shard> holdersOf(Shard source) {
        return from.isSharded() ? List.of(source) : holders();
    }

    private List<Shard> holders() {
        return oldTables.stream()
                .filter(table -> table.index() != Shard.NO_ROWS)
                .toList();
    }

    /** Under an open-ended rule there are more of them as rows are routed. */
    Collection<Vessel> vessels() {
        return vessels.values();
    }

    /** Whether an old table is, or under an open-ended rule may yet become, the vessel of a new shard. */
    boolean mayBeKept(Shard old) {
        return mayBeKept.computeIfAbsent(
                old,
                table -> table.equals(from.model())
                        || to.layout().shardOf(table.node(), table.name()).stream()
                                .mapToObj(to::shard)
                                .anyMatch(shard -> choose(shard).table().equals(table)));
    }

    /** The old tables that no new shard uses. */
    List<Shard> retired() {
        Set<Shard> used = vessels().stream().map(Vessel::table).collect(Collectors.toSet());
        return oldTables.stream().filter(table -> !used.contains(table)).toList();
    }

    List<Vessel> vesselsOf(@Nullable Object[] row) throws SQLException {
        List<Shard> places = placer.placesOf(row);
        return places.size() == 1
                ? List.of(vesselOf(places.get(0)))
                : places.stream().map(this::vesselOf).toList();
    }

    private Vessel vesselOf(Shard shard) {
        return vessels.computeIfAbsent(shard, this::choose);
    }

    private Vessel choose(Shard shard) {
        if (shard.equals(to.model())) {
            return new Vessel(shard, from.model(), true);
        }
        Shard old = oldByPlace.get(Place.of(shard));
        // Until the switch a fresh table has a name of the driver's, so no application or tool can take it for a shard.
        return old != null && !old.equals(from.model())
                ? new Vessel(shard, old, true)
                : new Vessel(shard, scratch("new", shard), false);
    }

    /** Where the rows for a vessel wait until the switch. A fresh one takes them at once. */
    Shard arrivals(Vessel vessel) {
        return vessel.kept() ? scratch("in", vessel.table()) : vessel.table();
    }

    /** Where the rows that are to leave a kept table are listed, by {@link #identity}. */
    Shard departures(Shard kept) {
        return scratch("out", kept);
    }

    /** Columns whose values decide which rows leave: the primary key, or else what decides their new place. */
    RowFormat identity() {
        UniqueKey key = from.primaryKey();
        boolean usable =
                key != null && key.plain() && key.columns().stream().allMatch(column -> format.indexOf(column) >= 0);
        return format.with(
                usable ? Objects.requireNonNull(key).columns() : to.isSharded() ? List.of(to.key()) : List.of());
    }

    private Shard scratch(String purpose, Shard table) {
        String name = MoveTables.PREFIX + purpose + "_" + MadeUpNames.digest(name()) + MadeUpNames.digest(table.name());
        return from.layout().scratch(table.node(), format.sql().workingName(name));
    }
}
