package io.shardjdbc.metadata;

import io.shardjdbc.catalog.Catalog;
import io.shardjdbc.catalog.ForeignKey;
import io.shardjdbc.catalog.Identity;
import io.shardjdbc.catalog.Layout;
import io.shardjdbc.catalog.Shard;
import io.shardjdbc.catalog.Table;
import io.shardjdbc.catalog.TableLayout;
import io.shardjdbc.config.NodeConfig;
import io.shardjdbc.dialect.Syntax;
import io.shardjdbc.dialect.ids.CounterTable;
import io.shardjdbc.dialect.metadata.CatalogListing;
import io.shardjdbc.dialect.metadata.CatalogListing.FoundPart;
import io.shardjdbc.dialect.metadata.Picture;
import io.shardjdbc.dialect.schema.Shape;
import io.shardjdbc.node.Node;
import io.shardjdbc.node.SqlFunction;
import io.shardjdbc.node.SqlSupplier;
import io.shardjdbc.rules.ShardSet;
import io.shardjdbc.transaction.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The picture for one question, as the session sees it. Each part is read when first needed. */
final class LogicalPicture implements Picture {
    private final Catalog catalog;
    private final Layout layout;
    private final Session session;
    private final Once<List<Table>> tables = new Once<>(this::readTables);
    private final Once<List<FoundPart>> parts = new Once<>(this::readParts);
    private final Once<Map<String, String>> renamedTables = new Once<>(this::readRenamedTables);
    private final Once<Map<Part, String>> renamedParts = new Once<>(this::readRenamedParts);
    private final Once<Set<String>> hidden = new Once<>(this::readHidden);
    private final Once<List<AddedKey>> addedKeys = new Once<>(this::readAddedKeys);

    private static final class Once<T> {
        private final SqlSupplier<T> source;
        private @Nullable T value;

        Once(SqlSupplier<T> source) {
            this.source = source;
        }

        T get() throws SQLException {
            if (value == null) {
                value = source.get();
            }
            return value;
        }
    }

    LogicalPicture(Catalog catalog, Session session) {
        this.catalog = catalog;
        this.layout = catalog.layout();
        this.session = session;
    }

    @Override
    public Syntax syntax() {
        return session.syntax();
    }

    @Override
    public String database() throws SQLException {
        return layout.home().database();
    }

    @Override
    public String schema() throws SQLException {
        return schemaOf(layout.home());
    }

    private static String schemaOf(Node node) throws SQLException {
        return Objects.requireNonNullElse(node.schema(), node.database());
    }

    boolean isHome(List<String> qualifier) throws SQLException {
        return layout.isHome(qualifier);
    }

    /** The physical table that stands for a logical one. */
    String faceOf(String name) throws SQLException {
        TableLayout table = layout.configured(name);
        if (table == null) {
            return name;
        }
        // A template is made when its table is first looked up.
        boolean exists = table.isLocal() || catalog.table(name, session) != null;
        return exists ? table.face().name() : name;
    }

    @Override
    public Map<String, String> renamedTables() throws SQLException {
        return renamedTables.get();
    }

    @Override
    public Map<Part, String> renamedParts() throws SQLException {
        return renamedParts.get();
    }

    @Override
    public Set<String> hidden() throws SQLException {
        return hidden.get();
    }

    @Override
    public List<AddedKey> addedKeys() throws SQLException {
        return addedKeys.get();
    }

    private List<Table> readTables() throws SQLException {
        List<Table> found = new ArrayList<>();
        for (String name : catalog.managedNames(session)) {
            Table table = catalog.table(name, session);
            if (table != null) {
                found.add(table);
            }
        }
        return found;
    }

    private Map<String, String> readRenamedTables() throws SQLException {
        Map<String, String> names = new TreeMap<>();
        for (Table table : tables.get()) {
            if (!table.face().name().equals(table.name())) {
                names.put(table.face().name(), table.name());
            }
        }
        return names;
    }

    private List<FoundPart> readParts() throws SQLException {
        List<String> faces =
                tables.get().stream().map(table -> table.face().name()).toList();
        return list(layout.home(), listing -> listing.parts(faces));
    }

    private Map<Part, String> readRenamedParts() throws SQLException {
        Map<String, Table> byFace = new HashMap<>();
        tables.get().forEach(table -> byFace.put(table.face().name(), table));
        Map<Part, String> names = new HashMap<>();
        for (FoundPart found : parts.get()) {
            Part part = found.part();
            Table table = byFace.get(part.table());
            String name = table == null ? part.name() : catalog.logicalObjectName(table, part.name());
            if (!name.equals(part.name())) {
                names.put(part, name);
            }
        }
        return names;
    }

    private Set<String> readHidden() throws SQLException {
        Set<String> faces =
                tables.get().stream().map(table -> table.face().name()).collect(Collectors.toSet());
        Set<String> names = new TreeSet<>();
        for (CatalogListing.Relation relation : list(layout.home(), CatalogListing::relations)) {
            String owner = relation.owner();
            if (!faces.contains(owner) && (catalog.isInternal(owner) || layout.ownerOf(owner) != null)) {
                names.add(relation.name());
            }
        }
        return names;
    }

    @Override
    public Set<String> hiddenDatabases() throws SQLException {
        Set<String> names = new TreeSet<>();
        List<NodeConfig> nodes = layout.config().nodes();
        String server = server(nodes.get(layout.home().index()));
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

    private List<AddedKey> readAddedKeys() throws SQLException {
        List<AddedKey> keys = new ArrayList<>();
        for (Table child : tables.get()) {
            for (ForeignKey key : child.foreignKeys()) {
                Table parent = isOnFace(child, key) ? null : catalog.table(key.parent(), session);
                if (parent != null) {
                    keys.add(added(key, child, parent));
                }
            }
        }
        return keys;
    }

    private boolean isOnFace(Table child, ForeignKey key) throws SQLException {
        String face = child.face().name();
        for (FoundPart found : parts.get()) {
            Part part = found.part();
            if (found.foreignKey()
                    && part.table().equals(face)
                    && logicalName(face, part.name()).equals(key.name())) {
                return true;
            }
        }
        return false;
    }

    private static AddedKey added(ForeignKey key, Table child, Table parent) {
        List<Link> links = IntStream.range(0, key.childColumns().size())
                .mapToObj(i ->
                        new Link(key.childColumns().get(i), key.parentColumns().get(i)))
                .toList();
        String index = parent.shape().indexes().stream()
                .filter(each -> each.unique() && Set.copyOf(each.columns()).equals(Set.copyOf(key.parentColumns())))
                .map(Shape.Index::name)
                .findFirst()
                .orElse("");
        return new AddedKey(
                key.name(),
                child.face().name(),
                parent.face().name(),
                links,
                index,
                key.onUpdate().sql(),
                key.onDelete().sql());
    }

    @Override
    public Map<String, String> alwaysGenerated() throws SQLException {
        Map<String, String> columns = new TreeMap<>();
        for (Table table : tables.get()) {
            Identity identity = table.identity();
            if (identity != null && identity.always()) {
                columns.put(table.face().name(), identity.column().name());
            }
        }
        return columns;
    }

    @Override
    public Map<String, Long> totals(String expression) throws SQLException {
        Map<String, Long> totals = new TreeMap<>();
        for (Table table : tables.get()) {
            if (!table.isBroadcast() && !table.layout().isLocal()) {
                totals.put(table.face().name(), total(table, expression));
            }
        }
        return totals;
    }

    private long total(Table table, String expression) throws SQLException {
        Map<Node, List<String>> byNode = Arrays.stream(catalog.existing(table, ShardSet.all(), session))
                .mapToObj(table::shard)
                .collect(Collectors.groupingBy(Shard::node, Collectors.mapping(Shard::name, Collectors.toList())));
        long total = 0;
        for (Node node : layout.nodes().all()) {
            List<String> shards = byNode.get(node);
            total += shards == null ? 0 : list(node, listing -> listing.total(shards, expression));
        }
        return total;
    }

    @Override
    public Map<String, Long> nextIds() throws SQLException {
        Map<String, Long> ids = new TreeMap<>();
        for (Table table : tables.get()) {
            nextId(table.name()).ifPresent(id -> ids.put(table.face().name(), id));
        }
        return ids;
    }

    /** Empty where the face's own counter is the right one. */
    OptionalLong nextId(String name) throws SQLException {
        Table table = catalog.table(name, session);
        Identity identity = table == null ? null : table.identity();
        if (table == null
                || identity == null
                || identity.sequence() != null
                || table.layout().isLocal()) {
            return OptionalLong.empty();
        }
        if (!table.isSharded() && !table.isBroadcast()) {
            return OptionalLong.of(total(table, "AUTO_INCREMENT"));
        }
        CounterTable counters = new CounterTable(syntax().quote(database()));
        // The session's own snapshot may be older than its last draw.
        OptionalLong last = layout.home().withHelper(connection -> counters.last(connection, table.name()));
        return last.isPresent() ? OptionalLong.of(last.getAsLong() + 1) : last;
    }

    private <T> T list(Node node, SqlFunction<CatalogListing, T> question) throws SQLException {
        return session.on(node, connection -> question.apply(new CatalogListing(connection, syntax(), schemaOf(node))));
    }
}
