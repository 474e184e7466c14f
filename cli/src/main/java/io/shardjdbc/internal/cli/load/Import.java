package io.shardjdbc.internal.cli.load;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.DateShards;
import io.shardjdbc.internal.catalog.Fences;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Records.Kind;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.cli.bulk.BulkConnections;
import io.shardjdbc.internal.cli.bulk.BulkSql;
import io.shardjdbc.internal.cli.bulk.BulkWriter;
import io.shardjdbc.internal.cli.bulk.Caches;
import io.shardjdbc.internal.cli.bulk.Counters;
import io.shardjdbc.internal.cli.bulk.PlainDatabase;
import io.shardjdbc.internal.cli.bulk.PlainDatabase.PlainTable;
import io.shardjdbc.internal.cli.bulk.RowFormat;
import io.shardjdbc.internal.cli.bulk.RowPlacer;
import io.shardjdbc.internal.cli.bulk.SchemaObject;
import io.shardjdbc.internal.cli.common.ProgressBar;
import io.shardjdbc.internal.config.Secrets;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Errors;
import java.io.PrintWriter;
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
 * Makes the tables, fills them behind a fence, and then adds what needs the rows: other indexes and foreign keys.
 *
 * <p>A note on the default node says how far it has come. Rows from two snapshots must not be mixed, so a run that finds
 * an unfinished load takes that back and starts again. Once the fence is down applications may write, and from then on
 * nothing is taken back.
 */
final class Import {
    static final String NOTE = "import";

    private static final long ROWS_WORTH_DEFERRING = 10_000;

    private enum Phase {
        CREATING,
        LOADING,
        FINISHING
    }

    private final BulkConnections bench;
    private final Catalog catalog;
    private final Connection logical;
    private final PlainDatabase plain;
    private final Inventory inventory;
    private final Definitions definitions;
    private Fields note = Fields.NONE;

    Import(BulkConnections bench, Catalog catalog, Connection logical, PlainDatabase plain, Inventory inventory) {
        this.bench = bench;
        this.catalog = catalog;
        this.logical = logical;
        this.plain = plain;
        this.inventory = inventory;
        definitions = new Definitions(plain);
    }

    /** Returns the rows of each table; nothing if an earlier run loaded them. */
    Map<String, Long> run(String url, PrintWriter err) throws SQLException {
        bench.excludeOtherCommands(catalog);
        BulkSql.prepare(logical, bench.dialect());
        String source = Secrets.hide(url);
        note = bench.note(NOTE);
        Map<String, Long> rows = Map.of();
        if (!isAt(Phase.FINISHING) || !note.get("source").equals(source)) {
            takeBack();
            rows = createAndLoad(source, err);
        }
        Fences.lift(catalog, note.all("table"));
        List<String> rejected = new Finishing(bench, catalog, logical, plain, inventory).run(note.all("made"));
        bench.databases().store().remove(Kind.NOTE, NOTE);
        if (!rejected.isEmpty()) {
            throw Errors.refused(
                    "The rows are imported, but these statements were rejected. Correct the cause and run them with `shard sql`:\n"
                            + String.join("\n", rejected));
        }
        return rows;
    }

    private Map<String, Long> createAndLoad(String source, PrintWriter err) throws SQLException {
        Set<String> present = new ImportTrial(bench, plain, inventory).requireRoom();
        List<String> names = inventory.tables().stream()
                .map(table -> bench.layout().of(table.name()).name())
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
                    names.stream().map(bench.layout()::of).toList(),
                    true,
                    "This table is being filled by `shard import`. If that was stopped, run it again.");
            requireEmpty(names);
            enter(Phase.LOADING);
            Map<String, Long> rows = Caches.changing(catalog, names, () -> load(err));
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
        Connection home = bench.connection(bench.layout().defaultNode());
        List<SchemaObject> present = SchemaObject.list(home, bench.dialect());
        for (SchemaObject object : inventory.objects()) {
            if (!object.isAmong(present)) {
                Queries.execute(logical, object.creation());
            }
        }
        for (PlainTable table : inventory.tables()) {
            for (String sql :
                    note.all("made").contains(table.name()) ? definitions.creation(table) : List.<String>of()) {
                Queries.execute(logical, sql);
            }
            // This records a table that was there, but that the driver has not met.
            catalog.table(table.name(), bench);
        }
    }

    private Map<String, Long> load(PrintWriter err) throws SQLException {
        Map<String, Long> rows = new LinkedHashMap<>();
        try (ProgressBar progress = new ProgressBar(err, "imported", inventory.estimatedRows());
                BulkWriter writer = new BulkWriter(bench.nodes())) {
            for (PlainTable source : inventory.tables()) {
                long before = progress.done();
                SuspendedKeys keys = new SuspendedKeys(bench);
                if (note.all("made").contains(source.name()) && source.estimatedRows() >= ROWS_WORTH_DEFERRING) {
                    keys.takeOff(bench.layout().of(source.name()));
                }
                copy(source, writer, progress);
                keys.putBack();
                rows.put(source.name(), progress.done() - before);
            }
        }
        for (PlainTable source : inventory.tables()) {
            new IndexTables(bench.databases()).rebuild(bench.layout().of(source.name()));
            BigInteger next = Counters.next(plain.connection(), plain.dialect(), source.name(), plain.shape(source));
            Counters.advance(bench, catalog, table(source.name()), next);
        }
        for (SchemaObject object : inventory.objects()) {
            if (object.kind().equals(SchemaObject.SEQUENCE)) {
                bench.databases()
                        .execute(bench.layout().defaultNode(), object.restart(plain.connection(), plain.dialect()));
            }
        }
        return rows;
    }

    private void copy(PlainTable source, BulkWriter writer, ProgressBar progress) throws SQLException {
        Table table = table(source.name());
        RowFormat format = plain.format(source);
        RowPlacer router = new RowPlacer(table, format);
        Set<Shard> made = new HashSet<>();
        format.scan(plain.connection(), source.from()).shownOn(progress).forEach(row -> {
            for (Shard shard : router.placesOf(row)) {
                if (table.layout().isOpenEnded() && made.add(shard)) {
                    DateShards.create(table.layout(), shard.index(), bench.databases());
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
                empty(bench.layout().of(table), note.all("made").contains(table));
            }
            enter(Phase.CREATING);
        }
        Fences.lift(catalog, tables);
        if (isAt(Phase.CREATING)) {
            for (String table : note.all("made")) {
                // An application may have written to it while it had no fence.
                TableLayout layout = bench.layout().of(table);
                if (!hasRows(layout)) {
                    Queries.execute(
                            logical, "DROP TABLE IF EXISTS " + bench.dialect().quote(table));
                }
            }
        }
        bench.databases().store().remove(Kind.NOTE, NOTE);
    }

    /** A table that was there before may have foreign keys, which TRUNCATE does not allow. */
    private void empty(TableLayout table, boolean made) throws SQLException {
        bench.requireRecordedLayout(table);
        if (made) {
            new SuspendedKeys(bench).remake(table);
        }
        for (Shard shard : bench.databases().found(table)) {
            bench.databases()
                    .execute(shard.node(), (made ? "TRUNCATE TABLE " : "DELETE FROM ") + shard.qualifiedName());
        }
        new IndexTables(bench.databases()).rebuild(table);
    }

    private void requireEmpty(List<String> tables) throws SQLException {
        for (String table : tables) {
            if (hasRows(bench.layout().of(table))) {
                throw Errors.refused(
                        "An application has just written to " + table + ", and import overwrites no rows.");
            }
        }
    }

    private boolean hasRows(TableLayout table) throws SQLException {
        for (Shard shard : bench.databases().found(table)) {
            if (bench.databases().hasRows(shard)) {
                return true;
            }
        }
        return false;
    }

    private Table table(String name) throws SQLException {
        return new TableAssembler(bench.databases()).require(bench.layout().of(name));
    }

    private boolean isAt(Phase phase) {
        return note.get("phase").equals(phase.name());
    }

    private void enter(Phase phase) throws SQLException {
        note = note.with("phase", phase);
        bench.databases().store().put(Kind.NOTE, NOTE, note);
    }
}
