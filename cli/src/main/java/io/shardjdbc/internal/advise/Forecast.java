package io.shardjdbc.internal.advise;

import io.shardjdbc.internal.advise.survey.SourceTable;
import io.shardjdbc.internal.advise.survey.Survey;
import io.shardjdbc.internal.advise.workload.Workload;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Foresight;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.TableOptions;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.Nearest;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.schema.CodeForecast;
import io.shardjdbc.internal.schema.PrintedViews;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowPlacer;
import io.shardjdbc.internal.transfer.load.Inventory;
import io.shardjdbc.internal.transfer.load.PlainSource;
import io.shardjdbc.rules.Rule;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a configuration would make of the plain database, as the import's own checks and the driver's rules tell. */
final class Forecast {
    private static final double NOTABLE_SKEW = 1.5;

    private final Survey survey;
    private final String catalogTable;
    private final PlainDatabase plain;
    private final Map<SourceTable, Table> tables = new LinkedHashMap<>();
    private final List<String> refusals = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private final List<List<String>> unfitKeys = new ArrayList<>();
    private final Map<String, Set<Integer>> filledShards = new HashMap<>();

    /** A table that does not fit its entry is taken to be unlisted, so that the rest can still be judged. */
    Forecast(StandInNodes standIn, Configuration config, Survey survey) throws SQLException {
        this.survey = survey;
        this.catalogTable = config.naming().catalogTable();
        Layout layout = standIn.under(config, config.tables()).layout();
        Map<String, TableConfig> fitting = new LinkedHashMap<>(config.tables());
        for (TableLayout listed : layout.tables()) {
            SourceTable source = Each.find(
                    survey.tables(),
                    table -> listed.config().equals(layout.of(table.name()).config()));
            String obstacle = source == null
                    ? "The configuration lists the table %s, which the database lacks. %s"
                            .formatted(
                                    listed.config().name(),
                                    Nearest.hint(listed.name(), Each.map(survey.tables(), SourceTable::name)))
                    : obstacle(source, layout);
            if (obstacle != null) {
                refusals.add(obstacle);
                fitting.remove(listed.config().name());
                if (source != null && listed.config().placement() instanceof TablePlacement.Sharded sharded) {
                    unfitKeys.add(List.of(source.name(), sharded.key()));
                }
            }
        }
        this.plain = standIn.under(config, fitting);
        for (SourceTable source : survey.tables()) {
            tables.put(source, asItWouldBe(source, plain.layout()));
        }
    }

    private static Table asItWouldBe(SourceTable source, Layout layout) throws SQLException {
        TableLayout table = layout.of(source.name());
        return new TableAssembler(Databases.committed(layout))
                .of(table, table.model(), source.table().shape(), Records.NONE);
    }

    private static @Nullable String obstacle(SourceTable source, Layout layout) throws SQLException {
        try {
            Table table = asItWouldBe(source, layout);
            IndexTables.requireEnforceable(table);
            new TableOptions(table).check();
            return null;
        } catch (SQLException e) {
            if (!List.of(SqlState.CONFIGURATION, SqlState.REFUSED).contains(String.valueOf(e.getSQLState()))) {
                throw e;
            }
            return e.getMessage();
        }
    }

    /** Each a table and the column that it cannot be sharded by. */
    List<List<String>> unfitKeys() {
        return unfitKeys;
    }

    /** @param reasons by table, if the tables were chosen */
    Advice advice(@Nullable String yaml, Map<String, String> reasons, Workload workload) throws SQLException {
        List<Advice.TableAdvice> placed = new ArrayList<>();
        List<String> indexTables = new ArrayList<>();
        for (Map.Entry<SourceTable, Table> entry : tables.entrySet()) {
            SourceTable source = entry.getKey();
            Table table = entry.getValue();
            placed.add(new Advice.TableAdvice(
                    source.name(),
                    source.rows(),
                    placement(table),
                    table.isSharded() ? skew(source, table) : 0,
                    reasons.getOrDefault(source.name(), "")));
            for (UniqueKey key : IndexTables.missing(table)) {
                List<Column> columns =
                        key.computed() == null ? key.columns() : key.computed().inputs();
                indexTables.add("%s (%s): the %s key %s lacks %s"
                        .formatted(
                                source.name(),
                                Each.join(columns, ", ", Column::name),
                                key.primary() ? "primary" : "unique",
                                key.name(),
                                table.key().name()));
            }
        }
        placed.sort(Comparator.comparingLong(table -> -table.rows()));
        if (survey.tables().stream().allMatch(table -> table.rows() == 0)) {
            warnings.add("The tables are empty, so their sizes are guesses. A copy with real rows gets better advice.");
        }
        try (BulkConnections bulk = BulkConnections.sharingNodes(plain.layout())) {
            Inventory inventory = Inventory.of(new PlainSource(plain, bulk), bulk);
            List<SchemaObject> refused = new ArrayList<>(inventory.leftBehind());
            if (Each.any(refused, object -> object.name().equalsIgnoreCase(catalogTable))) {
                refused.removeIf(object -> PlainDatabase.isOwn(object.name()));
                warnings.add(
                        "The database is a node already. Split its tables where they are, by shard reshard and not by import.");
            }
            refused.forEach(object -> refusals.add(object.title() + ": " + object.obstacle()));
            try (Cluster cluster = foreseen(inventory.carried().foreignKeys())) {
                List<Advice.Graded> statements = new Grader(cluster, survey, inventory.leftBehind()).grade(workload);
                return new Advice(
                        yaml,
                        !reasons.isEmpty(),
                        placed,
                        indexTables,
                        warnings,
                        refusals,
                        workload.summary(),
                        statements);
            }
        }
    }

    private Cluster foreseen(List<ForeignKey> keys) throws SQLException {
        Layout layout = plain.layout();
        Databases databases = Databases.committed(layout);
        List<Table> future = List.copyOf(tables.values());
        CodeForecast code = new CodeForecast(databases, future, keys, Map.of(), Map.of());
        Foresight foresight = new Foresight(layout, future, Each.map(keys, code::asItWillBe));
        Map<String, Fields> views = new PrintedViews(databases, layout.syntax()).missingFrom(foresight.records());
        return Cluster.foreseen(foresight.catalog(views, filledShards));
    }

    private static String placement(Table table) {
        if (table.isSharded()) {
            TableLayout layout = table.layout();
            return "sharded by " + table.key().name() + (layout.isOpenEnded() ? "" : " into " + layout.shardCount());
        }
        return table.isBroadcast() ? "broadcast" : "whole on " + table.nodes().get(0);
    }

    /** Places a sample by the table's real rule. */
    private double skew(SourceTable source, Table table) throws SQLException {
        if (!RowPlacer.canPlace(table)) {
            return 0;
        }
        List<Column> key = List.of(table.key());
        RowPlacer placer = new RowPlacer(table, new RowFormat(plain.dialect(), key));
        Map<Integer, Long> rows = new HashMap<>();
        survey.sample(source, key).forEach(row -> rows.merge(placer.indexOf(row), 1L, Long::sum));
        if (rows.remove(Rule.NO_SHARD) != null) {
            refusals.add("The rule of %s has no shard for some values of %s. Change the rule, or those rows."
                    .formatted(source.name(), table.key().name()));
        }
        filledShards.put(table.name(), rows.keySet());
        if (rows.isEmpty()) {
            return 0;
        }
        int shards = table.layout().isOpenEnded() ? rows.size() : table.layout().shardCount();
        double sampled = rows.values().stream().mapToLong(Long::longValue).sum();
        double share = Collections.max(rows.values()) / sampled;
        if (share * shards >= NOTABLE_SKEW && sampled >= 20 * shards) {
            warnings.add("%s is skewed by %s: its rows fill %s of %s shards, and the fullest gets %s%% of them."
                    .formatted(source.name(), table.key().name(), rows.size(), shards, Math.round(100 * share)));
        }
        return share * shards;
    }
}
