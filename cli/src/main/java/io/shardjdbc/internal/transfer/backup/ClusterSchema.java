package io.shardjdbc.internal.transfer.backup;

import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.TableDefinition;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import io.shardjdbc.internal.transfer.load.SourceSchema;
import io.shardjdbc.internal.transfer.load.TableRecipe;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads a cluster's schema as that of one plain database. Changes nothing. */
record ClusterSchema(BulkConnections bulk) {
    private static final Pattern DRIVERS_OWN = Pattern.compile(
            "(?i)shard_(catalog.*|commit_sums|decision|ids|lock|once|readers|routines|session_locks|wait|(draft|index|keys|move|template)_.*)");

    SourceSchema read(List<Table> tables) throws SQLException {
        Layout layout = bulk.layout();
        Records records = bulk.records();
        StoredObjects stored = StoredObjects.of(layout.defaultNode(), bulk);
        List<SchemaObject> objects = new ArrayList<>(
                Each.filter(stored.uncarried(), object -> !object.kind().equals(SchemaObject.SCHEMA)));
        objects.addAll(hiddenTables());
        for (SchemaObject object : stored.ofSchema()) {
            if (!isOwn(object.subject()) && !isMadeByDriver(object)) {
                View view = object.kind().equals(SchemaObject.VIEW)
                                && !object.creation().isEmpty()
                        ? View.find(records, layout, object.name())
                        : null;
                objects.add(view == null ? object : object.withCreation(overLogicalTables(object, view)));
            }
        }
        List<ForeignKey> keys = new ArrayList<>();
        for (Table table : tables) {
            objects.addAll(stored.ofTable(table.model().name(), table.name()));
            keys.addAll(Each.map(bulk.foreignKeys(table), key -> key.withReal(true)));
        }
        return new SourceSchema(Each.map(tables, this::describe), keys, objects);
    }

    private boolean isOwn(String name) {
        return PlainDatabase.isOwn(bulk.layout().otherSchemas().bare(name));
    }

    /** The driver makes sequences, and a reshard the functions of its triggers. */
    private static boolean isMadeByDriver(SchemaObject object) {
        return object.name().toLowerCase(Locale.ROOT).matches("(.*\\.)?shard_(sequence|move)_.*");
    }

    /** A user's tables that the driver takes for its own, by their names. */
    private List<SchemaObject> hiddenTables() throws SQLException {
        Layout layout = bulk.layout();
        return PlainTable.list(bulk.connection(layout.defaultNode()), bulk.dialect(), layout.otherSchemas()).stream()
                .map(PlainTable::name)
                .filter(name -> isOwn(name) && layout.ownerOf(name) == null)
                .filter(name ->
                        !DRIVERS_OWN.matcher(layout.otherSchemas().bare(name)).matches())
                .map(name -> SchemaObject.uncarried("table", name, "names that start with shard_ are the driver's own"))
                .toList();
    }

    private TableRecipe describe(Table table) throws SQLException {
        TableDefinition definition = bulk.databases().definition(table.model(), true);
        return TableRecipe.of(
                table.name(),
                table.layout().unlisted().quotedName(),
                table.shape(),
                new TableDefinition(
                        definition.dialect(),
                        Each.map(definition.parts(), part -> asDeclared(part, table)),
                        definition.options()),
                part -> table.layout().logicalPartName(part.name()),
                bulk.layout().defaultNode().database());
    }

    /** A shard's identity column must take the ids that the driver gives it. */
    private static TablePart asDeclared(TablePart part, Table table) {
        Identity identity = table.identity();
        if (identity == null
                || !identity.always()
                || part.kind() != PartKind.COLUMN
                || !part.name().equals(identity.column().name())) {
            return part;
        }
        String always = part.template().replace("GENERATED BY DEFAULT AS IDENTITY", "GENERATED ALWAYS AS IDENTITY");
        return new TablePart(part.kind(), part.name(), always, part.inline(), part.sqlMode());
    }

    /** The real view names model shards, so its query gives way to the recorded one. */
    private String overLogicalTables(SchemaObject real, View view) throws SQLException {
        Layout layout = bulk.layout();
        if (view.isPending()) {
            throw Errors.refused("A change to the view " + view.name() + " stopped midway. Run its statement again.");
        }
        Tokens query = Tokens.of(view.fields().get("query"), layout.syntax().asPrinted());
        Edits withSchemas = new Edits(query);
        for (int at = 0; at < query.size(); at++) {
            if (query.isName(at)
                    && view.tables().contains(query.name(at))
                    && layout.otherSchemas().schemaOf(query.name(at)) != null) {
                withSchemas.replace(Span.of(at), layout.otherSchemas().quoted(query.name(at), bulk.dialect()));
            }
        }
        Tokens whole = StoredObjects.tokens(real, layout.syntax());
        int from = whole.find(new Span(whole.find(whole.all(), "VIEW"), whole.size()), "AS") + 1;
        int check = whole.are(whole.size() - 2, "CHECK", "OPTION") ? (whole.is(whole.size() - 3, "WITH") ? 3 : 4) : 0;
        return new Edits(whole)
                .replace(new Span(from, whole.size() - check), withSchemas.apply())
                .apply();
    }
}
