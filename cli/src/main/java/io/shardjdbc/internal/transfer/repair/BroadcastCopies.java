package io.shardjdbc.internal.transfer.repair;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.StoppedTables.Loss;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.tool.Failures;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.transfer.bulk.BatchInserter;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.Checksum;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a broadcast table's copies equal to that of a node which has lost nothing. Only the rows that differ are written, since
 * real foreign keys may point at the others. Two copies are in memory at a time.
 */
record BroadcastCopies(BulkConnections bulk, TransferListener listener) {

    /** What cannot be mended is left for the checks that follow. */
    void mend(Map<String, Loss> losses) throws SQLException {
        List<String> left =
                Each.filter(losses.keySet(), table -> bulk.layout().of(table).isBroadcast());
        // One table's rows may need another's first.
        Map<String, SQLException> failures = new TreeMap<>();
        for (int before = -1; before != left.size(); left.retainAll(failures.keySet())) {
            before = left.size();
            failures.clear();
            for (String table : left) {
                try {
                    mend(bulk.layout().of(table), Objects.requireNonNull(losses.get(table)));
                } catch (SQLException e) {
                    failures.put(table, e);
                }
            }
        }
        failures.forEach((table, e) -> listener.fault(table, "could not mend a copy", List.of(Failures.describe(e))));
    }

    private void mend(TableLayout layout, Loss loss) throws SQLException {
        Table table = bulk.table(layout);
        Shard source = Each.find(
                table.copies(), copy -> !loss.nodes().contains(copy.node().name()));
        for (Shard copy : table.copies()) {
            if (source != null && loss.nodes().contains(copy.node().name()) && copy(table, source, copy)) {
                listener.note("%s: made the copy on %s equal to that on %s"
                        .formatted(table.name(), copy.node(), source.node()));
            }
        }
    }

    /** Returns whether anything differed. A table without a primary key is written anew. */
    private boolean copy(Table table, Shard source, Shard target) throws SQLException {
        RowFormat format = RowFormat.stored(table, bulk.dialect());
        UniqueKey primary = table.primaryKey();
        RowFormat key = format.with(
                primary == null || primary.columns().stream().anyMatch(column -> format.indexOf(column) < 0)
                        ? List.of()
                        : primary.columns());
        Map<Long, List<@Nullable Object[]>> wanted = rowsByKey(format, key, source);
        Map<Long, List<@Nullable Object[]>> present = rowsByKey(format, key, target);
        Checksum hashes = new Checksum();
        ToLongFunction<List<@Nullable Object[]>> sum =
                rows -> rows.stream().mapToLong(hashes::hash).sum();
        for (Long id : List.copyOf(present.keySet())) {
            if (wanted.containsKey(id)
                    && sum.applyAsLong(wanted.get(id)) == sum.applyAsLong(Objects.requireNonNull(present.get(id)))) {
                wanted.remove(id);
                present.remove(id);
            }
        }
        boolean differs = !wanted.isEmpty() || !present.isEmpty();
        String where = key.columns().isEmpty() ? "" : " WHERE " + equalities(key, " AND ");
        for (Map.Entry<Long, List<@Nullable Object[]>> rows : present.entrySet()) {
            if (where.isEmpty() || !wanted.containsKey(rows.getKey())) {
                write(
                        target,
                        "DELETE FROM " + target.qualifiedName() + where,
                        key.columns(),
                        format,
                        rows.getValue().get(0));
            }
        }
        List<Column> assigned =
                Stream.concat(format.columns().stream(), key.columns().stream()).toList();
        List<@Nullable Object[]> added = new ArrayList<>();
        for (Map.Entry<Long, List<@Nullable Object[]>> rows : wanted.entrySet()) {
            if (where.isEmpty() || !present.containsKey(rows.getKey())) {
                added.addAll(rows.getValue());
            } else {
                String update = "UPDATE " + target.qualifiedName() + " SET " + equalities(format, ", ") + where;
                write(target, update, assigned, format, rows.getValue().get(0));
            }
        }
        if (!added.isEmpty()) {
            BatchInserter.writeAll(bulk.connection(target.node()), target.qualifiedName(), format, each -> {
                for (@Nullable Object[] row : added) {
                    each.accept(row);
                }
            });
        }
        return differs;
    }

    private Map<Long, List<@Nullable Object[]>> rowsByKey(RowFormat format, RowFormat key, Shard copy)
            throws SQLException {
        Checksum hashes = new Checksum();
        Map<Long, List<@Nullable Object[]>> rows = new LinkedHashMap<>();
        bulk.scan(format, copy, "")
                .forEach(row -> rows.computeIfAbsent(
                                hashes.hash(values(key.columns(), format, row)), first -> new ArrayList<>())
                        .add(row));
        return rows;
    }

    private String equalities(RowFormat format, String separator) {
        StagingDialect values = StagingDialect.of(bulk.dialect());
        return Each.join(
                format.columns(),
                separator,
                column -> bulk.dialect().quote(column.name()) + " = " + values.placeholder(column.type()));
    }

    private void write(Shard target, String sql, List<Column> columns, RowFormat format, @Nullable Object[] row)
            throws SQLException {
        StagingDialect.of(bulk.dialect())
                .write(
                        bulk.connection(target.node()),
                        sql,
                        Each.map(columns, Column::type),
                        Collections.singletonList(values(columns, format, row)));
    }

    private static @Nullable Object[] values(List<Column> columns, RowFormat format, @Nullable Object[] row) {
        return columns.stream().map(column -> row[format.indexOf(column)]).toArray();
    }
}
