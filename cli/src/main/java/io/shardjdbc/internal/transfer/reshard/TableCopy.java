package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.schema.TableDefinition;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.BulkWriter;
import io.shardjdbc.internal.transfer.bulk.Checksum;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowSource;
import io.shardjdbc.internal.transfer.reshard.TableMove.Vessel;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Copies the rows that must move into scratch tables, lists those that must leave, and checks the outcome. It changes no
 * table that applications read.
 */
final class TableCopy {
    private final BulkConnections bulk;
    private final TableMove move;
    private final Set<Vessel> receiving = new HashSet<>();
    private final Set<Shard> losing = new HashSet<>();
    private long rows;
    private long moved;

    /** Takes rows, each with the place that it comes to or leaves. */
    private interface Traffic<P> {
        void accept(P place, @Nullable Object[] row) throws SQLException;
    }

    TableCopy(BulkConnections bulk, TableMove move) {
        this.bulk = bulk;
        this.move = move;
    }

    TableMove move() {
        return move;
    }

    long rows() {
        return rows;
    }

    long moved() {
        return moved;
    }

    /** Only counts, and fails for a row that has no place. */
    void rehearse(Progress progress) throws SQLException {
        route(progress, (vessel, row) -> {}, (kept, row) -> {});
    }

    void run(Progress progress) throws SQLException {
        RowFormat identity = move.identity();
        int[] identityAt =
                identity.columns().stream().mapToInt(move.format()::indexOf).toArray();
        Map<Vessel, Shard> arrivals = new HashMap<>();
        Map<Shard, Shard> departures = new HashMap<>();
        try (BulkWriter writer = new BulkWriter(bulk.nodes())) {
            Traffic<Vessel> arriving = (vessel, row) -> {
                receive(vessel);
                writer.add(arrivals.computeIfAbsent(vessel, move::arrivals), move.format(), row);
            };
            Traffic<Shard> leaving = (kept, row) -> {
                // With no identity, all rows of a table share one fate.
                if (losing.add(kept) && identityAt.length > 0) {
                    createDepartures(kept, identity);
                }
                if (identityAt.length > 0) {
                    Object[] values =
                            Arrays.stream(identityAt).mapToObj(i -> row[i]).toArray();
                    writer.add(departures.computeIfAbsent(kept, move::departures), identity, values);
                }
            };
            route(progress, arriving, leaving);
            writer.flush();
        }
        requireFreeName(move.to().model());
        for (Vessel vessel : move.vessels()) {
            if (!vessel.kept()) {
                receive(vessel);
            }
        }
        for (Shard list : departures.values()) {
            for (String sql : staging().afterLoading(list.qualifiedName(), fields(identity))) {
                bulk.execute(list.node(), sql);
            }
        }
    }

    private void route(Progress progress, Traffic<Vessel> arriving, Traffic<Shard> leaving) throws SQLException {
        for (Shard source : move.sources()) {
            List<Shard> holders = move.holdersOf(source);
            bulk.rows(move.format(), List.of(source)).countedBy(progress).forEach(row -> {
                List<Vessel> vessels = move.vesselsOf(row);
                boolean moves = false;
                for (Vessel vessel : vessels) {
                    if (!holders.contains(vessel.table())) {
                        arriving.accept(vessel, row);
                        moves = true;
                    }
                }
                for (Shard holder : holders) {
                    if (move.mayBeKept(holder)
                            && vessels.stream()
                                    .noneMatch(vessel -> vessel.table().equals(holder))) {
                        leaving.accept(holder, row);
                    }
                }
                rows++;
                moved += moves ? 1 : 0;
            });
        }
    }

    private void receive(Vessel vessel) throws SQLException {
        if (!receiving.add(vessel)) {
            return;
        }
        Shard table = move.arrivals(vessel);
        if (vessel.kept()) {
            create(table, move.format().declarations());
            return;
        }
        requireFreeName(vessel.shard());
        TableLayout layout = move.to().layout();
        Shard model = move.from().model();
        Function<TablePart, String> names = part -> bulk.layout()
                .partName(
                        layout,
                        vessel.shard(),
                        part.kind(),
                        MadeUpNames.logical(part.name(), move.name(), model.name()));
        TableDefinition definition = bulk.databases().definition(model, layout.drawsIds(vessel.shard()));
        bulk.databases().execute(table.node(), definition.create(table.qualifiedName(), names));
    }

    private void requireFreeName(Shard shard) throws SQLException {
        if (!move.replaces(shard) && bulk.databases().exists(shard)) {
            throw Errors.refused(
                    "The new layout of %s needs the name %s on %s, where another table has it. Rename or drop that."
                            .formatted(move.name(), shard.name(), shard.node()));
        }
    }

    private void createDepartures(Shard kept, RowFormat identity) throws SQLException {
        List<String> elements = new ArrayList<>(List.of(identity.declarations()));
        elements.addAll(staging().indexDefinitions(fields(identity)));
        create(move.departures(kept), String.join(", ", elements));
    }

    private void create(Shard table, String elements) throws SQLException {
        bulk.execute(
                table.node(),
                "CREATE TABLE " + table.qualifiedName() + " (" + elements + ")"
                        + bulk.layout().ddl().ownTableOptions());
    }

    /** Reads both layouts afresh: whether the new one will hold exactly the old one's rows, each in its place. */
    boolean isVerified(Progress progress) throws SQLException {
        Checksum before = new Checksum();
        bulk.rows(move.format(), move.sources()).countedBy(progress).forEach(before::add);
        Checksum all = new Checksum();
        long[] misplaced = {0};
        for (Vessel vessel : List.copyOf(move.vessels())) {
            boolean isCopy = move.to().isBroadcast() && vessel.shard().index() != Shard.NO_ROWS;
            Checksum sum = isCopy ? new Checksum() : all;
            afterTheSwitch(vessel).countedBy(progress).forEach(row -> {
                sum.add(row);
                misplaced[0] += move.vesselsOf(row).contains(vessel) ? 0 : 1;
            });
            if (isCopy && !sum.matches(before)) {
                return false;
            }
        }
        return misplaced[0] == 0 && (move.to().isBroadcast() || all.matches(before));
    }

    private RowSource afterTheSwitch(Vessel vessel) {
        return each -> {
            Shard table = vessel.table();
            if (vessel.kept()) {
                bulk.scan(move.format(), table, losing.contains(table) ? "WHERE NOT " + leaving(table) : "")
                        .forEach(each);
            }
            if (receiving.contains(vessel)) {
                bulk.rows(move.format(), List.of(move.arrivals(vessel))).forEach(each);
            }
        };
    }

    /** The condition that a row of a kept table is to leave it. */
    private String leaving(Shard kept) throws SQLException {
        if (move.identity().columns().isEmpty()) {
            return "(1 = 1)";
        }
        String list = move.departures(kept).qualifiedName();
        String listed = "EXISTS (SELECT 1 FROM " + list + " listed WHERE " + matches(kept) + ")";
        if (!identityMayBeNull()) {
            return listed;
        }
        String key = move.identity().names();
        return "(%s OR (%s.%s IS NULL AND EXISTS (SELECT 1 FROM %s listed WHERE listed.%3$s IS NULL)))"
                .formatted(listed, kept.quotedName(), key, list);
    }

    /** Then it is the new shard key alone. */
    private boolean identityMayBeNull() {
        return move.identity().columns().stream().anyMatch(Column::nullable);
    }

    private String matches(Shard kept) {
        return move.identity().each(column -> "listed." + column + " = " + kept.quotedName() + "." + column, " AND ");
    }

    /** The statements that, in one transaction, give a kept table its new rows. None if it has them already. */
    List<String> swap(Vessel vessel) throws SQLException {
        List<String> statements = new ArrayList<>();
        Shard table = vessel.table();
        if (losing.contains(table)) {
            boolean joins = bulk.sql().deletesFasterByJoin()
                    && !move.identity().columns().isEmpty()
                    && !identityMayBeNull();
            statements.add(
                    joins
                            ? "DELETE %s FROM %1$s JOIN %s listed ON %s"
                                    .formatted(
                                            table.quotedName(),
                                            move.departures(table).qualifiedName(),
                                            matches(table))
                            : "DELETE FROM " + table.qualifiedName() + " WHERE " + leaving(table));
        }
        if (vessel.kept() && receiving.contains(vessel)) {
            String names = move.format().names();
            statements.add(bulk.sql().insertInto(table.qualifiedName(), names) + "SELECT " + names + " FROM "
                    + move.arrivals(vessel).qualifiedName());
        }
        return statements;
    }

    private StagingDialect staging() {
        return StagingDialect.of(bulk.dialect());
    }

    private List<StagingDialect.Field> fields(RowFormat format) {
        return format.columns().stream()
                .map(column -> new StagingDialect.Field(bulk.dialect().quote(column.name()), column.type()))
                .toList();
    }
}
