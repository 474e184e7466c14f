package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.ReshardNote;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Switchover;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.bulk.SwitchDialect;
import io.shardjdbc.internal.dialect.bulk.SwitchDialect.Step;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Writes the statements of a {@link Switchover}. What it must ask the nodes, it asks before the fence goes up. */
final class SwitchPlan {
    private final BulkConnections bulk;
    private final MoveTables tables;
    private final List<RowCopier> moves;
    private final SwitchDialect dialect;

    /** What each of the tables that go is renamed to, shards and index tables alike. */
    private final Map<Shard, Shard> retired = new LinkedHashMap<>();

    private final Map<Node, List<Step>> first = new LinkedHashMap<>();
    private final List<Step> last = new ArrayList<>();
    private final Map<String, Fields> indexes = new LinkedHashMap<>();
    private final List<String> views;
    private final List<String> viewStatements;

    /** The caller holds the change locks of the tables and of views. */
    SwitchPlan(MoveTables tables, List<RowCopier> moves, ViewHandover handover) throws SQLException {
        this.bulk = tables.bulk();
        this.tables = tables;
        this.moves = moves;
        this.dialect = new SwitchDialect(bulk.layout().syntax());
        this.views = handover.over(Each.map(moves, table -> table.move.name()));
        this.viewStatements = new ArrayList<>(handover.statements(Each.map(moves, table -> table.move)));
        viewStatements.addAll(
                dialect.recompileViews(bulk.databases().inspect(bulk.layout().defaultNode(), Inspector::code).stream()
                        .filter(code -> code.kind().equals("view"))
                        .map(code -> quote(code.name()))
                        .toList()));
        for (RowCopier table : moves) {
            retireShards(table);
            replaceIndexTables(table);
            if (!table.move.stays(table.move.from.model())) {
                moveCounters(table.move);
            }
        }
    }

    /** The recorded views of the moving tables. */
    List<String> views() {
        return views;
    }

    /** The tables in use that the switch renames. */
    List<Shard> retiring() {
        return List.copyOf(retired.keySet());
    }

    private void retireShards(RowCopier table) throws SQLException {
        TableLayout layout = table.move.from.layout();
        for (Shard shard : table.move.retiring(bulk.databases())) {
            List<Step> steps = stepsOn(first, shard.node());
            for (TablePart part : bulk.databases().definition(shard, false).parts()) {
                if (part.kind() == PartKind.TRIGGER) {
                    steps.addAll(Step.of(dialect.freeTriggerName(quote(part.name()))));
                } else if (table.shards.isRenamed(part)) {
                    String spare = tables.name(layout, MadeUpNames.digest("old " + shard.name() + " " + part.name()));
                    steps.add(renamePart(layout, shard, part, part.name(), spare));
                }
            }
            Shard aside = tables.retired(layout, shard);
            retired.put(shard, aside);
            if (!shard.equals(layout.model())) {
                steps.add(rename(shard, aside));
            }
        }
    }

    /** Entries lead to a key and not to a shard, so an index table changes only if the key does. */
    private void replaceIndexTables(RowCopier table) throws SQLException {
        TableMove move = table.move;
        IndexTables indexTables = new IndexTables(bulk.databases());
        for (String name : indexTables.unused(move.to)) {
            Fields record = Objects.requireNonNull(bulk.records().get(RecordKind.INDEX, name));
            indexes.put(name, Fields.NONE);
            for (Shard part : Each.filter(indexTables.parts(name, record), bulk.databases()::exists)) {
                Shard aside = move.from
                        .layout()
                        .scratch(part.node(), tables.name(move.from.layout(), MadeUpNames.digest(part.name())));
                retired.put(part, aside);
                stepsOn(first, part.node()).add(rename(part, aside));
            }
        }
        table.shards
                .indexTables()
                .forEach((key, index) -> indexes.put(index.name(), indexTables.recordOf(move.to, key)));
    }

    private void moveCounters(TableMove move) throws SQLException {
        if (!dialect.movesSequences() && bulk.layout().has(Feature.AUTO_INCREMENT)) {
            return;
        }
        Shard model = move.to.model();
        Identity identity = move.from.identity();
        for (TableShape.ColumnShape field :
                dialect.movesSequences() ? move.from.shape().fields() : List.<TableShape.ColumnShape>of()) {
            TableShape.IdCounter counter = field.counter();
            if (counter == null) {
                continue;
            }
            Shard spare = move.from
                    .layout()
                    .scratch(
                            model.node(),
                            tables.name(move.from.layout(), MadeUpNames.digest("counter " + field.name())));
            last.addAll(Step.of(dialect.moveSequence(
                    bulk.connection(model.node()),
                    field,
                    model.qualifiedName(),
                    List.of(spare.qualifiedName(), quote(spare.bareName())))));
            // For shards that were adopted, the driver draws from a sequence that is named after the old model shard's.
            if (identity != null
                    && identity.column().name().equals(field.name())
                    && identity.sequence() != null
                    && counter.sequence() != null) {
                last.add(new Step(null, dialect.overtake(counter.sequence(), identity.sequence())));
            }
        }
        if (identity != null && identity.always()) {
            // The driver supplies the ids of a table with central ids.
            last.add(new Step(
                    null,
                    "ALTER TABLE %s ALTER COLUMN %s SET GENERATED %s"
                            .formatted(
                                    model.qualifiedName(),
                                    quote(identity.column().name()),
                                    move.to.layout().hasCentralIds() ? "BY DEFAULT" : "ALWAYS")));
        }
    }

    /** Asks the nodes nothing. Call it when no more date shards can be added to the new layouts. */
    Switchover switchover(ReshardNote note) throws SQLException {
        Map<Node, List<Step>> steps = new LinkedHashMap<>();
        first.forEach((node, some) -> stepsOn(steps, node).addAll(some));
        for (RowCopier table : moves) {
            if (!table.move.stays(table.move.from.model())) {
                retireModel(table.move, stepsOn(steps, bulk.layout().defaultNode()));
            }
            for (Map.Entry<Shard, Shard> shard : table.shards.all().entrySet()) {
                install(
                        table,
                        shard.getKey(),
                        shard.getValue(),
                        stepsOn(steps, shard.getKey().node()));
            }
            if (!table.move.stays(table.move.from.model())) {
                stepsOn(steps, bulk.layout().defaultNode()).addAll(Step.of(dialect.moveViews()));
            }
        }
        stepsOn(steps, bulk.layout().defaultNode()).addAll(last);
        Map<String, List<String>> statements = new LinkedHashMap<>();
        for (Map.Entry<Node, List<Step>> node : steps.entrySet()) {
            node.getValue().add(rename(tables.marker(node.getKey()), tables.common(node.getKey(), "switched")));
            statements.put(node.getKey().name(), dialect.statements(node.getValue()));
        }
        return new Switchover(
                tables.marker(bulk.layout().defaultNode()).name(),
                statements,
                note.layouts(),
                indexes,
                views,
                viewStatements);
    }

    /** Its views are read while it has the name that they are to use. */
    private void retireModel(TableMove move, List<Step> steps) throws SQLException {
        Shard old = move.from.model();
        Shard aside = Objects.requireNonNull(retired.get(old));
        if (dialect.viewsFollowTables() && move.renamesModel()) {
            steps.add(rename(old, move.to.model()));
            old = move.to.model();
        }
        steps.addAll(Step.of(dialect.rememberViews(old.qualifiedName())));
        steps.add(rename(old, aside));
    }

    private void install(RowCopier table, Shard shard, Shard fresh, List<Step> steps) throws SQLException {
        NewShards shards = table.shards;
        List<TablePart> parts = shards.definition().parts();
        for (TablePart part : parts) {
            String name = shards.finalName(shard, part);
            if (dialect.concernsTrigger(part)) {
                steps.addAll(Step.of(dialect.addTrigger(part, quote(name), fresh.qualifiedName())));
            } else if (shards.isRenamed(part)) {
                steps.add(renamePart(table.move.to.layout(), fresh, part, shards.workingName(shard, part), name));
            }
        }
        steps.add(rename(fresh, shard));
    }

    /** On PostgreSQL: runs a node's statements, drops what they retire, and undoes it all. */
    void rehearse(Switchover switchover, Node node, Connection connection) throws SQLException {
        List<String> statements =
                new ArrayList<>(Objects.requireNonNull(switchover.statements().get(node.name())));
        statements.addAll(node == bulk.layout().defaultNode() ? viewStatements : List.of());
        BriefLocks.namesOn(node, List.copyOf(retired.values())).forEach(name -> statements.add("DROP TABLE " + name));
        dialect.run(connection, statements, false);
    }

    private Step rename(Shard from, Shard to) throws SQLException {
        return new Step(from.qualifiedName(), quote(to.bareName()));
    }

    private Step renamePart(TableLayout layout, Shard table, TablePart part, String from, String to)
            throws SQLException {
        String qualified = layout.scratch(table.node(), from).qualifiedName();
        return new Step(
                null,
                Objects.requireNonNull(bulk.layout()
                        .ddl()
                        .renamePart(table.qualifiedName(), part.kind(), quote(from), qualified, quote(to))));
    }

    private static List<Step> stepsOn(Map<Node, List<Step>> steps, Node node) {
        return steps.computeIfAbsent(node, none -> new ArrayList<>());
    }

    private String quote(String name) {
        return bulk.dialect().quote(name);
    }
}
