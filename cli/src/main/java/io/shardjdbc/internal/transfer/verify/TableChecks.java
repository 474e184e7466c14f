package io.shardjdbc.internal.transfer.verify;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.IndexTable;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.tool.Figures;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.transfer.bulk.BatchInserter;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowPlacer;
import io.shardjdbc.internal.transfer.bulk.RowSource;
import io.shardjdbc.rules.Rule;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** The checks of one table's stored rows. Each adds what it finds to the findings. */
public record TableChecks(BulkConnections bulk, Table table, Findings findings, Progress progress) {

    /** Whether all shards have the same columns, in the same order. The driver reads only one to learn them. */
    public void shapes() throws SQLException {
        List<String> expected = declarations(table.shape());
        List<String> named = new ArrayList<>();
        for (Shard shard : bulk.databases().found(table.layout())) {
            List<String> actual = declarations(bulk.shape(shard));
            if (!actual.equals(expected) && named.size() < Findings.MOST_NAMED) {
                named.add(shard.place() + " has " + actual + " instead of " + expected);
            }
        }
        if (!named.isEmpty()) {
            findings.add(table.name(), "the shards differ in their columns", named);
        }
    }

    private static List<String> declarations(TableShape shape) {
        return shape.fields().stream()
                .map(field -> field.name() + " " + field.type().declaration())
                .toList();
    }

    /** Whether each row is in the shard where statements look for it. */
    public void placement() throws SQLException {
        if (!table.isSharded() || !table.rule().findsRows()) {
            return;
        }
        List<Column> shown = Stream.concat(primaryKey().stream(), Stream.of(table.key()))
                .distinct()
                .toList();
        RowFormat format = format(shown);
        RowPlacer placer = new RowPlacer(table, format);
        List<String> named = new ArrayList<>();
        long[] misplaced = {0};
        for (Shard shard : bulk.shards(table.layout())) {
            rows(format, List.of(shard)).forEach(row -> {
                int index = placer.indexOf(row);
                if (index != shard.index() && misplaced[0]++ < Findings.MOST_NAMED) {
                    String proper = index == Rule.NO_SHARD
                            ? "has no shard"
                            : "belongs in " + table.shard(index).place();
                    named.add("%s is in %s, but %s".formatted(format.describe(row, shown), shard.place(), proper));
                }
            });
        }
        if (misplaced[0] > 0) {
            findings.add(table.name(), Figures.count(misplaced[0], "misplaced row"), named);
        }
    }

    /** Whether every copy of a broadcast table is the same as the first. */
    public void copies() throws SQLException {
        RowFormat format = RowFormat.stored(table, bulk.dialect());
        for (int copy = 1; table.isBroadcast() && copy < table.layout().shardCount(); copy++) {
            String what = "the copy on %s differs from that on %s"
                    .formatted(table.shard(copy).node(), table.shard(0).node());
            compare(what, format, rows(format, List.of(table.shard(0))), rows(format, List.of(table.shard(copy))));
        }
    }

    /** Whether each index table has an entry for every row, and no other unless a spare one does no harm there. */
    public void indexTables() throws SQLException {
        for (UniqueKey key : table.uniqueKeys()) {
            IndexTable index = key.indexTable();
            if (index != null) {
                RowFormat format = format(key.entryColumns(table.key()));
                List<Column> naming = key.entryKey().isEmpty() ? format.columns() : key.entryKey();
                Comparison.Result result =
                        new Comparison(format, naming).of(complete(key, format), rows(format, index.parts()));
                if (!result.same()
                        && (!index.takesSpares(table) || new IndexTables(bulk.databases()).lacksEntries(table, key))) {
                    findings.add(
                            table.name(),
                            "the index table of " + key.name() + " disagrees with the rows; `shard adopt` rebuilds it",
                            result.named());
                }
            }
        }
    }

    /** Whether rows on different shards share a value of a unique key. The database decides what is equal. */
    public void duplicates(UniqueKey key) throws SQLException {
        RowFormat format = format(key.plain() ? key.columns() : key.entryColumns(table.key()));
        Node defaultNode = bulk.layout().defaultNode();
        String name = "shard_keys_" + MadeUpNames.digest(UUID.randomUUID().toString());
        Shard scratch = bulk.layout().own(defaultNode, name);
        Link link = BulkConnections.borrow(defaultNode);
        try {
            Connection connection = link.connection();
            Queries.execute(connection, bulk.sql().createTemporary(scratch.quotedName(), format.declarations()));
            BatchInserter.writeAll(connection, scratch.quotedName(), format, complete(key, format));
            List<String> named =
                    key.plain() ? repeated(format, connection, scratch) : rejection(key, connection, scratch);
            if (!named.isEmpty()) {
                findings.add(table.name(), "duplicate values of the unique key " + key.name(), named);
            }
        } finally {
            link.discard();
        }
    }

    private static List<String> repeated(RowFormat format, Connection connection, Shard scratch) throws SQLException {
        List<String> named = new ArrayList<>();
        String repeated = "(SELECT %s FROM %s GROUP BY %1$s HAVING COUNT(*) > 1 LIMIT %d) repeated"
                .formatted(format.names(), scratch.quotedName(), Findings.MOST_NAMED);
        format.scan(connection, repeated).forEach(row -> named.add(format.describe(row, format.columns())));
        return named;
    }

    /** What the database says of the first duplicate when the rows are given the key. */
    private List<String> rejection(UniqueKey key, Connection connection, Shard scratch) throws SQLException {
        String addition = new IndexTables(bulk.databases()).addition(table, key, scratch.quotedName(), scratch.name());
        try {
            Queries.execute(connection, addition);
            return List.of();
        } catch (SQLException e) {
            if (!SqlState.isIn(e, "23")) {
                throw e;
            }
            return List.of(String.valueOf(e.getMessage()));
        }
    }

    /** Compares rows of this table, which its primary key names if it has one. Returns how many were expected. */
    long compare(String what, RowFormat format, RowSource expected, RowSource actual) throws SQLException {
        boolean keyed =
                !primaryKey().isEmpty() && primaryKey().stream().allMatch(column -> format.indexOf(column) >= 0);
        Comparison.Result result = new Comparison(format, keyed ? primaryKey() : format.columns()).of(expected, actual);
        if (!result.same()) {
            String sizes = " (%s against %s)"
                    .formatted(Figures.count(result.actualRows(), "row"), Figures.count(result.expectedRows()));
            findings.add(table.name(), what + sizes, result.named());
        }
        return result.expectedRows();
    }

    /** The rows with no NULL in the key, whose columns must come first in the format. */
    private RowSource complete(UniqueKey key, RowFormat format) {
        return each -> rows(format, bulk.shards(table.layout())).forEach(row -> {
            if (Arrays.stream(row, 0, key.entryKey().size()).allMatch(Objects::nonNull)) {
                each.accept(row);
            }
        });
    }

    private RowSource rows(RowFormat format, List<Shard> shards) {
        return bulk.rows(format, shards).countedBy(progress);
    }

    private RowFormat format(List<Column> columns) {
        return new RowFormat(bulk.dialect(), columns);
    }

    private List<Column> primaryKey() {
        UniqueKey key = table.primaryKey();
        return key == null ? List.of() : key.columns();
    }
}
