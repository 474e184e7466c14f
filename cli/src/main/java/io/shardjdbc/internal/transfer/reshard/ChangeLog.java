package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.bulk.CaptureDialect;
import io.shardjdbc.internal.dialect.transaction.TwoPhaseDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.transfer.bulk.BatchInserter;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowFilter;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@linkplain TableMove#identity identities} of a table's rows whose copies may be out of date: a table on each of its old
 * nodes. Triggers add to it in the transaction that changes the row, so no change is missed, whoever makes it. An entry says
 * nothing of what changed, so entries can be worked off in any order, and any number of times.
 */
final class ChangeLog {
    /** In place of a shard's number, where that is not known. */
    static final int ANY_SOURCE = -1;

    /** One changed row, and the number of the old shard where it is or was. */
    @SuppressWarnings("ArrayRecordComponent") // Rows in transit are arrays, and changes are never compared.
    record Change(int source, @Nullable Object[] identity) {}

    private final BulkConnections bulk;
    private final MoveTables tables;
    private final TableMove move;
    private final CaptureDialect dialect;
    private final RowFormat key;
    private final RowFormat written;
    private final RowFormat entries;

    ChangeLog(MoveTables tables, TableMove move) {
        this.bulk = tables.bulk();
        this.tables = tables;
        this.move = move;
        this.dialect = new CaptureDialect(bulk.dialect());
        ColumnType number = new ColumnType(ColumnType.Kind.INTEGER, "INT", Integer.BYTES, 0, false, null, null);
        key = move.identity.with(List.of(column(CaptureDialect.ENTRY, dialect.entryType())));
        written = joined(List.of(column(CaptureDialect.SOURCE, number)), move.identity);
        entries = joined(key.columns(), written);
    }

    private Column column(String name, ColumnType type) {
        return new Column(bulk.sql().workingName(name), 0, type, false, null, null, null, false);
    }

    private static RowFormat joined(List<Column> first, RowFormat rest) {
        return rest.with(Stream.concat(first.stream(), rest.columns().stream()).toList());
    }

    List<Shard> parts() {
        return Each.map(move.from.nodes(), node -> tables.log(move.from.layout(), node));
    }

    void create() throws SQLException {
        String columns = Each.join(
                move.identity.columns(),
                "",
                column -> ", " + bulk.dialect().quote(column.name()) + " "
                        + column.type().declaration() + " NULL");
        for (Shard part : parts()) {
            tables.create(part, dialect.logColumns() + columns);
            for (String sql : dialect.besideLog(part.qualifiedName(), quotedColumns())) {
                bulk.execute(part.node(), sql);
            }
        }
    }

    /** From its return on, every change that a query of the shards does not yet see will be logged. */
    void capture(List<Shard> sources, BriefLocks locks) throws SQLException {
        TableLayout table = move.from.layout();
        locks.interruptUpkeep(sources);
        Map<Node, List<String>> present = new HashMap<>();
        for (Shard source : sources) {
            List<String> made = Each.computeIfAbsent(
                    present,
                    source.node(),
                    node -> Each.map(dialect.hooks(bulk.connection(node), tables.prefix()), CaptureDialect.Hook::name));
            Map<String, String> triggers = dialect.triggers(
                    tables.name(table, String.valueOf(source.index())),
                    source.qualifiedName(),
                    source.index(),
                    tables.log(table, source.node()).qualifiedName(),
                    quotedColumns());
            for (Map.Entry<String, String> trigger : triggers.entrySet()) {
                if (!made.contains(trigger.getKey())) {
                    new Databases(bulk.layout(), locks).execute(source.node(), trigger.getValue());
                }
            }
        }
    }

    private List<String> quotedColumns() {
        return Each.map(move.identity.columns(), column -> bulk.dialect().quote(column.name()));
    }

    /** Has these rows copied again. */
    void add(List<@Nullable Object[]> identities) throws SQLException {
        Shard part = parts().get(0);
        BatchInserter.writeAll(bulk.connection(part.node()), part.qualifiedName(), written, each -> {
            for (@Nullable Object[] identity : identities) {
                each.accept(Stream.concat(Stream.of(String.valueOf(ANY_SOURCE)), Arrays.stream(identity))
                        .toArray());
            }
        });
    }

    /**
     * Hands on about as many changes as there are by now, in portions, and forgets each portion afterwards.
     *
     * @return how many there were
     */
    long workOff(SqlConsumer<List<Change>> apply) throws SQLException {
        long total = 0;
        for (Shard part : parts()) {
            Connection connection = bulk.connection(part.node());
            RowFilter rest = RowFilter.ALL;
            for (long left = -1; left != 0; ) {
                List<@Nullable Object[]> page =
                        rest.list(connection, entries, part, RowFilter.first(RowFilter.MOST_ROWS, key));
                if (page.isEmpty()) {
                    break;
                }
                left = page.size() < RowFilter.MOST_ROWS
                        ? 0
                        : Math.max(0, (left < 0 ? bulk.count(part) : left) - page.size());
                apply.accept(Each.map(page, ChangeLog::change));
                List<@Nullable Object[]> keys = entries.project(page, key);
                RowFilter.matching(key, keys)
                        .delete(
                                connection,
                                bulk.dialect(),
                                TwoPhaseDialect.of(bulk.dialect()).deleteByKey(part.qualifiedName()));
                rest = RowFilter.after(key, keys.get(keys.size() - 1));
                total += page.size();
            }
        }
        return total;
    }

    private static Change change(@Nullable Object[] entry) {
        return new Change(Integer.parseInt(String.valueOf(entry[1])), Arrays.copyOfRange(entry, 2, entry.length));
    }
}
