package io.shardjdbc.internal.server.config;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.node.KeptStatements;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.ResultColumn;
import io.shardjdbc.internal.server.protocol.Allowance;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One logical database, with its cluster. Thread-safe. */
public final class ServedSchema implements AutoCloseable {

    private static final int MOST_NAMES = 10_000;

    private final int userCount;
    private final Configuration config;
    private final SqlSupplier<Configuration> reread;
    private final RowCap rowCap;
    private final Set<String> foreignTables = new TreeSet<>();
    private final Cluster countingChanged;
    private final String physicalName;
    private final Map<String, List<String>> catalogColumns = new ConcurrentHashMap<>();
    private final Map<String, String> logicalNames = new ConcurrentHashMap<>();
    private final Set<String> storedFunctions = ConcurrentHashMap.newKeySet();
    private final List<Catalog> neighbours = new ArrayList<>();
    private final CodeVariables codeVariables;
    private final boolean usesConnectorJ;
    private final NodePreparer preparer;
    private Allowance pins;
    private @Nullable RoutineOwners routineOwners;
    private @Nullable Cluster countingFound;

    /** @param all the server's schemas, which may keep tables in the same databases */
    ServedSchema(Configuration config, RowCap rowCap, Collection<Configuration> all, SqlSupplier<Configuration> reread)
            throws SQLException {
        this.reread = reread;
        this.config = config;
        this.rowCap = rowCap;
        this.codeVariables = new CodeVariables(config);
        this.usesConnectorJ = config.node(config.defaultNode()).url().startsWith("jdbc:mysql:");
        requireServable(config);
        this.userCount = config.users().everybody() != null
                ? 1
                : (int) all.stream()
                        .flatMap(each -> each.users().accounts().keySet().stream())
                        .distinct()
                        .count();
        all.forEach(this::addForeignTables);
        countingChanged = open(false);
        try {
            physicalName = countingChanged.nodes().defaultNode().database();
            long most =
                    askAny(connection -> Queries.row(connection, "SELECT @@max_connections", row -> row.getLong(1)));
            pins = new Allowance(most / 2, userCount);
            preparer = askAny(NodePreparer::forNode);
        } catch (SQLException e) {
            countingChanged.close();
            throw e;
        }
    }

    /** Call it with each of the server's schemas, before any is used. */
    void meet(ServedSchema other) {
        if (other.home().equals(home()) && !other.equals(this)) {
            neighbours.add(other.countingChanged.catalog());
            if (!config.naming().listedOnly() && !other.config.naming().listedOnly()) {
                routineOwners = new RoutineOwners(countingChanged.nodes().defaultNode(), name());
            }
        }
        if (other.host().equals(host())) {
            other.pins = pins;
        }
    }

    /** Null unless another schema keeps routines in the same database. */
    public @Nullable RoutineOwners routineOwners() {
        return routineOwners;
    }

    private String home() {
        return host() + "/" + physicalName;
    }

    private String host() {
        return config.node(config.defaultNode()).url().replaceFirst(".*?//([^/?]*).*", "$1");
    }

    /** How many sessions may keep a connection to the default node's server, which leaves the pools half of what it takes. */
    public Allowance pins() {
        return pins;
    }

    /** Those of the whole server. */
    public int userCount() {
        return userCount;
    }

    public CodeVariables codeVariables() {
        return codeVariables;
    }

    public SchemaViews views() {
        return new SchemaViews(countingChanged.catalog(), neighbours, foreignTables);
    }

    /** False where the routines and unrecorded views in the default node's database are another schema's. */
    public boolean ownsCode() {
        return !config.naming().listedOnly() || neighbours.isEmpty();
    }

    /** Whether the default node has a view of this name, with or without a record. */
    public boolean hasView(String name) throws SQLException {
        String sql = "SELECT TABLE_NAME FROM information_schema.VIEWS WHERE TABLE_SCHEMA = DATABASE()";
        return ask(connection -> Queries.column(connection, sql)).contains(name);
    }

    /** The logical names of the tables that have a trigger of this name on the default node. */
    public List<String> tablesOfTrigger(String trigger) throws SQLException {
        String sql = "SELECT EVENT_OBJECT_TABLE FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA = DATABASE()"
                + " AND TRIGGER_NAME = ?";
        return ask(connection -> Queries.column(connection, sql, trigger)).stream()
                .map(this::logicalName)
                .toList();
    }

    private static void requireServable(Configuration config) throws SQLException {
        for (NodeConfig node : config.nodes()) {
            if (!node.url().matches("jdbc:(mysql|mariadb):.*")) {
                throw Errors.configuration(
                        "The server speaks MySQL's protocol, so its nodes must be MySQL or MariaDB, and " + node
                                + " is neither. Reach other databases through the JDBC driver.");
            }
        }
        if (config.users().accounts().isEmpty()) {
            throw Errors.configuration(
                    "The server does not start without users. Add `users: {NAME: {password: ...}}`.");
        }
    }

    private void addForeignTables(Configuration other) {
        String home = config.node(config.defaultNode()).url();
        for (TableConfig table : other.tables().values()) {
            if (table.placement().nodes().stream()
                    .anyMatch(node -> other.node(node).url().equals(home))) {
                foreignTables.addAll(spellings(table));
            }
        }
        config.tables().values().forEach(own -> foreignTables.removeAll(spellings(own)));
    }

    private static Set<String> spellings(TableConfig table) {
        Set<String> names = new HashSet<>(Set.of(table.name().toLowerCase(Locale.ROOT)));
        if (table.placement() instanceof TablePlacement.Sharded sharded) {
            IntStream.range(0, sharded.rule().shardCount())
                    .forEach(shard ->
                            names.add(sharded.names().of(table.name(), shard).toLowerCase(Locale.ROOT)));
        }
        return names;
    }

    private Cluster open(boolean foundRows) throws SQLException {
        return Cluster.open(
                NodeSettings.adapted(config, foundRows),
                null,
                null,
                () -> NodeSettings.adapted(reread.get(), foundRows));
    }

    /** Whether an UPDATE counts the rows that it finds or those that it changes is fixed when a node is connected to. */
    public Cluster cluster(boolean foundRows) throws SQLException {
        if (!foundRows) {
            return countingChanged;
        }
        synchronized (this) {
            if (countingFound == null) {
                countingFound = open(true);
            }
            return countingFound;
        }
    }

    public String name() {
        return Objects.requireNonNullElse(config.naming().database(), physicalName);
    }

    /** The default node's database. */
    public String physicalName() {
        return physicalName;
    }

    public Configuration config() {
        return config;
    }

    public RowCap rowCap() {
        return rowCap;
    }

    public Syntax syntax() {
        return countingChanged.nodes().syntax();
    }

    public boolean usesConnectorJ() {
        return usesConnectorJ;
    }

    /** Null if the nodes have no room for prepared statements. */
    public KeptStatements.@Nullable Preparer preparer() {
        return preparer.capacity() > 0 ? preparer : null;
    }

    public boolean isListed(String table) {
        return countingChanged.catalog().layout().configured(table) != null;
    }

    /** Whether the name is that of a shard, of one of the driver's tables, or of another schema's table or view. */
    public boolean hides(String table) throws SQLException {
        Catalog catalog = countingChanged.catalog();
        return !isListed(table)
                && (catalog.isInternal(table)
                        || catalog.logicalName(table) != null
                        || foreignTables.contains(table.toLowerCase(Locale.ROOT))
                        || views().isForeign(table));
    }

    /** The tables of other schemas in the default node's database, in lower case. */
    public Set<String> foreignTables() {
        return foreignTables;
    }

    /** Remembered, since it is asked for each column of each result, and the layout tries every table. */
    public String logicalName(String table) {
        if (logicalNames.size() > MOST_NAMES) {
            logicalNames.clear();
        }
        return logicalNames.computeIfAbsent(
                table,
                name -> Objects.requireNonNullElse(countingChanged.catalog().logicalName(name), name));
    }

    public List<Node> nodes() {
        return countingChanged.nodes().all();
    }

    /** Asks the default node, outside any session. */
    public <T> T ask(SqlFunction<Connection, T> question) throws SQLException {
        return countingChanged.nodes().defaultNode().withHelper(question);
    }

    private <T> T askAny(SqlFunction<Connection, T> question) throws SQLException {
        return countingChanged.nodes().onAny(node -> node.withHelper(question));
    }

    /** The columns of a relation of {@code information_schema}. */
    public List<String> catalogColumns(String relation) throws SQLException {
        List<String> columns = catalogColumns.get(relation);
        if (columns == null) {
            String sql = "SELECT * FROM information_schema." + syntax().quote(relation) + " WHERE FALSE";
            columns =
                    askAny(connection -> Queries.row(connection, sql, none -> Columns.copyOf(none.getMetaData())))
                            .list()
                            .stream()
                            .map(ResultColumn::label)
                            .toList();
            catalogColumns.put(relation, columns);
        }
        return columns;
    }

    /** May stay true after the function is dropped, which the node then reports. */
    public boolean hasStoredFunction(String name) throws SQLException {
        String key = name.toLowerCase(Locale.ROOT);
        String sql = "SELECT ROUTINE_NAME FROM information_schema.ROUTINES"
                + " WHERE ROUTINE_TYPE = 'FUNCTION' AND ROUTINE_SCHEMA = DATABASE()";
        if (!storedFunctions.contains(key)) {
            codeVariables.doubt();
            ask(connection -> Queries.column(connection, sql))
                    .forEach(each -> storedFunctions.add(each.toLowerCase(Locale.ROOT)));
        }
        return storedFunctions.contains(key);
    }

    @Override
    public synchronized void close() {
        if (countingFound != null) {
            countingFound.close();
        }
        countingChanged.close();
    }
}
