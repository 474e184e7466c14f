package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TriggerRecord;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.Inspector.Code;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.schema.CodeForecast;
import io.shardjdbc.internal.sql.ParsedStatement.TableInCode;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import io.shardjdbc.internal.transfer.verify.StoredCodeCheck;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Refuses the moves after which a view, routine or trigger would go wrong. Changes nothing. */
record StoredCodeFit(BulkConnections bulk, Layout old, List<TableMove> moves) {
    void require() throws SQLException {
        for (TableMove move : moves) {
            requireNoCodeLeftBehind(move);
            requireViewsFollow(move);
            requireTriggersFit(move);
        }
        requireNoUnseenWrites();
    }

    /** A view of a table that is about to be split or to leave its node would go on answering, wrongly. */
    private void requireNoCodeLeftBehind(TableMove move) throws SQLException {
        for (Node node : move.from.isSharded() ? List.<Node>of() : move.from.nodes()) {
            if (move.to.isSharded() || !move.to.nodes().contains(node)) {
                List<String> code = StoredCodeCheck.naming(
                        bulk,
                        node,
                        name -> old.key(name).equals(old.key(move.from.layout().bareName())));
                if (!code.isEmpty()) {
                    throw Errors.refused("On %s, %s would see only a part of %s. Drop that first."
                            .formatted(node, String.join(" and ", code), move.name()));
                }
            }
        }
    }

    /** The real view names the model shard, and only PostgreSQL's follow a table to its new name. */
    private void requireViewsFollow(TableMove move) throws SQLException {
        if (old.has(Feature.OID_CATALOG)
                || move.from.model().name().equals(move.to.model().name())) {
            return;
        }
        for (Map.Entry<String, Fields> view :
                bulk.records().all(RecordKind.VIEW).entrySet()) {
            if (new View(view.getKey(), view.getValue()).tables().contains(move.name())) {
                throw Errors.refused(
                        "The view %s would lose %s, whose shards get other names. Drop it, and make it again afterwards."
                                .formatted(view.getKey(), move.name()));
            }
        }
    }

    /** The new shards get the table's triggers, if the driver would let them be made there. */
    private void requireTriggersFit(TableMove move) throws SQLException {
        Shard model = move.from.model();
        if (TriggerRecord.areLeftOut(
                bulk.databases(), move.from.layout(), model, bulk.databases().definition(model, false))) {
            throw Errors.refused(
                    "The table %s may have triggers whose code this account cannot read. Grant it TRIGGER; on H2, drop them first."
                            .formatted(move.name()));
        } else if (!move.from.hasTriggers()) {
            return;
        }
        StoredObjects objects = StoredObjects.of(model.node(), bulk);
        Map<String, String> functions = new HashMap<>();
        for (SchemaObject object :
                Each.filter(objects.ofSchema(), each -> each.name().endsWith("()"))) {
            functions.put(StoredObjects.bareName(object, old.syntax()), object.creation());
        }
        Map<String, Table> tables = new HashMap<>();
        moves.forEach(each -> tables.put(each.name(), each.to));
        List<ForeignKey> keys = move.from.ties();
        for (String tied : keys.stream().flatMap(key -> key.tables().stream()).toList()) {
            Each.computeIfAbsent(tables, tied, name -> bulk.table(old.of(name)));
        }
        CodeForecast forecast =
                new CodeForecast(bulk.databases(), List.copyOf(tables.values()), keys, Map.of(), functions);
        for (SchemaObject object : objects.ofTable(model.name(), move.name())) {
            String obstacle = forecast.obstacle(StoredObjects.tokens(object, old.syntax()), move.name());
            if (obstacle != null) {
                throw Errors.refused("The %s cannot work under the new layout: %s. Drop it first."
                        .formatted(object.title(), obstacle));
            }
        }
    }

    /** Such a write would reach one copy of a broadcast table, or escape a foreign key that the driver has taken over. */
    private void requireNoUnseenWrites() throws SQLException {
        Set<String> watched = localTablesToWatch();
        for (Code code : watched.isEmpty() ? List.<Code>of() : codeOnDefaultNode()) {
            boolean isView = code.kind().equals(SchemaObject.VIEW);
            TableInCode use = Each.find(
                    CodeForecast.tablesIn(code.text(), old.syntax()),
                    each -> (isView || each.writes())
                            && watched.contains(old.key(each.table().name())));
            if (use != null && (!isView || passesWritesOn(code.name()))) {
                throw Errors.refused(
                        "The %s %s can write to %s without the driver, which is to keep that table's copies and keys. Drop it first%s."
                                .formatted(
                                        code.kind(),
                                        code.name(),
                                        use.table().name(),
                                        isView ? ", and make it again afterwards" : ""));
            }
        }
    }

    /** Those on the default node alone that move, or whose keys {@link ForeignKeyHandover} takes over. */
    private Set<String> localTablesToWatch() throws SQLException {
        List<String> moving = Each.map(moves, move -> move.from.model().name());
        List<ForeignKey> all =
                bulk.databases().inspect(old.defaultNode(), node -> node.referencesFrom(node.tables("")));
        List<ForeignKey> taken = new ArrayList<>(Each.filter(all, key -> Each.any(key.tables(), moving::contains)));
        for (int next = 0; next < taken.size(); next++) {
            String parent = taken.get(next).parent();
            taken.addAll(Each.filter(
                    all,
                    key -> key.child().equals(parent)
                            && (key.onDelete().changesRows() || key.onUpdate().changesRows())
                            && !taken.contains(key)));
        }
        return Stream.concat(moving.stream(), taken.stream().flatMap(key -> key.tables().stream()))
                .filter(name -> Objects.requireNonNullElse(old.ownerOf(name), old.of(name))
                        .isLocal())
                .map(old::key)
                .collect(Collectors.toSet());
    }

    private List<Code> codeOnDefaultNode() throws SQLException {
        List<Code> code = new ArrayList<>(bulk.databases().inspect(old.defaultNode(), Inspector::code));
        for (SchemaObject object : StoredObjects.of(old.defaultNode(), bulk).ofSchema()) {
            if (List.of("event", "rule").contains(object.kind())) {
                code.add(new Code(object.kind(), object.name(), object.subject(), object.creation()));
            }
        }
        return code;
    }

    /** The driver carries out the writes to a view that it has recorded, and leaves those to any other to the server. */
    private boolean passesWritesOn(String view) throws SQLException {
        Node node = old.defaultNode();
        return View.find(bulk.records(), old, view) == null
                && "YES"
                        .equals(Queries.value(
                                bulk.connection(node),
                                "SELECT IS_UPDATABLE FROM INFORMATION_SCHEMA.VIEWS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                                Objects.requireNonNullElse(node.schema(), node.database()),
                                view));
    }
}
