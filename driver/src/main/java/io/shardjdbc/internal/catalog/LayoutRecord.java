package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The record of where a table's rows were put. It is written when the table is made, or first seen. */
public final class LayoutRecord {
    private static final List<String> PLACEMENT = List.of("placement", "key", "rule", "names", "node");

    /** The stored name of the field that names the model shard. */
    static final String MODEL = "face";

    private LayoutRecord() {}

    /** Records the configured layout as the table's own. Processes on any other then fail on the table. */
    public static void write(Databases databases, TableLayout table) throws SQLException {
        Fields fields =
                Objects.requireNonNullElse(databases.records().get(RecordKind.TABLE, table.name()), Fields.NONE);
        Fields configured = of(table);
        for (String name : PLACEMENT) {
            fields = fields.withAll(name, configured.all(name));
        }
        databases
                .store()
                .put(
                        RecordKind.TABLE,
                        table.name(),
                        fields.with(MODEL, table.model().name()));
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
