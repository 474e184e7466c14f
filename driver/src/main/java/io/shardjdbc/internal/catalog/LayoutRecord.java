package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The record of where a table's rows were put. It is written when the table is made, or first seen. */
public final class LayoutRecord {
    private static final List<String> PLACEMENT = List.of("placement", "key", "rule", "names", "node");

    /** The stored name of the field that names the model shard. */
    static final String MODEL = "face";

    /** Has a {@link #family} for each configuration that is to follow the record, since a reshard led from it or to it. */
    private static final String FOLLOWERS = "followers";

    /** The id of the reshard that last switched the table. */
    private static final String SWITCHED = "switched";

    private static final String PER_SHARD = "per-shard";

    private LayoutRecord() {}

    /** Records the configured layout as the table's own. Processes on any other then fail on the table. */
    public static void write(Databases databases, TableLayout table) throws SQLException {
        replace(databases, table.name(), inFull(table).with(FOLLOWERS, ""));
    }

    /** Records the present layout, and lets processes that are configured with either one use it. */
    public static void announceMove(Databases databases, TableLayout from, TableLayout to) throws SQLException {
        Set<String> followers = new TreeSet<>(List.of(family(from), family(to)));
        followers.addAll(
                databases.records().content(RecordKind.TABLE, from.name()).all(FOLLOWERS));
        replace(databases, from.name(), inFull(from).withAll(FOLLOWERS, List.copyOf(followers)));
    }

    /**
     * The fields that a reshard's switch gives the record.
     *
     * @param always the identity column is {@code GENERATED ALWAYS}, though no shard's is
     */
    public static Fields switchedTo(TableLayout table, String reshard, boolean always) {
        return inFull(table).with(SWITCHED, reshard).with("always", always);
    }

    /** The id of the reshard that last switched the table; empty if none has. */
    public static String lastSwitch(Records records, String table) {
        return records.content(RecordKind.TABLE, table).get(SWITCHED);
    }

    /** Keeps the fields that say nothing of the layout. */
    static void replace(Databases databases, String table, Fields layout) throws SQLException {
        Fields fields = databases.records().content(RecordKind.TABLE, table);
        for (String name : PLACEMENT) {
            fields = fields.withAll(name, List.of());
        }
        databases.store().put(RecordKind.TABLE, table, fields.merged(layout));
    }

    private static Fields inFull(TableLayout table) {
        return of(table)
                .with(MODEL, table.model().name())
                .with(PER_SHARD, !table.config().globalUnique());
    }

    /** Whether a process that is configured with this layout is to use the recorded one. */
    static boolean leads(Fields recorded, TableLayout configured) {
        return recorded.all(FOLLOWERS).contains(family(configured));
    }

    /** Leaves out the nodes, since adding one to a configuration changes them for each table that lists none. */
    private static String family(TableLayout table) {
        return MadeUpNames.digest(of(table).withAll("node", List.of()).encode());
    }

    /** The configured options of a table, over the layout in a record. */
    static TableConfig applied(Fields recorded, TableConfig configured) throws SQLException {
        return configured.movedTo(placement(recorded), !recorded.isTrue(PER_SHARD));
    }

    /** Fails if this process lacks the class of a custom rule. */
    static TablePlacement placement(Fields recorded) throws SQLException {
        List<String> nodes = recorded.all("node");
        return switch (recorded.get("placement")) {
            case "sharded" ->
                ConfigLoader.sharded(recorded.get("key"), recorded.get("rule"), recorded.get("names"), nodes);
            case "broadcast" -> new TablePlacement.Broadcast(nodes);
            default -> new TablePlacement.Whole(nodes.get(0));
        };
    }

    /**
     * Records a table that has just been made or adopted, under the very name that it has.
     *
     * @param always its identity column was {@code GENERATED ALWAYS}
     */
    public static void writeFirst(Databases databases, TableLayout table, boolean always) throws SQLException {
        Fields fields = of(table)
                .with(MODEL, table.model().name())
                .with("always", always)
                .with("exact", true);
        databases.store().put(RecordKind.TABLE, table.name(), fields);
    }

    /** Equal for two tables whose rows are in the same places. */
    public static Fields of(TableLayout table) {
        if (!(table.config().placement() instanceof TablePlacement.Sharded sharded)) {
            return Fields.NONE
                    .with("placement", table.isBroadcast() ? "broadcast" : "whole")
                    .withAll(
                            "node",
                            table.nodes().stream().map(Node::name).sorted().toList());
        }
        int used = table.isOpenEnded()
                ? sharded.nodes().size()
                : Math.min(sharded.nodes().size(), table.shardCount());
        return Fields.NONE
                .with("placement", "sharded")
                .with("key", sharded.key().toLowerCase(Locale.ROOT))
                .with("rule", sharded.ruleDescription())
                .with("names", sharded.names().description())
                .withAll(
                        "node",
                        IntStream.range(0, used).mapToObj(sharded::nodeOf).toList());
    }

    /** The recorded layout, if there is one and the configuration has another. */
    public static @Nullable Fields differing(TableLayout table, Records records) {
        Fields recorded = records.get(RecordKind.TABLE, table.name());
        Fields configured = of(table);
        return recorded == null
                        || PLACEMENT.stream()
                                .allMatch(name -> recorded.all(name).equals(configured.all(name)))
                ? null
                : recorded;
    }

    /** Fails if the table's rows are not where the configuration has them. */
    public static void require(TableLayout table, Records records) throws SQLException {
        Fields recorded = differing(table, records);
        if (recorded != null) {
            throw mismatch(table, recorded);
        }
    }

    static SQLException mismatch(TableLayout table, Fields recorded) {
        if (leads(recorded, table)) {
            return Errors.configuration(
                    "The table %s has been resharded, and is now %s. Use a configuration that has those nodes and that rule."
                            .formatted(table.name(), describe(recorded)));
        }
        return Errors.configuration(
                ("The table %s is recorded as %s, but the configuration has it %s, and would look for its"
                                + " rows in the wrong place."
                                + " Go back to the recorded layout, or move the rows with shard reshard.")
                        .formatted(table.name(), describe(recorded), describe(of(table))));
    }

    private static String describe(Fields layout) {
        String nodes = " on " + String.join(", ", layout.all("node"));
        return layout.get("placement").equals("sharded")
                ? "sharded by %s with %s into %s%s"
                        .formatted(
                                layout.get("key"), MadeUpNames.cut(layout.get("rule"), 300), layout.get("names"), nodes)
                : layout.get("placement") + nodes;
    }
}
