package io.shardjdbc.internal.transfer.verify;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.bulk.BulkDialect;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.tool.ClusterLogin;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks the shards against each other, and against a plain database. */
public record Verification(BulkConnections bulk, ClusterLogin login, Findings findings, Progress progress) {
    /**
     * Returns the tables that it checked, by {@link Layout#key}.
     *
     * @param thenCompares whether the progress is to allow for {@link #compareWith}
     */
    public Map<String, Table> checkShards(boolean thenCompares) throws SQLException {
        Map<String, Table> tables = tables();
        Map<String, Long> rows = bulk.estimatedRows();
        progress.expect(tables.values().stream()
                .mapToLong(table -> rows.getOrDefault(table.name(), 0L) * (passes(table) + (thenCompares ? 2 : 0)))
                .sum());
        for (Table table : tables.values()) {
            progress.stage(table.name());
            TableChecks checks = new TableChecks(bulk, table, findings, progress);
            checks.placement();
            checks.copies();
            checks.indexTables();
            for (ForeignKey key : enforcedByDriver(table)) {
                checkParents(key, table, tables.get(bulk.layout().key(key.parent())));
                progress.worked(rows.getOrDefault(table.name(), 0L));
            }
        }
        return tables;
    }

    /** How often the checks read as many rows as the table has. */
    private static long passes(Table table) {
        long indexed = table.uniqueKeys().stream()
                .filter(key -> key.indexTable() != null)
                .count();
        return (table.isSharded() ? 1 : 2L * (table.layout().shardCount() - 1))
                + 2 * indexed
                + enforcedByDriver(table).size();
    }

    private static List<ForeignKey> enforcedByDriver(Table table) {
        return Each.filter(table.foreignKeys(), key -> !key.real());
    }

    /** On MySQL a key may be declared before its parent is made. */
    private void checkParents(ForeignKey key, Table child, @Nullable Table parent) throws SQLException {
        List<String> values = parent == null ? List.of() : new MissingParents(bulk, key, child, parent).find();
        if (!values.isEmpty()) {
            findings.add(child.name(), "rows that have no parent in " + key.parent(), values);
        }
    }

    /** Every table of the logical database, listed or not, by {@link Layout#key}. */
    private Map<String, Table> tables() throws SQLException {
        Layout layout = bulk.layout();
        Map<String, Table> tables = new LinkedHashMap<>();
        for (TableLayout table : bulk.logicalTables(OtherSchemas.NONE)) {
            bulk.requireRecordedLayout(table);
            Table found = bulk.peek(table);
            if (found != null) {
                tables.put(layout.key(table.name()), found);
            }
        }
        return tables;
    }

    /**
     * Returns how many rows of the plain database were compared.
     *
     * @param leftBehind the titles of objects that are not expected on the shards
     */
    public long compareWith(PlainDatabase plain, Map<String, Table> sharded, Set<String> leftBehind)
            throws SQLException {
        Map<String, TableLayout> matched = new LinkedHashMap<>();
        Map<String, Table> unmatched = new LinkedHashMap<>(sharded);
        long compared = 0;
        for (PlainTable source : plain.tables()) {
            Table table = unmatched.remove(bulk.layout().key(source.name()));
            if (table != null) {
                progress.stage("comparing " + source.name());
                matched.put(source.name(), table.layout());
                compared += compare(plain, source, new TableChecks(bulk, table, findings, progress));
            } else if (!PlainDatabase.isOwn(source.name()) && !leftBehind.contains("table " + source.name())) {
                findings.add(source.name(), "the table is missing from the shards", List.of());
            }
        }
        for (Table table : unmatched.values()) {
            findings.add(table.name(), "the table is missing from the plain database", List.of());
        }
        progress.stage("comparing views, routines, triggers and grants");
        new ObjectComparison(bulk, plain, leftBehind).run(matched, findings);
        return compared;
    }

    private long compare(PlainDatabase plain, PlainTable source, TableChecks checks) throws SQLException {
        Table table = checks.table();
        RowFormat format = plain.format(source);
        RowFormat own = RowFormat.stored(table, bulk.dialect());
        if (own.columns().size() != format.columns().size()
                || own.columns().stream().anyMatch(column -> format.indexOf(column) < 0)) {
            findings.add(
                    table.name(), "the columns differ", List.of("plain: " + format.names(), "shards: " + own.names()));
            return 0;
        }
        String what = "the rows differ from the plain database's";
        RowSource expected = format.scan(plain.connection(), source.from()).countedBy(progress);
        if (table.config().offload().isEmpty()) {
            RowSource actual = bulk.rows(format, bulk.shards(table.layout()));
            return checks.compare(what, format, expected, actual.countedBy(progress));
        }
        // The shards hold references to Redis, which only the driver follows.
        try (Connection logical = login.connect()) {
            new BulkDialect(plain.dialect()).prepare(logical);
            RowFormat values = format.with(format.columns().stream()
                    .map(column -> asOffloaded(column, table))
                    .toList());
            String hinted = plain.dialect().quote(table.name()) + " /* shard: with-deleted */ /* shard: primary */";
            return checks.compare(
                    what, values, values.scan(plain.connection(), source.from()), values.scan(logical, hinted));
        }
    }

    /** Text is selected as it is. A cast of an offloaded column would have the driver gather the whole table. */
    private static Column asOffloaded(Column column, Table table) {
        ColumnType type = column.type();
        if (table.config().offload().stream().noneMatch(column.name()::equalsIgnoreCase)) {
            return column;
        }
        ColumnType.Kind bare =
                type.kind() == ColumnType.Kind.BINARY && !type.sql().equals("bytea")
                        ? type.kind()
                        : ColumnType.Kind.TEXT;
        return new Column(
                column.name(),
                column.position(),
                new ColumnType(bare, type.sql(), 0, 0, false, null, null),
                true,
                null,
                null,
                null,
                false);
    }
}
