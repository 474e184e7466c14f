package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.ErrorNames;
import io.shardjdbc.internal.catalog.ForeignKeys;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.RowTransfer;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.TriggerRecord;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.TableDefinition;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.schema.NewForeignKeys.Declared;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import io.shardjdbc.internal.sql.ddl.ForeignKeyClause;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Carries out an {@link Alteration}: tries it on a draft, runs it on each physical table, then brings index tables and
 * foreign keys into line with the result. That last part can be repeated, so a change that is resumed simply does it all.
 */
record AlterTable(Alteration alteration) implements Command {

    @Override
    public List<TableLayout> tables() {
        return List.of(alteration.table());
    }

    @Override
    public boolean needsAutocommit() {
        return alteration.outsideTransaction;
    }

    @Override
    public List<DdlStep> steps(Databases databases) throws SQLException {
        List<DdlStep> steps = new ArrayList<>();
        statements(databases).forEach((shard, sql) -> steps.add(new DdlStep(shard.node(), sql)));
        return steps;
    }

    private Map<Shard, String> statements(Databases databases) throws SQLException {
        Map<Shard, String> statements = new LinkedHashMap<>();
        for (Shard shard : databases.all(alteration.table())) {
            String sql = alteration.statement(databases, shard);
            if (sql != null) {
                statements.put(shard, sql);
            }
        }
        return statements;
    }

    @Override
    public void run(RunningDdl change) throws SQLException {
        Journal journal = new Journal(change, alteration.table());
        if (journal.resumes(alteration.text.tokens)) {
            resume(change, journal);
        } else {
            start(change, journal);
        }
        if (!change.atomic) {
            journal.end();
            change.locks.tell(
                    alteration.mattersToOthers() ? List.of(alteration.table().name()) : List.of());
        }
    }

    private void start(RunningDdl change, Journal journal) throws SQLException {
        Table before = change.require(alteration.table());
        boolean supported = SupportedTables.holds(before, change.databases);
        Table after = alteration.reshapes() ? new AlterationTrial(change, alteration, before).run() : before;
        if (supported && after != before) {
            SupportedTables.require(after, change.databases);
            change.requireAtomicWrites(after);
        }
        List<ForeignKey> dropped = new ArrayList<>(alteration.droppedKeys);
        dropped.addAll(
                after == before ? List.of() : ForeignKeyRules.afterAlteration(change, alteration, before, after));
        List<ForeignKey> kept = new ArrayList<>(before.foreignKeys());
        kept.removeAll(dropped);
        List<Declared> added = new NewForeignKeys(change).declare(alteration.elements.foreignKeys, after, kept);
        fence(change, before, after, added, dropped);

        Map<Shard, String> statements = statements(change.databases);
        if (change.atomic) {
            dropKeys(change, dropped);
            for (Map.Entry<Shard, String> statement : statements.entrySet()) {
                Node node = statement.getKey().node();
                try {
                    change.run(new DdlStep(node, statement.getValue()));
                } catch (SQLException e) {
                    throw change.databases.refusalIfOnlyOnDefaultNode(e, alteration.table(), node);
                }
            }
            finish(change, added, supported);
            return;
        }
        Map<Shard, TableDefinition> definitions = new LinkedHashMap<>();
        for (Shard shard : change.databases.all(before.layout())) {
            definitions.put(shard, change.databases.definition(shard, false));
        }
        journal.begin(alteration.text.tokens, statements);
        try {
            dropKeys(change, dropped);
            journal.runRecorded();
            finish(change, added, supported);
        } catch (SQLException e) {
            throw undone(e, new Undo(change.databases, before, definitions), change, journal);
        }
    }

    private void resume(RunningDdl change, Journal journal) throws SQLException {
        try {
            change.locks.fence(List.of(alteration.table().name()), true);
            dropKeys(change, alteration.droppedKeys);
            journal.runRecorded();
            Table table = change.require(alteration.table());
            List<ForeignKeyClause> clauses = new ArrayList<>(alteration.elements.foreignKeys);
            clauses.removeIf(clause -> table.foreignKeys().stream()
                    .anyMatch(key -> clause.declares(key.name(), key.parent(), key.childColumns())));
            finish(change, new NewForeignKeys(change).declare(clauses, table, table.foreignKeys()), false);
        } catch (SQLException e) {
            throw midway(e);
        }
    }

    /**
     * A transaction's DDL shows all at once when it commits, to statements that were already waiting, so it always needs
     * the fence. Otherwise reads and writes go on during a change, unless they would miss an index table or a key.
     */
    private void fence(RunningDdl change, Table before, Table after, List<Declared> added, List<ForeignKey> dropped)
            throws SQLException {
        boolean indexesChange = after.isSharded()
                && (!IndexTables.missing(after).isEmpty()
                        || !new IndexTables(change.databases).unused(after).isEmpty()
                        || needsNewEntries());
        List<String> tables = new ArrayList<>();
        added.forEach(declared -> tables.add(declared.key().parent()));
        dropped.forEach(key -> tables.addAll(key.tables()));
        if (!alteration.renamedColumns.isEmpty()) {
            after.ties().forEach(key -> tables.addAll(key.tables()));
        }
        boolean strictly = indexesChange
                || added.stream().anyMatch(declared -> !declared.key().real())
                || copiesMayDiffer()
                || (!change.atomic && shiftsColumns(before, after));
        if (strictly || !tables.isEmpty() || (change.atomic && alteration.mattersToOthers())) {
            tables.add(after.name());
            change.locks.fence(tables, strictly);
        }
    }

    /** Shards that differ only in the order of their columns would be merged by position unnoticed. */
    private boolean shiftsColumns(Table before, Table after) {
        List<String> old =
                alteration.renamed(before.columns().stream().map(Column::name).toList());
        List<String> now = after.columns().stream().map(Column::name).toList();
        return after.isSharded() && old.size() == now.size() && !old.equals(now);
    }

    /** Under row security a spare entry could not be told from one whose row is hidden, so there must be none. */
    private boolean needsNewEntries() {
        return alteration.removesRows
                || !alteration.recomputedColumns.isEmpty()
                || alteration.text.tokens.hasOutsideBrackets("ENABLE", "ROW", "LEVEL", "SECURITY");
    }

    private boolean copiesMayDiffer() {
        return alteration.table().isBroadcast() && !alteration.computedColumns.isEmpty();
    }

    private static void dropKeys(RunningDdl change, List<ForeignKey> keys) throws SQLException {
        for (ForeignKey key : keys) {
            if (key.real()) {
                new ForeignKeys(change.databases).dropReal(key);
            }
            change.databases.store().remove(key);
        }
    }

    private void finish(RunningDdl change, List<Declared> added, boolean wasSupported) throws SQLException {
        Databases databases = change.databases;
        Table table = change.require(alteration.table());
        if (wasSupported) {
            SupportedTables.require(table, databases);
        }
        if (copiesMayDiffer()) {
            alignCopies(table, databases);
        }
        recordChangedKeys(databases);
        IndexTables indexTables = new IndexTables(databases);
        if (table.isSharded() && needsNewEntries()) {
            indexTables.rebuild(table.layout());
        } else if (table.isSharded()) {
            List<String> unused = indexTables.unused(table);
            indexTables.build(table, databases.withRows(table.layout()));
            indexTables.drop(unused);
        }
        NewForeignKeys keys = new NewForeignKeys(change);
        for (Declared declared : added) {
            keys.index(declared, databases.all(table.layout()));
            keys.add(declared, false);
        }
        for (ForeignKey key : alteration.validatedKeys) {
            keys.validate(key);
        }
        new ForeignKeys(databases).settle(change.locks);
        if (table.hasTriggers()
                && (!added.isEmpty() || !IndexTables.missing(table).isEmpty())) {
            Table keyed = change.require(table.layout());
            SupportedTables.requireHarmlessTriggers(keyed, keyed.ties(), databases);
        }
        new Numbering(change).altered(table, alteration);
        if (alteration.changesOwner) {
            indexTables.followOwner(table.layout());
        }
        if (table.identity() != null && alteration.elements.always != null) {
            databases.shareIdentity(table.layout());
        }
        if (alteration.changesTriggers) {
            TriggerRecord.write(databases, table.layout());
        }
    }

    private void recordChangedKeys(Databases databases) throws SQLException {
        for (ForeignKey key : databases.records().foreignKeys()) {
            ForeignKey renamed = ForeignKeyRules.renamed(key, alteration)
                    .named(alteration.renamedKeys.getOrDefault(key, key.name()))
                    .deferred(alteration.deferredKeys.getOrDefault(key, key.deferral()));
            if (!renamed.equals(key)) {
                databases.store().put(renamed);
            }
            if (!renamed.name().equals(key.name())) {
                databases.store().remove(key);
            }
        }
    }

    /** Gives every copy the values that the first one computed. */
    private void alignCopies(Table table, Databases databases) throws SQLException {
        UniqueKey primary = table.primaryKey();
        List<Column> columns = new ArrayList<>(table.columns());
        columns.removeIf(column -> column.generatedSql() != null);
        List<Column> key = primary == null ? List.of() : primary.columns();
        boolean byKey =
                primary != null && key.stream().map(Column::name).noneMatch(alteration.computedColumns::contains);
        if (byKey) {
            columns.removeAll(key);
            columns.addAll(key);
        }
        RowTransfer rows = new RowTransfer(databases, table.shard(0), columns, List.of());
        for (int index = 1; index < table.nodes().size(); index++) {
            Shard copy = table.shard(index);
            if (byKey) {
                rows.update(copy, key.size());
            } else {
                databases.execute(copy.node(), "DELETE FROM " + copy.qualifiedName());
                rows.insertInto(copy);
            }
        }
    }

    private SQLException undone(SQLException error, Undo undo, RunningDdl change, Journal journal) {
        try {
            if ((!needsNewEntries() || !journal.isPastFirstStep()) && undo.run()) {
                journal.end();
                change.catalog.announce();
                return error;
            }
        } catch (SQLException e) {
            error.addSuppressed(e);
        }
        return midway(error);
    }

    private SQLException midway(SQLException error) {
        return ErrorNames.reworded(
                error,
                message -> message + " (The change to " + alteration.table().name()
                        + " stopped midway. Remove the cause, then run the same statement again to finish it.)");
    }
}
