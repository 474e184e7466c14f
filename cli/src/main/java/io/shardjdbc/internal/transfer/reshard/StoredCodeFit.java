package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TriggerRecord;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.dialect.bulk.ObjectDialect;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.bulk.SwitchDialect;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.Inspector.Code;
import io.shardjdbc.internal.dialect.schema.ViewDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.schema.CodeForecast;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import io.shardjdbc.internal.transfer.verify.StoredCodeCheck;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Refuses the moves during or after which a view, routine or trigger would go wrong. Changes nothing. */
final class StoredCodeFit {
    private static final Pattern FIELD_OF_ROW = Pattern.compile("(?iU)\\b(NEW|OLD)\\.[`\"]?\\w+");

    private final BulkConnections bulk;
    private final Layout old;
    private final List<TableMove> moves;

    /** The keys that the driver enforces while the tables move. */
    private final List<ForeignKey> keys;

    /** By name, the tables that move and those that the keys tie to them, as they are now. */
    private final Map<String, Table> tables = new LinkedHashMap<>();

    StoredCodeFit(BulkConnections bulk, Layout old, List<TableMove> moves) throws SQLException {
        this.bulk = bulk;
        this.old = old;
        this.moves = moves;
        this.keys = ForeignKeyHandover.keysToTake(bulk, old, Each.map(moves, TableMove::name));
        moves.forEach(move -> tables.put(move.name(), move.from));
        for (String tied : keys.stream().flatMap(key -> key.tables().stream()).toList()) {
            Table table = tables.containsKey(tied) ? null : bulk.peek(old.of(tied));
            if (table != null) {
                tables.put(tied, table);
            }
        }
    }

    void require() throws SQLException {
        List<TableMove> leaving = Each.filter(moves, move -> move.takesRowsFrom(old.defaultNode()));
        List<Table> local = Each.filter(tables.values(), table -> table.layout().isLocal());
        if (!leaving.isEmpty() || !local.isEmpty()) {
            NodeCode code = NodeCode.read(bulk, old);
            List<Code> outOfReach =
                    new SwitchDialect(old.syntax()).queriesOutOfReach(bulk.connection(old.defaultNode()));
            requireVisibleViews(code);
            for (TableMove move : leaving) {
                requireNoReadsOfAPart(move, code, outOfReach);
            }
            requireNoUnseenWrites(
                    code.withViews(Each.map(local, table -> table.model().name())), code, outOfReach);
        }
        for (TableMove move : moves) {
            requireNoCodeOnOtherNodes(move);
        }
        requireTriggersFit();
    }

    private void requireVisibleViews(NodeCode code) throws SQLException {
        Records records = bulk.records();
        Code hidden =
                Each.find(code.views(), view -> view.text().isEmpty() && View.find(records, old, view.name()) == null);
        if (hidden != null) {
            throw Errors.refused(
                    "The view %s may read a table that is to move, and this account may not read its definition. Grant it SHOW VIEW."
                            .formatted(hidden.name()));
        }
    }

    /** The driver answers for the default schema's views. All else that names the table or one of those would go wrong. */
    private void requireNoReadsOfAPart(TableMove move, NodeCode code, List<Code> outOfReach) throws SQLException {
        Set<String> names = code.withViews(List.of(move.from.model().name()));
        List<Code> left = Each.filter(outOfReach, query -> Each.any(code.named(query, false), names::contains));
        left.addAll(Each.filter(
                code.programs(),
                program -> mentions(program, move) || Each.any(code.named(program, false), names::contains)));
        requireNone(left, move, old.defaultNode());
        for (Code view : code.views()) {
            if (names.contains(old.key(view.name()))
                    && !view.text().isEmpty()
                    && !CodeForecast.isReadable(view.text(), new ViewDialect(old.dialect()).printedIn(old.syntax()))) {
                throw unreadable(view.name());
            }
        }
    }

    static SQLException unreadable(String view) {
        return Errors.refused("The driver cannot read the query of the view " + view
                + ", and so could not answer for it. Write it in a plainer form, or drop it.");
    }

    private void requireNoCodeOnOtherNodes(TableMove move) throws SQLException {
        for (Node node : Each.filter(old.otherNodes(), move::takesRowsFrom)) {
            requireNone(
                    Each.filter(bulk.databases().inspect(node, Inspector::code), code -> mentions(code, move)),
                    move,
                    node);
        }
    }

    /** Also as a type, or in a text that is put together. A trigger's row may have a column of that name. */
    private boolean mentions(Code code, TableMove move) {
        return StoredCodeCheck.hasWord(
                FIELD_OF_ROW.matcher(code.text()).replaceAll(""),
                word -> old.key(word).equals(old.key(move.from.layout().bareName())));
    }

    private static void requireNone(List<Code> code, TableMove move, Node node) throws SQLException {
        if (!code.isEmpty()) {
            throw Errors.refused("On %s, %s would see only a part of %s. Drop that first."
                    .formatted(
                            node,
                            Each.join(code, " and ", each -> "the " + each.kind() + " " + each.name()),
                            move.name()));
        }
    }

    /** Such a write would reach one copy of a broadcast table, or escape a foreign key that the driver has taken over. */
    private void requireNoUnseenWrites(Set<String> watched, NodeCode code, List<Code> outOfReach) throws SQLException {
        List<Code> writers = Each.filter(outOfReach, query -> query.kind().equals(SwitchDialect.UPDATABLE_VIEW));
        writers.addAll(code.programs());
        for (Code writer : writers) {
            String target = Each.find(code.named(writer, code.programs().contains(writer)), watched::contains);
            if (target != null) {
                throw Errors.refused(
                        "The %s %s can write to %s without the driver, which is to keep that table's copies and keys. Drop it first."
                                .formatted(writer.kind(), writer.name(), target));
            } else if (watched.contains(old.key(writer.table()))
                    && Each.any(code.views(), view -> view.name().equals(writer.table()))) {
                throw Errors.refused(
                        "The %s %s would not fire, since the driver sends writes through the view %s straight to its table. Drop it first."
                                .formatted(writer.kind(), writer.name(), writer.table()));
            }
        }
    }

    /** The triggers must be such as the driver would let be made, under the new layout and with all the keys its own. */
    private void requireTriggersFit() throws SQLException {
        for (Table table : tables.values()) {
            Shard model = table.model();
            if (TriggerRecord.areLeftOut(
                    bulk.databases(), table.layout(), model, bulk.databases().definition(model, false))) {
                throw Errors.refused(
                        "The table %s may have triggers whose code this account cannot read. Grant it TRIGGER; on H2, drop them first."
                                .formatted(table.name()));
            }
        }
        for (TableMove move : Each.filter(moves, each -> each.from.hasTriggers())) {
            requireRightToMakeTriggers(move);
        }
        List<Table> withTriggers = Each.filter(tables.values(), Table::hasTriggers);
        if (withTriggers.isEmpty()) {
            return;
        }
        StoredObjects objects = StoredObjects.of(old.defaultNode(), bulk);
        CodeForecast forecast = forecast(objects);
        for (Table table : withTriggers) {
            for (SchemaObject object : objects.ofTable(table.model().name(), table.name())) {
                String obstacle = forecast.obstacle(StoredObjects.tokens(object, old.syntax()), table.name());
                if (obstacle != null) {
                    throw Errors.refused("The %s cannot work during the reshard or after it: %s. Drop it first."
                            .formatted(object.title(), obstacle));
                }
            }
        }
    }

    private void requireRightToMakeTriggers(TableMove move) throws SQLException {
        for (Node node : move.to.nodes()) {
            String obstacle = ObjectDialect.of(bulk.connection(node), bulk.dialect(), old.otherSchemas())
                    .obstacle(SchemaObject.TRIGGER, List.of());
            if (obstacle != null) {
                throw Errors.refused(
                        "The new shards of %s need its triggers, and on %s %s.".formatted(move.name(), node, obstacle));
            }
        }
    }

    private CodeForecast forecast(StoredObjects objects) throws SQLException {
        Map<String, String> functions = new HashMap<>();
        for (SchemaObject object :
                Each.filter(objects.ofSchema(), each -> each.name().endsWith("()"))) {
            functions.put(StoredObjects.bareName(object, old.syntax()), object.creation());
        }
        Map<String, Table> future = new HashMap<>(tables);
        moves.forEach(move -> future.put(move.name(), move.to));
        return new CodeForecast(bulk.databases(), List.copyOf(future.values()), keys, Map.of(), functions);
    }
}
