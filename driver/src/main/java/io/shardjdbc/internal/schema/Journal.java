package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** The record of a change to one table that is not atomic, by which running the statement again finishes it. */
record Journal(RunningDdl change, TableLayout table) {

    /** Whether this very statement was left unfinished. Fails if another was. */
    boolean resumes(Tokens tokens) throws SQLException {
        Fields unfinished = change.records().get(RecordKind.UNFINISHED, table.name());
        if (unfinished == null || unfinished.isTrue("absent")) {
            return false;
        }
        if (!unfinished.get("wording").equalsIgnoreCase(tokens.wording())) {
            throw Errors.refused(
                    "An earlier change to %s stopped midway. Run it again to finish it, or drop the table: %s"
                            .formatted(table.name(), unfinished.get("statement")));
        }
        return true;
    }

    /** Until {@link #end}, the table counts as absent, and whatever physical tables it has are debris. */
    void beginAbsence(Tokens tokens) throws SQLException {
        // Statements reach a local table without asking the catalog, so it may get rows at any time.
        if (!table.isLocal()) {
            begin(tokens, Fields.NONE.with("absent", true));
        }
    }

    /** The statements are recorded because they cannot be worked out again from a half-changed table. */
    void begin(Tokens tokens, Map<Shard, String> statements) throws SQLException {
        List<String> nodes =
                statements.keySet().stream().map(shard -> shard.node().name()).toList();
        List<String> tables = statements.keySet().stream().map(Shard::name).toList();
        Fields places = Fields.NONE.withAll("node", nodes).withAll("table", tables);
        begin(tokens, places.withAll("sql", List.copyOf(statements.values())));
    }

    private void begin(Tokens tokens, Fields fields) throws SQLException {
        if (!change.atomic) {
            Fields record = fields.with("statement", tokens.text(tokens.all())).with("wording", tokens.wording());
            change.databases.store().remove(RecordKind.PROGRESS, table.name());
            change.databases.store().put(RecordKind.UNFINISHED, table.name(), record);
        }
    }

    /**
     * Runs the recorded statements that have not run. A process may die between a statement and the note of it, so the
     * note comes first, with a digest of the physical table: if that has changed, the statement ran.
     */
    void runRecorded() throws SQLException {
        Records records = change.records();
        Fields unfinished = records.content(RecordKind.UNFINISHED, table.name());
        Fields progress = records.get(RecordKind.PROGRESS, table.name());
        List<String> nodes = unfinished.all("node");
        List<String> tables = unfinished.all("table");
        List<String> statements = unfinished.all("sql");
        int started = progress == null ? 0 : Integer.parseInt(progress.get("step"));
        for (int step = started; step < statements.size(); step++) {
            Shard shard = change.layout.physical(0, change.layout.nodes().named(nodes.get(step)), tables.get(step));
            String before = change.databases.inspect(
                    shard.node(),
                    inspector -> MadeUpNames.digest(
                            inspector.definition(shard.name(), true) + inspector.storage(shard.name())));
            if (progress == null || step > started || progress.get("before").equals(before)) {
                Fields note = Fields.NONE.with("step", step).with("before", before);
                change.databases.store().put(RecordKind.PROGRESS, table.name(), note);
                if (table.isBroadcast() && shard.node() != table.nodeOf(0)) {
                    change.runUncounted(new DdlStep(shard.node(), statements.get(step)));
                } else {
                    change.run(new DdlStep(shard.node(), statements.get(step)));
                }
            }
        }
    }

    /** Whether some physical table has been changed for certain. */
    boolean isPastFirstStep() throws SQLException {
        Fields progress = change.records().get(RecordKind.PROGRESS, table.name());
        return progress != null && !progress.get("step").equals("0");
    }

    void end() throws SQLException {
        if (!change.atomic) {
            // Without its records the version would be the old one again, until the change is announced.
            change.databases.store().touch();
        }
        change.databases.store().remove(RecordKind.UNFINISHED, table.name());
        change.databases.store().remove(RecordKind.PROGRESS, table.name());
    }
}
