package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Locks;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.bulk.SwitchDialect;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.schema.PrintedViews;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Carries the views of moving tables. From the start they are {@linkplain View recorded}, like those made through the driver, so
 * they are fenced with their tables and answer by whichever layout those have. The switch turns the real ones to the new model shards.
 *
 * @param layout has the tables where they are now
 */
record ViewHandover(MoveTables tables, Catalog catalog, Layout layout) {

    /** Brings the records in line with the real views. While each table is where its real views read it, that needs no fence. */
    void record() throws SQLException {
        Databases databases = new Databases(layout, bulk());
        try (Locks locks = new Locks(catalog, databases, false, Cancellation.NEVER)) {
            locks.change(List.of(View.LOCK));
            PrintedViews printed = new PrintedViews(databases, layout.syntax());
            for (Map.Entry<String, Optional<Fields>> view :
                    printed.differences(databases.records(), List.of()).entrySet()) {
                if (view.getValue().isPresent()) {
                    databases
                            .store()
                            .put(RecordKind.VIEW, view.getKey(), view.getValue().get());
                } else {
                    databases.store().remove(RecordKind.VIEW, view.getKey());
                }
            }
        }
    }

    /** The recorded views of these tables, each after those that it reads. */
    List<String> over(List<String> names) throws SQLException {
        return View.over(names, bulk().records(), layout);
    }

    /** Makes anew the real views that name a model shard which gets another name. Fails if one could not be made. */
    List<String> statements(List<TableMove> moves) throws SQLException {
        Map<String, Shard> renamed = new HashMap<>();
        Map<String, Shard> fresh = new HashMap<>();
        for (TableMove move : Each.filter(moves, TableMove::renamesModel)) {
            renamed.put(layout.key(move.from.model().name()), move.to.model());
            fresh.put(layout.key(move.from.model().name()), tables.fresh(move.to.layout(), move.to.model()));
        }
        List<String> names = over(Each.map(Each.filter(moves, TableMove::renamesModel), TableMove::name));
        List<SchemaObject> objects = names.isEmpty()
                ? List.of()
                : StoredObjects.of(layout.defaultNode(), bulk()).ofSchema();
        List<String> statements = new ArrayList<>();
        for (String name : names) {
            SchemaObject view = Each.find(
                    objects,
                    each -> each.kind().equals(SchemaObject.VIEW)
                            && layout.key(each.name()).equals(layout.key(name)));
            if (view == null || view.creation().isEmpty()) {
                throw Errors.refused("The view " + name
                        + " must be made anew, and this account may not read its definition. Grant it SHOW VIEW.");
            }
            SchemaObject turned = turned(view, renamed);
            if (!turned.equals(view)) {
                rehearse(turned(view, fresh));
                statements.addAll(new SwitchDialect(layout.syntax()).replaceView(turned));
            }
        }
        return statements;
    }

    /** The view over other tables, by the keys of those that it has. Its columns go on naming them as they did. */
    private SchemaObject turned(SchemaObject view, Map<String, Shard> targets) throws SQLException {
        Tokens creation = StoredObjects.tokens(view, layout.syntax());
        Span span = PrintedViews.queryIn(creation);
        Tokens query = Tokens.of(creation.text(span), creation.syntax());
        Edits edits = new Edits(query);
        try {
            for (From.Named mention : query.parsed().tables()) {
                Shard target = targets.get(NodeCode.key(layout, mention.qualifier(), mention.name()));
                if (target != null) {
                    edits.replace(mention.nameSpan(), target.qualifiedName());
                    if (mention.alias() == null) {
                        edits.insertAfter(
                                mention.aliasAt() - 1, " AS " + query.syntax().quote(mention.name()));
                    } else if (mention.alias().equals(target.bareName())) {
                        int end = mention.aliasAt() + (query.is(mention.aliasAt(), "AS") ? 2 : 1);
                        edits.replace(new Span(mention.aliasAt(), end), "");
                    }
                }
            }
        } catch (UnreadableException e) {
            throw StoredCodeFit.unreadable(view.name());
        }
        return edits.isEmpty()
                ? view
                : view.withCreation(
                        new Edits(creation).replace(span, edits.apply()).apply());
    }

    /** Makes it under another name. Once the switch is decided, a failure would leave the tables unusable. */
    private void rehearse(SchemaObject view) throws SQLException {
        Tokens creation = StoredObjects.tokens(view, layout.syntax());
        Span name = Expressions.path(creation, creation.find(creation.all(), "VIEW") + 1);
        SchemaObject trial = view.withCreation(new Edits(creation)
                .replace(name, tables.trialView().qualifiedName())
                .apply());
        SwitchDialect dialect = new SwitchDialect(layout.syntax());
        try {
            dialect.run(bulk().connection(layout.defaultNode()), dialect.replaceView(trial), true);
        } catch (SQLException e) {
            throw Connecting.isUnreachable(e)
                    ? e
                    : Errors.refused("The view %s cannot be made over the new shards. The node said: %s"
                            .formatted(view.name(), e.getMessage()));
        }
        tables.dropTrialView();
    }

    private BulkConnections bulk() {
        return tables.bulk();
    }
}
