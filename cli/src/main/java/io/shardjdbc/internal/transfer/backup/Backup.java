package io.shardjdbc.internal.transfer.backup;

import io.shardjdbc.internal.cache.offload.Offload;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Locks;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.ReshardNote;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.bulk.ObjectDialect;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.tool.BackedUp;
import io.shardjdbc.internal.tool.ClusterLogin;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.transfer.backup.Manifest.RowFile;
import io.shardjdbc.internal.transfer.backup.Manifest.TableContents;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.IdCounters;
import io.shardjdbc.internal.transfer.load.Import;
import io.shardjdbc.internal.transfer.load.SourceSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Writes one state of a cluster that is in use.
 *
 * <p>It reads the schema before and after it takes its {@link ClusterSnapshot}, and starts again if the two differ. From then on
 * the snapshot's own locks keep the tables as they are.
 */
public final class Backup {
    private static final int ATTEMPTS = 4;

    /** Sees what a backup cannot carry, before any row is read. It may stop the backup by failing. */
    public interface Omissions {
        void accept(List<SchemaObject> objects, Dialect dialect) throws SQLException, IOException;
    }

    /** All that must be the same on both sides of the snapshot. */
    private record Survey(SourceSchema schema, Map<String, List<Shard>> shards, List<Node> tokenHolders) {}

    /** All that is read before the rows, while DDL is kept off the listed tables. */
    private record Start(
            Survey survey, Instant taken, Map<Table, BigInteger> nextIds, Map<String, List<String>> restarts) {}

    private final Cluster cluster;
    private final Catalog catalog;
    private final BulkConnections bulk;
    private final Progress progress;

    private Backup(Cluster cluster, BulkConnections bulk, Progress progress) {
        this.cluster = cluster;
        this.catalog = cluster.catalog();
        this.bulk = bulk;
        this.progress = progress;
    }

    public static BackedUp write(ClusterLogin login, Path folder, Omissions omissions, TransferListener listener)
            throws SQLException, IOException {
        try (Progress progress = listener.begin("backed up", Progress.UNKNOWN_TOTAL);
                BackupWriter writer = new BackupWriter(folder)) {
            while (true) {
                String clusterId;
                try (Cluster cluster = login.openCluster();
                        BulkConnections bulk = BulkConnections.sharingNodes(
                                withAllSchemas(cluster.catalog().layout(), listener))) {
                    clusterId = cluster.catalog().clusterId();
                    if (bulk.tryExcludingOtherCommands(clusterId)) {
                        return new Backup(cluster, bulk, progress).run(writer, omissions);
                    }
                }
                // An open cluster counts as a process, and one that cannot learn of a new node holds up a reshard.
                try (BulkConnections waiting = BulkConnections.openAsConfigured(login.load(), login)) {
                    listener.note("Waiting for another command on this cluster to end.");
                    waiting.excludeOtherCommands(clusterId);
                }
            }
        } catch (UncheckedIOException e) {
            throw new IOException(
                    "Cannot write the backup to " + folder + ": "
                            + Objects.requireNonNull(e.getCause()).getMessage(),
                    e);
        }
    }

    private static Layout withAllSchemas(Layout layout, TransferListener listener) throws SQLException {
        return layout.including(layout.defaultNode().withHelper(connection -> {
            ObjectDialect objects = ObjectDialect.of(connection, layout.dialect(), layout.otherSchemas());
            List<String> usable = objects.usableSchemas();
            for (SchemaObject object : objects.uncarried()) {
                if (object.kind().equals(SchemaObject.SCHEMA) && !usable.contains(object.name())) {
                    listener.note("Not in the backup: the schema " + object.name()
                            + ", which is not this cluster's to read.");
                }
            }
            return usable;
        }));
    }

    private BackedUp run(BackupWriter writer, Omissions omissions) throws SQLException, IOException {
        progress.stage("reading the schema");
        bulk.nodes().workers().execute(Manifest::warmUp);
        for (int attempt = 1; ; attempt++) {
            List<String> names = usableTables();
            try (ClusterSnapshot snapshot = new ClusterSnapshot(cluster, bulk)) {
                Start start;
                try {
                    start = start(names, snapshot);
                } catch (SQLException | RuntimeException e) {
                    // A table that is dropped or changed meanwhile fails whichever query meets it.
                    if (attempt == ATTEMPTS
                            || (e instanceof SQLException error
                                    && SqlState.isIn(error, SqlState.REFUSED, SqlState.CONFIGURATION))) {
                        throw e;
                    }
                    continue;
                }
                omissions.accept(
                        Each.filter(
                                start.survey().schema().objects(),
                                object -> !object.obstacle().isEmpty()),
                        bulk.dialect());
                return write(start, snapshot, writer);
            }
        }
    }

    private Start start(List<String> names, ClusterSnapshot snapshot) throws SQLException {
        try (Locks locks = new Locks(catalog, bulk.databases(), false, Cancellation.NEVER)) {
            locks.change(Each.filter(names, catalog::isManaged));
            List<Table> tables = tables();
            Survey survey = survey(tables);
            snapshot.take(
                    names,
                    survey.shards().values().stream().flatMap(List::stream).toList());
            // Counters are no part of a snapshot. Read after it, they are beyond all of its rows.
            Start start = new Start(survey, Instant.now(), nextIds(tables), restarts(survey.schema()));
            if (!survey.equals(survey(tables()))) {
                throw Errors.deadlock(
                        "The schema kept changing while the backup began. Try again when that has ended.");
            }
            return start;
        }
    }

    private Map<Table, BigInteger> nextIds(List<Table> tables) throws SQLException {
        Map<Table, BigInteger> nextIds = new LinkedHashMap<>();
        for (Table table : tables) {
            nextIds.put(table, IdCounters.next(bulk, table));
        }
        return nextIds;
    }

    private Map<String, List<String>> restarts(SourceSchema schema) throws SQLException {
        Layout layout = bulk.layout();
        Map<String, List<String>> restarts = new TreeMap<>();
        for (String name : schema.counted()) {
            restarts.put(
                    name,
                    schema.restarts(
                            name, bulk.connection(layout.defaultNode()), bulk.dialect(), layout.otherSchemas()));
        }
        restarts.values().removeIf(List::isEmpty);
        return restarts;
    }

    /** Their first use may record them, which takes the very locks that the backup is about to take. */
    private List<String> usableTables() throws SQLException {
        for (TableLayout table : bulk.layout().tables()) {
            catalog.table(table.name(), bulk);
        }
        return Each.map(bulk.logicalTables(bulk.layout().otherSchemas()), TableLayout::name);
    }

    private List<Table> tables() throws SQLException {
        requireSettled(bulk.records());
        catalog.invalidate();
        List<Table> tables = new ArrayList<>();
        for (TableLayout layout : bulk.logicalTables(bulk.layout().otherSchemas())) {
            Table table = bulk.peek(layout);
            if (table != null) {
                Offload.requireListed(catalog, table);
                tables.add(table);
            }
        }
        return tables;
    }

    private Survey survey(List<Table> tables) throws SQLException {
        Map<String, List<Shard>> shards = new HashMap<>();
        for (Table table : tables) {
            shards.put(table.name(), bulk.shards(table.layout()));
        }
        return new Survey(
                new ClusterSchema(bulk).read(tables),
                shards,
                cluster.retries().stored().holders());
    }

    private void requireSettled(Records records) throws SQLException {
        // The shards of a table that this configuration leaves out would pass for unlisted tables.
        for (String table : records.all(RecordKind.TABLE).keySet()) {
            bulk.requireRecordedLayout(bulk.layout().of(table));
        }
        List<String> obstacles = new ArrayList<>();
        records.all(RecordKind.FENCE).forEach((table, fence) -> obstacles.add(table + ": " + fence.get("reason")));
        records.all(RecordKind.UNFINISHED)
                .keySet()
                .forEach(table -> obstacles.add(table + ": A change stopped midway. Run its statement again."));
        if (records.get(RecordKind.NOTE, Import.NOTE) != null) {
            obstacles.add("An import or a restore was stopped. Run it again.");
        }
        if (ReshardNote.in(records) != null) {
            obstacles.add("A reshard was stopped. Run it again, or give it up.");
        }
        if (!obstacles.isEmpty()) {
            throw Errors.refused("The cluster cannot be backed up as it is:\n  " + String.join("\n  ", obstacles));
        }
    }

    private BackedUp write(Start start, ClusterSnapshot snapshot, BackupWriter writer)
            throws SQLException, IOException {
        Survey survey = start.survey();
        Layout layout = bulk.layout();
        RowDump dump = new RowDump(cluster, bulk, snapshot, writer, progress);
        Map<Shard, RowFile> files = dump.rows(start.nextIds().keySet(), survey.shards());
        Map<String, TableContents> contents = new LinkedHashMap<>();
        start.nextIds()
                .forEach((table, nextId) -> contents.put(
                        table.name(),
                        new TableContents(
                                nextId,
                                Manifest.placement(table.layout(), layout),
                                Each.map(
                                        Objects.requireNonNull(survey.shards().get(table.name())),
                                        shard -> Objects.requireNonNull(files.get(shard))))));
        long rows = progress.done();
        SourceSchema schema = survey.schema();
        Manifest manifest = new Manifest(
                Manifest.FORMAT,
                start.taken().truncatedTo(ChronoUnit.SECONDS).toString(),
                bulk.dialect(),
                layout.otherSchemas().names().stream().sorted().toList(),
                new SourceSchema(
                        schema.tables(),
                        schema.foreignKeys(),
                        Each.filter(
                                schema.objects(), object -> object.obstacle().isEmpty())),
                contents,
                start.restarts(),
                IdCounters.named(bulk),
                Each.map(survey.tokenHolders(), dump::tokens));
        progress.expect(0);
        return new BackedUp(contents.size(), rows, writer.finish(manifest));
    }
}
