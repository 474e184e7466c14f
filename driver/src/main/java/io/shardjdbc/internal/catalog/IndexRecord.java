package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The record of an index table. One of format 1 names no parts: it is one table, of its own name, on the default node. */
record IndexRecord(Layout layout, String name, Fields fields) {
    /** Each is a set of parts, whose fields start with its prefix. */
    enum Generation {
        CURRENT(""),
        /** A move is filling it. */
        NEXT("next-"),
        /** A move has yet to drop it. */
        OLD("old-");

        private final String prefix;

        Generation(String prefix) {
            this.prefix = prefix;
        }
    }

    private static final String PHYSICAL = "physical";
    private static final String KEPT = "next-kept";

    static IndexRecord of(Layout layout, Table table, UniqueKey key) {
        String name = IndexTables.name(layout.syntax(), table.name(), key, table.key());
        Fields fields = Fields.NONE.with("table", table.name()).with("key", key.name());
        return new IndexRecord(layout, name, key.plain() ? fields : fields.with("computed", true));
    }

    /** As statements use it. */
    IndexTable inUse() throws SQLException {
        IndexTable current = read(Generation.CURRENT);
        return new IndexTable(
                name,
                current.parts(),
                current.hash(),
                current.hasWriters(),
                writersKeepNext() ? read(Generation.NEXT) : null);
    }

    IndexTable read(Generation generation) throws SQLException {
        List<Node> nodes = Each.map(
                nodeNames(generation),
                node -> Spreading.recordedNode(layout, node, "index table", fields.get("table")));
        return new IndexTable(
                name,
                on(nodes, generation),
                new EntryHash(fields.all(generation.prefix + "hash")),
                !fields.all(generation.prefix + "hash").isEmpty(),
                null);
    }

    boolean has(Generation generation) {
        return generation == Generation.CURRENT
                || !fields.get(generation.prefix + PHYSICAL).isEmpty();
    }

    String physicalName(Generation generation) {
        String physical = fields.get(generation.prefix + PHYSICAL);
        return physical.isEmpty() ? name : physical;
    }

    boolean writersKeepNext() {
        return fields.isTrue(KEPT);
    }

    boolean isOfFormatOne() {
        return fields.get(PHYSICAL).isEmpty();
    }

    /** Those that are on this configuration's nodes. */
    List<Shard> parts(Generation generation) {
        List<String> names = has(generation) ? nodeNames(generation) : List.of();
        return on(Each.filter(layout.nodes().known(), node -> names.contains(node.name())), generation);
    }

    /** Those that writers keep. */
    List<Shard> keptParts() {
        List<Shard> parts = new ArrayList<>(parts(Generation.CURRENT));
        parts.addAll(writersKeepNext() ? parts(Generation.NEXT) : List.of());
        return parts;
    }

    List<String> nodeNames(Generation generation) {
        List<String> names = fields.all(generation.prefix + "node");
        return names.isEmpty() ? List.of(layout.defaultNode().name()) : names;
    }

    private List<Shard> on(List<Node> nodes, Generation generation) {
        return Each.map(nodes, node -> layout.physical(Shard.NO_ROWS, node, physicalName(generation)));
    }

    /** Null removes the generation. */
    IndexRecord with(Generation generation, @Nullable IndexTable index) {
        String prefix = generation.prefix;
        Fields changed = fields.withAll(
                        prefix + PHYSICAL,
                        index == null ? List.of() : List.of(index.parts().get(0).name()))
                .withAll(prefix + "node", index == null ? List.of() : index.nodeNames())
                .withAll(
                        prefix + "hash",
                        index == null ? List.of() : index.hash().terms());
        return with(generation == Generation.NEXT ? changed.withAll(KEPT, List.of()) : changed);
    }

    IndexRecord keepingNext() {
        return with(fields.with(KEPT, true));
    }

    IndexRecord placedFor(TableLayout table) {
        return with(Spreading.placedFor(table, fields));
    }

    private IndexRecord with(Fields changed) {
        return new IndexRecord(layout, name, changed);
    }

    IndexRecord save(Databases databases) throws SQLException {
        databases.store().put(Records.RecordKind.INDEX, name, fields);
        return this;
    }
}
