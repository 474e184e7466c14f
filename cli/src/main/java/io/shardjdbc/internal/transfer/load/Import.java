package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.DateShards;
import io.shardjdbc.internal.catalog.Fences;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.config.Secrets;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.bulk.CounterDialect;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.BulkWriter;
import io.shardjdbc.internal.transfer.bulk.Caches;
import io.shardjdbc.internal.transfer.bulk.IdCounters;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowPlacer;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes the tables, fills them behind a fence, and then adds what needs the rows: other indexes and foreign keys, and
 * last the views, code and grants.
 *
 * <p>A note on the default node says how far it has come. Rows from two snapshots must not be mixed, so a run that finds
 * an unfinished load takes that back and starts again. Once the fence is down applications may write, and from then on
 * nothing is taken back.
 */
public final class Import {
    static final String NOTE = "import";

    private static final long ROWS_WORTH_DEFERRING = 10_000;

    private enum Phase {
        CREATING,
        LOADING,
        FINISHING
    }

    private final BulkConnections bulk;
    private final Catalog catalog;
    private final Connection logical;
    private final PlainDatabase plain;
    private final Inventory inventory;
    private final PlainDdl definitions;
    private Fields note = Fields.NONE;

    public Import(BulkConnections bulk, Catalog catalog, Connection logical, PlainDatabase plain, Inventory inventory) {
        this.bulk = bulk;
        this.catalog = catalog;
        this.logical = logical;
        this.plain = plain;
        this.inventory = inventory;
        definitions = new PlainDdl(plain);
    }

    /** Returns the rows of each table; nothing if an earlier run loaded them. */
    public Map<String, Long> run(String url, TransferListener listener) throws SQLException {
        bulk.excludeOtherCommands(catalog);
        bulk.sql().prepare(logical);
        String source = Secrets.hide(url);
        note = bulk.note(NOTE);
        Map<String, Long> rows = Map.of();
        if (!isAt(Phase.FINISHING) || !note.get("source").equals(source)) {
            takeBack();
            rows = createAndLoad(source, listener);
        }
        Fences.lift(catalog, bulk.databases(), note.all("table"));
        List<String> rejected = new RemainingKeys(bulk, logical, plain, inventory).run(note.all("made"));
        rejected.addAll(new RemainingObjects(bulk, logical, inventory).run());
        bulk.removeNote(NOTE);
        if (!rejected.isEmpty()) {
            throw Errors.refused(
                    "The rows are imported, but these statements were rejected. Correct the cause and run them with `shard sql`:\n"
                            + String.join("\n", rejected));
        }
        return rows;
    }

    private Map<String, Long> createAndLoad(String source, TransferListener listener) throws SQLException {
        Set<String> present = new ImportTrial(bulk, plain, inventory).requireRoom();
        List<String> names = inventory.tables().stream()
                .map(table -> bulk.layout().of(table.name()).name())
                .toList();
        note = Fields.NONE
                .with("source", source)
                .withAll("table", names)
                .withAll(
                        "made",
                        inventory.tables().stream()
                                .map(PlainTable::name)
                                .filter(name -> !present.contains(name))
                                .toList());
        enter(Phase.CREATING);
        try {
            create();
            Fences.raise(
                    catalog,
                    bulk.databases(),
                    names.stream().map(bulk.layout()::of).toList(),
                    true,
                    "This table is being filled by `shard import`. If that was stopped, run it again.");
            requireEmpty(names);
            enter(Phase.LOADING);
            Map<String, Long> rows = Caches.changing(catalog, names, () -> load(listener));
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

    private void create() throws SQLException {

        List<String> present =
                Each.map(StoredObjects.of(bulk.layout().defaultNode(), bulk).ofSchema(), SchemaObject::title);
        for (SchemaObject object : inventory.objects()) {
            if (object.usedByTables() && !present.contains(object.title())) {
                object.make(logical);
            }
        }
        for (PlainTable table : inventory.tables()) {
            for (String sql :
                    note.all("made").contains(table.name()) ? definitions.creation(table) : List.<String>of()) {
                Queries.execute(logical, sql);
            }
            // This records a table that was there, but that the driver has not met.
            catalog.table(table.name(), bulk);
        }
    }

    private Map<String, Long> load(TransferListener listener) throws SQLException {
        Map<String, Long> rows = new LinkedHashMap<>();
        try (Progress progress = listener.begin("imported", inventory.estimatedRows());
                BulkWriter writer = new BulkWriter(bulk.nodes())) {
            for (PlainTable source : inventory.tables()) {
                long before = progress.done();
                SuspendedKeys keys = new SuspendedKeys(bulk);
                if (note.all("made").contains(source.name()) && source.estimatedRows() >= ROWS_WORTH_DEFERRING) {
                    keys.takeOff(bulk.layout().of(source.name()));
                }
                copy(source, writer, progress);
                keys.putBack();
                rows.put(source.name(), progress.done() - before);
            }
        }
        for (PlainTable source : inventory.tables()) {
            new IndexTables(bulk.databases()).rebuild(bulk.layout().of(source.name()));
            BigInteger next =
                    new CounterDialect(plain.dialect()).next(plain.connection(), source.name(), plain.shape(source));
            IdCounters.advance(bulk, catalog, bulk.table(bulk.layout().of(source.name())), next);
        }
        for (SchemaObject object : inventory.objects()) {
            if (object.kind().equals(SchemaObject.SEQUENCE)) {
                bulk.execute(
                        bulk.layout().defaultNode(),
                        object.restart(
                                plain.connection(),
                                plain.dialect(),
                                bulk.layout().otherSchemas()));
            }
        }
        return rows;
    }

    private void copy(PlainTable source, BulkWriter writer, Progress progress) throws SQLException {
        Table table = bulk.table(bulk.layout().of(source.name()));
        RowFormat format = plain.format(source);
        RowPlacer placer = new RowPlacer(table, format);
        Set<Shard> made = new HashSet<>();
        format.scan(plain.connection(), source.from()).countedBy(progress).forEach(row -> {
            for (Shard shard : placer.placesOf(row)) {
                if (table.layout().isOpenEnded() && made.add(shard)) {
                    DateShards.create(table.layout(), shard.index(), bulk.databases());
                }
                writer.add(shard, format, row);
            }
        });
        writer.flush();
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
                throw Errors.refused(
                        "An application has just written to " + table + ", and import overwrites no rows.");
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
