package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.CacheRecord;
import io.shardjdbc.internal.catalog.Counters;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Fences;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.ForeignKeys;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.SchemaError;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Renames tables, one after another. Rows stay where they are, so both names need the same layout. */
record RenameTables(Tokens tokens, List<Pair> pairs) implements Command {
    record Pair(TableLayout from, TableLayout to) {
        Shard renamed(Shard shard) {
            return shard.index() == Shard.NO_ROWS || !from.isSharded()
                    ? to.prototype(shard.node())
                    : to.shard(shard.index());
        }
    }

    static RenameTables of(Tokens tokens, List<Pair> pairs) throws SQLException {
        for (Pair pair : pairs) {
            if (!LayoutRecord.of(pair.from()).equals(LayoutRecord.of(pair.to()))) {
                throw Errors.refused(
                        ("Cannot rename %s to %s: the configuration lays the two out differently, so the rows would"
                                        + " not be found. List both names with the same key, rule and nodes first.")
                                .formatted(pair.from().name(), pair.to().name()));
            }
            if (!pair.from().config().offload().isEmpty()) {
                throw Errors.refused(
                        "Cannot rename %s while it offloads values. Run shard offload --back, then remove the option."
                                .formatted(pair.from().name()));
            }
        }
        return new RenameTables(tokens, pairs);
    }

    @Override
    public List<TableLayout> tables() {
        return pairs.stream().flatMap(pair -> Stream.of(pair.from(), pair.to())).toList();
    }

    @Override
    public List<DdlStep> steps(Databases databases) throws SQLException {
        List<DdlStep> steps = new ArrayList<>();
        for (Pair pair : pairs) {
            for (Shard shard : Removal.remains(pair.from(), databases)) {
                steps.add(renaming(databases.layout(), shard, pair.renamed(shard)));
            }
        }
        return steps;
    }

    private static DdlStep renaming(Layout layout, Shard shard, Shard renamed) throws SQLException {
        return new DdlStep(shard.node(), layout.ddl().renameTable(shard.qualifiedName(), renamed.quotedName()));
    }

    @Override
    public void run(RunningDdl change) throws SQLException {
        int first = 0;
        for (int i = pairs.size() - 1; i >= 0; i--) {
            first = new Journal(change, pairs.get(i).from()).resumes(tokens) ? i : first;
        }
        for (Pair pair : pairs.subList(first, pairs.size())) {
            rename(change, pair);
        }
        change.announce();
    }

    private void rename(RunningDdl change, Pair pair) throws SQLException {
        Databases databases = change.databases;
        Journal journal = new Journal(change, pair.from());
        List<String> both = List.of(pair.from().name(), pair.to().name());
        if (!journal.resumes(tokens)) {
            requirePossible(change, pair);
            journal.begin(tokens, Map.of());
        }
        List<ForeignKey> ties = change.records().foreignKeys().stream()
                .filter(key -> both.contains(key.child()) || both.contains(key.parent()))
                .toList();
        List<String> fenced = new ArrayList<>(both);
        ties.forEach(key -> fenced.addAll(key.tables()));
        change.locks.fence(fenced, true);
        Fences.record(
                databases,
                both,
                true,
                "Renaming %s to %s stopped midway. Run the statement again.".formatted(both.get(0), both.get(1)));
        ForeignKeys keys = new ForeignKeys(databases);
        for (ForeignKey key : ties) {
            if (key.real()
                    && key.child().equals(pair.from().name())
                    && pair.from().isSharded()) {
                keys.dropReal(key);
            }
        }
        new IndexTables(databases).drop(change.records().indexTables(pair.from().name()));
        renameShards(change, pair);
        for (ForeignKey key : ties) {
            ForeignKey renamed = renamed(key, pair, change.layout);
            if (key.real() && both.contains(key.child()) && pair.from().isSharded()) {
                keys.addReal(renamed, "");
            }
            databases.store().put(renamed);
            if (!renamed.child().equals(key.child())) {
                databases.store().remove(key);
            }
        }
        moveRecords(change, pair);
        Fences.erase(databases, both);
        journal.end();
    }

    private static void requirePossible(RunningDdl change, Pair pair) throws SQLException {
        Layout layout = change.layout;
        if (!change.databases.exists(pair.from().model())) {
            change.run(renaming(layout, pair.from().unlisted(), pair.to().model()));
        }
        if (!Removal.remains(pair.to(), change.databases).isEmpty()
                || change.databases.exists(pair.to().unlisted())) {
            throw SchemaError.TABLE_EXISTS.on(layout.dialect(), pair.to().name());
        }
        Shard model = pair.from().model();
        Table renamed = new TableAssembler(change.databases).read(pair.to(), model, change.records());
        SupportedTables.require(Objects.requireNonNull(renamed), model, change.databases);
    }

    /** The model shard goes last, since it tells the names of the others' indexes and constraints. */
    private static void renameShards(RunningDdl change, Pair pair) throws SQLException {
        Layout layout = change.layout;
        TableLayout from = pair.from();
        List<Shard> shards = Removal.remains(from, change.databases);
        List<TablePart> parts = List.of();
        if (shards.remove(from.model())) {
            shards.add(from.model());
            parts = change.databases.definition(from.model(), false).parts();
        }
        for (Shard shard : shards) {
            Shard renamed = pair.renamed(shard);
            for (TablePart part : parts) {
                if (part.isNamedObject()
                        && part.kind() != PartKind.FOREIGN_KEY
                        && layout.ddl().sharesNames(part.kind())) {
                    String logical = from.logicalPartName(part.name());
                    String newName = layout.partName(pair.to(), renamed, part.kind(), logical);
                    renamePart(change, shard, part.kind(), change.databases.nameOn(from, shard, part), newName);
                }
            }
            change.run(renaming(layout, shard, renamed));
        }
    }

    private static void renamePart(RunningDdl change, Shard shard, PartKind kind, @Nullable String name, String newName)
            throws SQLException {
        if (name == null || name.equals(newName)) {
            return;
        }
        Layout layout = change.layout;
        String sql = layout.ddl()
                .renamePart(
                        shard.qualifiedName(),
                        kind,
                        layout.syntax().quote(name),
                        layout.qualified(shard.node(), name),
                        layout.syntax().quote(newName));
        if (sql != null) {
            change.run(new DdlStep(shard.node(), sql));
        }
    }

    private static ForeignKey renamed(ForeignKey key, Pair pair, Layout layout) {
        String from = pair.from().name();
        String to = pair.to().name();
        ForeignKey renamed = key.parent().equals(from) ? key.to(to, key.parentColumns()) : key;
        if (!key.child().equals(from)) {
            return renamed;
        }
        return renamed.from(to, key.childColumns()).named(layout.ddl().renamedForeignKey(key.name(), from, to));
    }

    private static void moveRecords(RunningDdl change, Pair pair) throws SQLException {
        Databases databases = change.databases;
        Fields record = change.records().get(RecordKind.TABLE, pair.from().name());
        if (change.layout.configured(pair.to().name()) != null) {
            if (record != null) {
                databases.store().put(RecordKind.TABLE, pair.to().name(), CacheRecord.without(record));
            }
            LayoutRecord.write(databases, pair.to());
        }
        if (!pair.to().isLocal()) {
            new Counters(change.layout)
                    .rename(databases, pair.from().name(), pair.to().name());
            new IndexTables(databases).rebuild(pair.to());
            new Numbering(change).dropped(pair.from(), null);
        }
        databases.store().remove(RecordKind.TABLE, pair.from().name());
    }
}
