package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Counters;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Namespace;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.metadata.CatalogListing;
import io.shardjdbc.internal.dialect.metadata.CatalogListing.FoundPart;
import io.shardjdbc.internal.dialect.metadata.CatalogMapping;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.session.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The mapping for one question, as the session sees it. Each part is read when first needed.
 *
 * <p>It is made from the catalog's records and never from its tables: loading one waits for DDL in progress, which a
 * question about the catalog must not, since migration tools ask from a second connection.
 */
final class SessionCatalogMapping implements CatalogMapping {
    private final Catalog catalog;
    private final Layout layout;
    private final Session session;
    private final NodeListings listings;
    private final Lazy<Records> records;
    private final Lazy<Namespace> namespace;
    private final Lazy<Map<String, TableLayout>> byModel = new Lazy<>(this::readModels);
    private final Lazy<List<FoundPart>> parts = new Lazy<>(this::readParts);
    private final Lazy<Map<String, String>> renamedTables = new Lazy<>(this::readRenamedTables);
    private final Lazy<Map<ModelPart, String>> renamedParts = new Lazy<>(this::readRenamedParts);
    private final Lazy<Set<String>> hidden = new Lazy<>(this::readHidden);
    private final Lazy<List<ForeignKey>> addedKeys = new Lazy<>(this::readAddedKeys);

    SessionCatalogMapping(Catalog catalog, Session session) {
        this.catalog = catalog;
        this.layout = catalog.layout();
        this.session = session;
        this.listings = new NodeListings(session, layout.otherSchemas());
        this.namespace = new Lazy<>(() -> catalog.namespace(session, session::setting, session.isPinned()));
        this.records = new Lazy<>(() -> catalog.records(session));
    }

    @Override
    public Syntax syntax() {
        return session.syntax();
    }

    @Override
    public String database() throws SQLException {
        return layout.defaultNode().database();
    }

    @Override
    public String schema() throws SQLException {
        return NodeListings.schemaOf(layout.defaultNode());
    }

    boolean isLogicalSchema(List<String> qualifier) throws SQLException {
        return layout.isLogicalSchema(qualifier);
    }

    /** As the session's search path has it. */
    boolean isLogical(List<String> qualifier, String name) throws SQLException {
        return namespace.get().isLogical(qualifier, name);
    }

    /** Null for a name that leads outside the logical database. */
    @Nullable
    String filed(List<String> qualifier, String name) throws SQLException {
        return isLogical(qualifier, name) ? name : namespace.get().filedElsewhere(qualifier, name);
    }

    @Override
    public OtherSchemas otherSchemas() {
        return layout.otherSchemas();
    }

    @Override
    public boolean isVisible(String name) throws SQLException {
        return name.equals(filed(List.of(), bare(name)));
    }

    boolean isUsedElsewhere(String name) {
        return layout.isUsedElsewhere(name);
    }

    /** Whether the name is that of a shard or of one of the driver's tables, and of no logical one. */
    boolean isOnlyPhysical(String name) {
        return layout.configured(name) == null && (catalog.isInternal(name) || layout.ownerOf(name) != null);
    }

    /** The physical table that stands for a logical one. */
    String modelOf(String name) throws SQLException {
        TableLayout table = layout.configured(name);
        return table != null && exists(table) ? table.model().name() : name;
    }

    private boolean exists(TableLayout table) throws SQLException {
        if (records.get().isHalfMade(table.name())) {
            return false;
        }
        if (records.get().hasTable(table.name())) {
            return true;
        }
        boolean needsTemplate = table.isOpenEnded() || !table.nodes().contains(layout.defaultNode());
        if (!needsTemplate) {
            return !listings.shards(table, layout.defaultNode()).isEmpty();
        }
        // The shards may have been made without the driver. Looking the table up makes its template.
        return Each.any(table.nodes(), node -> !listings.shards(table, node).isEmpty())
                && catalog.table(table.name(), session) != null;
    }

    @Override
    public Map<String, String> renamedTables() throws SQLException {
        return renamedTables.get();
    }

    @Override
    public Map<String, Map<String, String>> viewTables() throws SQLException {
        // Not only the tables that exist: on MySQL a view outlives its table.
        Map<String, String> models = renamed(layout.tables());
        Map<String, Map<String, String>> views = new TreeMap<>();
        for (Map.Entry<String, Fields> view : records.get().all(RecordKind.VIEW).entrySet()) {
            Map<String, String> tables = new TreeMap<>(models);
            tables.values().retainAll(new View(view.getKey(), view.getValue()).tables());
            views.putAll(tables.isEmpty() ? Map.of() : Map.of(view.getKey(), tables));
        }
        return views;
    }

    @Override
    public Map<ModelPart, String> renamedParts() throws SQLException {
        return renamedParts.get();
    }

    @Override
    public Set<String> hidden() throws SQLException {
        return hidden.get();
    }

    @Override
    public List<ForeignKey> addedKeys() throws SQLException {
        return addedKeys.get();
    }

    private Map<String, TableLayout> readModels() throws SQLException {
        Map<String, TableLayout> tables = new TreeMap<>();
        for (TableLayout table : layout.tables()) {
            if (exists(table)) {
                tables.put(table.model().name(), table);
            }
        }
        return tables;
    }

    private Map<String, String> readRenamedTables() throws SQLException {
        return renamed(byModel.get().values());
    }

    private static Map<String, String> renamed(Collection<TableLayout> tables) {
        Map<String, String> names = new TreeMap<>();
        tables.forEach(table -> names.put(table.model().name(), table.name()));
        names.entrySet().removeIf(name -> name.getKey().equals(name.getValue()));
        return names;
    }

    private List<FoundPart> readParts() throws SQLException {
        Set<String> tables = new TreeSet<>(byModel.get().keySet());
        for (ForeignKey key : records.get().foreignKeys()) {
            tables.add(modelOf(key.child()));
            tables.add(modelOf(key.parent()));
        }
        return listings.ask(layout.defaultNode(), listing -> listing.parts(tables));
    }

    private Map<ModelPart, String> readRenamedParts() throws SQLException {
        Map<ModelPart, String> names = new HashMap<>();
        for (FoundPart found : parts.get()) {
            ModelPart part = found.part();
            String name = MadeUpNames.logical(part.name(), logicalName(part.table()), part.table());
            if (!name.equals(part.name())) {
                names.put(part, name);
            }
        }
        return names;
    }

    private Set<String> readHidden() throws SQLException {
        Set<String> models = byModel.get().keySet();
        Set<String> names = new TreeSet<>();
        for (CatalogListing.Relation relation : listings.relations(layout.defaultNode())) {
            String owner = relation.owner();
            if (!models.contains(owner) && (catalog.isInternal(owner) || layout.ownerOf(owner) != null)) {
                names.add(relation.name());
            }
        }
        return names;
    }

    @Override
    public Set<String> hiddenDatabases() throws SQLException {
        Set<String> names = new TreeSet<>();
        List<NodeConfig> nodes = layout.config().nodes();
        String server = server(nodes.get(layout.defaultNode().index()));
        for (NodeConfig node : nodes) {
            if (server(node).equals(server)) {
                names.add(layout.nodes().named(node.name()).database());
            }
        }
        names.remove(database());
        return names;
    }

    private static String server(NodeConfig node) {
        return node.url().replaceFirst("(//[^/]*)/.*", "$1");
    }

    private List<ForeignKey> readAddedKeys() throws SQLException {
        List<ForeignKey> keys = new ArrayList<>();
        for (ForeignKey key : records.get().foreignKeys()) {
            String child = modelOf(key.child());
            if (!isOnModel(child, key)) {
                keys.add(key.from(child, key.childColumns()).to(modelOf(key.parent()), key.parentColumns()));
            }
        }
        return keys;
    }

    private boolean isOnModel(String model, ForeignKey key) throws SQLException {
        return Each.any(
                parts.get(),
                found -> found.foreignKey()
                        && found.part().table().equals(model)
                        && logicalName(model, found.part().name()).equals(key.name()));
    }

    @Override
    public String parentIndex(ForeignKey key) throws SQLException {
        return parts.get().stream()
                .filter(found -> found.part().table().equals(key.parent())
                        && found.uniqueColumns().equals(Set.copyOf(key.parentColumns())))
                .map(found -> found.part().name())
                .findFirst()
                .orElse("");
    }

    @Override
    public Set<String> alwaysGenerated() throws SQLException {
        Set<String> models = new TreeSet<>();
        for (TableLayout table : byModel.get().values()) {
            Fields recorded = records.get().get(RecordKind.TABLE, table.name());
            if (recorded != null && recorded.isTrue("always")) {
                models.add(table.model().name());
            }
        }
        return models;
    }

    @Override
    public Map<String, Long> totals(String expression) throws SQLException {
        Map<String, Long> totals = new TreeMap<>();
        for (TableLayout table : byModel.get().values()) {
            if (!table.isBroadcast() && !table.isLocal()) {
                totals.put(table.model().name(), listings.total(table, expression));
            }
        }
        return totals;
    }

    @Override
    public Map<String, Long> nextIds() throws SQLException {
        Map<String, Long> ids = new TreeMap<>();
        for (String model : byModel.get().keySet()) {
            nextId(model).ifPresent(id -> ids.put(model, id));
        }
        return ids;
    }

    /** Empty where the model shard's own counter is the right one. */
    OptionalLong nextId(String model) throws SQLException {
        TableLayout table = byModel.get().get(model);
        if (table == null || table.isLocal()) {
            return OptionalLong.empty();
        }
        if (!table.isSharded() && !table.isBroadcast()) {
            return OptionalLong.of(listings.total(table, "AUTO_INCREMENT"));
        }
        // The session's own snapshot may be older than its last draw.
        OptionalLong last = new Counters(layout).last(table.name(), catalog.committedRecords());
        return last.isPresent() ? OptionalLong.of(last.getAsLong() + 1) : last;
    }
}
