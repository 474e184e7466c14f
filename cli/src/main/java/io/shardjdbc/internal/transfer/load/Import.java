package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Fences;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.BulkWriter;
import io.shardjdbc.internal.transfer.bulk.Caches;
import io.shardjdbc.internal.transfer.bulk.IdCounters;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes the tables, fills them behind a fence, and then adds what needs the rows: other indexes and foreign keys, and
 * last the views, code and grants. Listed tables take no writes until all is there.
 *
 * <p>A note on the default node says how far it has come. Rows from two snapshots must not be mixed, so a run that finds
 * an unfinished load takes that back and starts again. Once all rows are in, nothing is taken back.
 */
public final class Import {
    public static final String NOTE = "import";

    private static final long ROWS_WORTH_DEFERRING = 10_000;

    private enum Phase {
        CREATING,
        LOADING,
        FINISHING
    }

    private final BulkConnections bulk;
    private final Connection logical;
    private final Cluster cluster;
    private final Catalog catalog;
    private final Inventory inventory;
    private final ImportSource source;
    private final ImportWork work;
    private final Progress progress;
    private Fields note = Fields.NONE;

    /** @param bulk shares the nodes of the logical connection */
    public Import(BulkConnections bulk, Connection logical, Inventory inventory, Progress progress)
            throws SQLException {
        this.bulk = bulk;
        this.logical = logical;
        this.cluster = logical.unwrap(Cluster.class);
        this.catalog = cluster.catalog();
        this.inventory = inventory;
        this.source = inventory.source();
        this.work = new ImportWork(inventory);
        this.progress = progress;
    }

    /** The tables whose rows an unfinished run has loaded. The next run keeps those rows or discards them. */
    public static List<String> unfinishedTables(BulkConnections bulk) throws SQLException {
        Fields note = bulk.note(NOTE);
        return note.get("phase").equals(Phase.CREATING.name()) ? List.of() : note.all("table");
    }

    /** Returns the rows of each table; nothing if an earlier run loaded them. */
    public Map<String, Long> run() throws SQLException {
        progress.expect(work.all());
        bulk.excludeOtherCommands(catalog);
        bulk.sql().prepare(logical);
        note = bulk.note(NOTE);
        Map<String, Long> rows = Map.of();
        if (!hasLoaded()) {
            takeBack();
            rows = createAndLoad();
        }
        progress.expect(work.afterLoading());
        List<String> rejected = finish();
        progress.expect(0);
        if (!rejected.isEmpty()) {
            throw Errors.refused(
                    "The rows are imported, but these statements were rejected. Correct the cause and run them with `shard sql`:\n"
                            + String.join("\n", rejected));
        }
        return rows;
    }

    /** Whether an earlier run has loaded all rows of this source. Fails if one has loaded those of another. */
    private boolean hasLoaded() throws SQLException {
        if (!isAt(Phase.FINISHING)
                || !Each.any(
                        note.all("table"),
                        table -> bulk.databases().exists(bulk.layout().of(table).model()))) {
            return false;
        } else if (!note.get("source").equals(source.identity())) {
            throw Errors.refused(
                    "The nodes have the rows of %s, but may lack its keys and triggers. Run that command again, or drop its tables."
                            .formatted(note.get("source")));
        }
        return true;
    }

    private Map<String, Long> createAndLoad() throws SQLException {
        Set<String> present = new ImportTrial(bulk, inventory).requireRoom();
        List<String> names = Each.map(inventory.tables(), table -> layout(table).name());
        note = Fields.NONE
                .with("source", source.identity())
                .withAll("table", names)
                .withAll(
                        "made",
                        Each.filter(Each.map(inventory.tables(), TableRecipe::name), name -> !present.contains(name)));
        enter(Phase.CREATING);
        try {
            create();
            Fences.raise(catalog, bulk.databases(), Each.map(inventory.tables(), this::layout), fenceReason());
            requireEmpty(names);
            enter(Phase.LOADING);
            Map<String, Long> rows = Caches.changing(catalog, names, this::load);
            enter(Phase.FINISHING);
            return rows;
        } catch (SQLException e) {
            try {
                takeBack();
            } catch (SQLException leftForTheNextRun) {
                e.addSuppressed(leftForTheNextRun);
            }
            throw catalog.logical(e);
        }
    }

    private String fenceReason() {
        return "This table is being filled by `shard " + source.command() + "`. If that was stopped, run it again.";
    }

    private void create() throws SQLException {
        progress.stage("making tables");
        List<SchemaObject> used = Each.filter(inventory.objects(), SchemaObject::usedByTables);
        List<String> present = used.isEmpty()
                ? List.of()
                : Each.map(StoredObjects.of(bulk.layout().defaultNode(), bulk).ofSchema(), SchemaObject::title);
        for (SchemaObject object : Each.filter(used, object -> !present.contains(object.title()))) {
            object.make(logical);
        }
        for (TableRecipe table : inventory.tables()) {
            for (String sql : isMade(table) ? table.creation() : List.<String>of()) {
                Queries.execute(logical, sql);
            }
            // This records a table that was there, but that the driver has not met.
            catalog.table(table.name(), bulk);
            // So a run that is killed here leaves no table that passes for an empty one.
            Fences.record(bulk.databases(), List.of(layout(table).name()), true, fenceReason());
            progress.worked(ImportWork.STATEMENT);
        }
    }

    private Map<String, Long> load() throws SQLException {
        Map<String, Long> rows = new LinkedHashMap<>();
        try (BulkWriter writer = new BulkWriter(bulk.nodes())) {
            for (TableRecipe table : inventory.tables()) {
                progress.stage("rows of " + table.name());
                SuspendedKeys keys = new SuspendedKeys(bulk);
                if (isMade(table) && source.rows(table) >= ROWS_WORTH_DEFERRING) {
                    keys.takeOff(layout(table));
                }
                rows.put(table.name(), copy(table, writer));
                progress.stage("unique keys of " + table.name());
                keys.putBack();
                new IndexTables(bulk.databases()).rebuild(layout(table));
                IdCounters.advance(bulk, catalog, bulk.table(layout(table)), source.nextId(table));
                progress.worked(work.ofUniqueKeys(table));
            }
        }
        for (String name : inventory.carried().counted()) {
            for (String sql : source.restarts(name)) {
                bulk.execute(bulk.layout().defaultNode(), sql);
            }
        }
        source.loadRest(cluster, bulk);
        return rows;
    }

    private long copy(TableRecipe from, BulkWriter writer) throws SQLException {
        Table table = bulk.table(layout(from));
        RowTarget target = new RowTarget(table, RowFormat.stored(from.shape(), bulk.dialect()), progress);
        target.writeTo(writer, bulk.databases());
        if (source.offloads() && !table.config().offload().isEmpty()) {
            target.offloadWith(cluster.caching().offload());
        }
        if (target.needsShards() && !source.knowsShards(from, bulk.layout())) {
            target.lookUpParents(bulk);
        }
        source.read(from, target);
        return target.finish();
    }

    /** Returns the statements that were rejected. */
    private List<String> finish() throws SQLException {
        List<String> listed =
                Each.filter(note.all("table"), table -> bulk.layout().configured(table) != null);
        Fences.record(bulk.databases(), listed, false, fenceReason());
        // The driver takes a table with a fence for one of its own, and would refuse the code that writes to it.
        Fences.erase(bulk.databases(), Each.filter(note.all("table"), table -> !listed.contains(table)));
        catalog.tell(note.all("table"));
        List<String> rejected = new RemainingKeys(bulk, logical, inventory, progress)
                .run(Each.filter(inventory.tables(), this::isMade));
        rejected.addAll(new RemainingObjects(bulk, logical, inventory, progress).run());
        Fences.lift(catalog, bulk.databases(), listed);
        bulk.removeNote(NOTE);
        return rejected;
    }

    private TableLayout layout(TableRecipe table) {
        return bulk.layout().of(table.name());
    }

    private boolean isMade(TableRecipe table) {
        return note.all("made").contains(table.name());
    }

    /** Leaves the nodes with none of the rows and tables that an unfinished run gave them. */
    private void takeBack() throws SQLException {
        List<String> tables = new ArrayList<>(note.all("table"));
        if (tables.isEmpty()) {
            return;
        }
        Collections.reverse(tables);
        if (isAt(Phase.LOADING)) {
            for (String table : tables) {
                empty(bulk.layout().of(table), note.all("made").contains(table));
            }
            enter(Phase.CREATING);
        }
        Fences.lift(catalog, bulk.databases(), tables);
        if (isAt(Phase.CREATING)) {
            for (String table : note.all("made")) {
                // An application may have written to it while it had no fence.
                TableLayout layout = bulk.layout().of(table);
                if (!hasRows(layout)) {
                    Queries.execute(
                            logical,
                            "DROP TABLE IF EXISTS "
                                    + bulk.layout().otherSchemas().quoted(table, bulk.dialect()));
                }
            }
        }
        bulk.removeNote(NOTE);
    }

    /** A table that was there before may have foreign keys, which TRUNCATE does not allow. */
    private void empty(TableLayout table, boolean made) throws SQLException {
        bulk.requireRecordedLayout(table);
        if (made) {
            new SuspendedKeys(bulk).remake(table);
        }
        for (Shard shard : bulk.databases().found(table)) {
            bulk.execute(shard.node(), (made ? "TRUNCATE TABLE " : "DELETE FROM ") + shard.qualifiedName());
        }
        new IndexTables(bulk.databases()).rebuild(table);
    }

    private void requireEmpty(List<String> tables) throws SQLException {
        for (String table : tables) {
            if (hasRows(bulk.layout().of(table))) {
                throw Errors.refused("An application has just written to " + table + ", and " + source.command()
                        + " overwrites no rows.");
            }
        }
    }

    private boolean hasRows(TableLayout table) throws SQLException {
        return Each.any(bulk.databases().found(table), bulk.databases()::hasRows);
    }

    private boolean isAt(Phase phase) {
        return note.get("phase").equals(phase.name());
    }

    private void enter(Phase phase) throws SQLException {
        note = note.with("phase", phase);
        bulk.saveNote(NOTE, note);
    }
}
