package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.bulk.SwitchDialect;
import io.shardjdbc.internal.dialect.schema.TableDefinition;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The physical tables that one table is to have, and its new index tables, while they are filled under other names. */
final class NewShards {
    private final BulkConnections bulk;
    private final MoveTables tables;
    private final TableMove move;
    private final SwitchDialect dialect;
    private final TableDefinition definition;

    /** By the shard that each is to become. */
    private final Map<Shard, Shard> fresh = new LinkedHashMap<>();

    private final Map<UniqueKey, Shard> indexTables = new LinkedHashMap<>();

    NewShards(MoveTables tables, TableMove move) throws SQLException {
        this.bulk = tables.bulk();
        this.tables = tables;
        this.move = move;
        this.dialect = new SwitchDialect(bulk.layout().syntax());
        this.definition = bulk.databases().definition(move.from.model(), false);
        TableLayout layout = move.to.layout();
        List<Shard> shards = new ArrayList<>(layout.permanent());
        for (Node node : layout.isOpenEnded() ? layout.nodes() : List.<Node>of()) {
            shards.addAll(Each.map(tables.freshOn(layout, node), layout::shard));
        }
        Each.filter(shards, shard -> !move.stays(shard))
                .forEach(shard -> fresh.put(shard, tables.fresh(layout, shard)));
        move.indexed.forEach(key -> indexTables.put(key, new IndexTables(bulk.databases()).unrecorded(move.to, key)));
    }

    /** The old model shard's, without its counters. */
    TableDefinition definition() {
        return definition;
    }

    /** The table in which each shard is filled. Under an open-ended rule there are more of them as rows arrive. */
    Map<Shard, Shard> all() {
        return fresh;
    }

    /** As {@link #all}, without the templates. */
    Map<Shard, Shard> withRows() {
        Map<Shard, Shard> shards = new LinkedHashMap<>(fresh);
        shards.keySet().removeIf(shard -> shard.index() == Shard.NO_ROWS);
        return shards;
    }

    Map<UniqueKey, Shard> indexTables() {
        return indexTables;
    }

    void create() throws SQLException {
        Set<Node> rehearsed = new HashSet<>();
        for (Shard shard : fresh.keySet()) {
            create(shard);
            if (rehearsed.add(shard.node())) {
                rehearseTriggers(tableOf(shard));
            }
        }
        for (UniqueKey key : move.indexed) {
            new IndexTables(bulk.databases()).createUnrecorded(move.to, key, move.from.model());
        }
    }

    /** Makes it if it is that of a new period. */
    Shard tableOf(Shard shard) throws SQLException {
        if (move.stays(shard)) {
            throw Errors.refused(
                    "A row of %s belongs in %s, and is in another shard. `shard verify` names it; move it first."
                            .formatted(move.name(), shard.place()));
        } else if (!fresh.containsKey(shard)) {
            create(shard);
            fresh.put(shard, tables.fresh(move.to.layout(), shard));
        }
        return Objects.requireNonNull(fresh.get(shard));
    }

    /** Without the triggers, which would change rows as they arrive. */
    private void create(Shard shard) throws SQLException {
        Databases databases = bulk.databases();
        Shard table = tables.fresh(move.to.layout(), shard);
        boolean counts = move.to.layout().drawsIds(shard) && !dialect.movesSequences();
        TableDefinition parts = counts ? databases.definition(move.from.model(), true) : definition;
        Shard neighbour = move.from.prototype(shard.node());
        Set<String> taken = namesThatStayTaken(shard.node());
        try {
            databases.create(
                    table,
                    parts.only(part -> !dialect.concernsTrigger(part)),
                    part -> isRenamed(part) ? workingName(shard, part) : freeName(shard, part, taken),
                    databases.exists(neighbour) ? databases.handOver(table, neighbour) : List.of());
        } catch (SQLException e) {
            throw databases.refusalIfOnlyOnDefaultNode(e, move.to.layout(), shard.node());
        }
    }

    /** On MySQL and MariaDB a failure at the switch could not be undone. */
    private void rehearseTriggers(Shard table) throws SQLException {
        String name = tables.name(move.to.layout(), "trial");
        for (TablePart part : definition.parts()) {
            if (part.kind() == PartKind.TRIGGER) {
                dialect.run(bulk.connection(table.node()), dialect.addTrigger(part, name, table.qualifiedName()), true);
                bulk.execute(
                        table.node(), bulk.layout().ddl().dropPart(table.qualifiedName(), part.kind(), name, name));
            }
        }
    }

    /** Whether the part has a name that the old shards may be using, and so gets it only at the switch. */
    boolean isRenamed(TablePart part) {
        return sharesName(part) && bulk.layout().ddl().renamePart("", part.kind(), "", "", "") != null;
    }

    private boolean sharesName(TablePart part) {
        return part.isNamedObject()
                && part.kind() != PartKind.FOREIGN_KEY
                && part.kind() != PartKind.TRIGGER
                && bulk.layout().ddl().sharesNames(part.kind());
    }

    String workingName(Shard shard, TablePart part) {
        return tables.name(move.to.layout(), MadeUpNames.digest("new " + shard.name() + " " + part.name()));
    }

    String finalName(Shard shard, TablePart part) {
        return bulk.layout().partName(move.to.layout(), shard, part.kind(), logicalName(part));
    }

    private String logicalName(TablePart part) {
        return move.from.layout().logicalPartName(part.name());
    }

    /** MySQL can neither rename a check nor let two tables share its name, so one of the shard's other names must do. */
    private String freeName(Shard shard, TablePart part, Set<String> taken) {
        List<String> usual =
                List.of(finalName(shard, part), MadeUpNames.onShard(logicalName(part), move.name(), shard.name()));
        String free = Each.find(usual, name -> !sharesName(part) || !taken.contains(name));
        return free != null
                ? free
                : MadeUpNames.onShard(logicalName(part), move.name(), shard.name() + "_" + tables.id());
    }

    private Set<String> namesThatStayTaken(Node node) throws SQLException {
        Set<String> names = new HashSet<>();
        if (Each.any(definition.parts(), part -> sharesName(part) && !isRenamed(part))) {
            for (Shard old : Each.filter(move.retiring(bulk.databases()), shard -> shard.node() == node)) {
                names.addAll(Each.map(bulk.databases().definition(old, false).parts(), TablePart::name));
            }
        }
        return names;
    }

    /** Those that have rows, and the index tables. */
    List<Shard> filled() {
        return Stream.concat(withRows().values().stream(), indexTables.values().stream())
                .toList();
    }
}
