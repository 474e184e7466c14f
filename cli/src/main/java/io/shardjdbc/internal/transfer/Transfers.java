package io.shardjdbc.internal.transfer;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.tool.BackedUp;
import io.shardjdbc.internal.tool.ClusterLogin;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.tool.ReshardPace;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.transfer.adopt.Takeover;
import io.shardjdbc.internal.transfer.backup.Backup;
import io.shardjdbc.internal.transfer.backup.BackupSource;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.LeftBehindFile;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import io.shardjdbc.internal.transfer.load.Import;
import io.shardjdbc.internal.transfer.load.ImportSource;
import io.shardjdbc.internal.transfer.load.ImportTrial;
import io.shardjdbc.internal.transfer.load.Inventory;
import io.shardjdbc.internal.transfer.load.PlainSource;
import io.shardjdbc.internal.transfer.repair.Repair;
import io.shardjdbc.internal.transfer.reshard.Reshard;
import io.shardjdbc.internal.transfer.verify.Findings;
import io.shardjdbc.internal.transfer.verify.Verification;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves and checks a cluster's rows in bulk. Each call opens its own connections. A dry run changes nothing. */
public record Transfers(ClusterLogin login, TransferListener listener) {
    /** A table that {@code offloads} has values that are yet to be moved to Redis. */
    public record ImportedTable(String name, long rows, String placement, boolean offloads) {}

    /**
     * What a verification or an adoption looked at.
     *
     * @param rows how many were compared with a plain database
     * @param faults how many the listener was told of
     */
    public record Checked(List<String> tables, long rows, int faults) {}

    /**
     * Splits a plain database, schema and rows, into the shards. Returns nothing if an earlier run loaded the rows.
     *
     * @param leaveBehind gets the SQL of what cannot work on the shards; without it, any such thing stops the import
     */
    public List<ImportedTable> importFrom(String url, @Nullable Path leaveBehind, boolean dryRun)
            throws SQLException, IOException {
        try (Progress progress = listener.begin(dryRun ? "placed" : "imported", Progress.UNKNOWN_TOTAL);
                BulkConnections bulk = BulkConnections.open(login.load(), login);
                PlainDatabase plain = PlainDatabase.open(url, login, bulk)) {
            progress.stage("reading the schema");
            return load(new PlainSource(url, plain, bulk), bulk, leaveBehind, dryRun, progress);
        }
    }

    /**
     * Writes one state of the cluster to a new folder.
     *
     * @param leaveBehind gets the names of what a backup cannot hold; without it, any such thing stops the backup
     */
    public BackedUp backup(Path folder, @Nullable Path leaveBehind) throws SQLException, IOException {
        return Backup.write(
                login,
                folder,
                (objects, dialect) -> leaveBehind(objects, "a backup", leaveBehind, dialect, false),
                listener);
    }

    /**
     * Fills empty nodes from a backup, as {@link #importFrom} does from a database.
     *
     * @param checksum what the backup printed, or null
     */
    public List<ImportedTable> restore(
            Path folder, @Nullable String checksum, @Nullable Path leaveBehind, boolean dryRun)
            throws SQLException, IOException {
        try (Progress progress = listener.begin(dryRun ? "placed" : "restored", Progress.UNKNOWN_TOTAL)) {
            progress.stage("checking the files");
            BackupSource backup = new BackupSource(folder, checksum);
            listener.note("The backup of " + backup.taken() + " is whole.");
            progress.stage("checking the nodes");
            try (BulkConnections listed = BulkConnections.open(login.load(), login);
                    BulkConnections bulk =
                            BulkConnections.sharingNodes(listed.layout().including(backup.schemas()))) {
                backup.requireEmptyNodes(bulk);
                return load(backup, bulk, leaveBehind, dryRun, progress);
            }
        }
    }

    private List<ImportedTable> load(
            ImportSource source, BulkConnections bulk, @Nullable Path leaveBehind, boolean dryRun, Progress progress)
            throws SQLException, IOException {
        Inventory inventory = Inventory.of(source, bulk);
        leaveBehind(inventory.leftBehind(), "the shards", leaveBehind, bulk.dialect(), dryRun);
        Map<String, Long> rows = dryRun
                ? new ImportTrial(bulk, inventory).run(progress)
                : load(inventory, bulk.layout().otherSchemas(), progress);
        return Each.map(rows.entrySet(), table -> imported(table.getKey(), table.getValue(), bulk.layout(), source));
    }

    private void leaveBehind(
            List<SchemaObject> objects, String target, @Nullable Path file, Dialect dialect, boolean dryRun)
            throws SQLException, IOException {
        List<String> left = Each.map(objects, object -> object.title() + ": " + object.obstacle());
        if (file == null && !left.isEmpty()) {
            throw Errors.refused("Nothing was changed, since these cannot be carried to " + target + ":\n  "
                    + String.join("\n  ", left)
                    + "\nTo go on without them, add --leave-behind FILE. That file gets their SQL.");
        } else if (file != null && !dryRun) {
            LeftBehindFile.write(file, objects, dialect);
        }
        left.forEach(what -> listener.note("Left behind: " + what));
    }

    /** A catalog other than the logical connection's would count as another process, whose lease each change waits out. */
    private Map<String, Long> load(Inventory inventory, OtherSchemas schemas, Progress progress) throws SQLException {
        try (Connection logical = login.connect();
                BulkConnections bulk = BulkConnections.sharingNodes(
                        logical.unwrap(Cluster.class).catalog().layout().including(schemas.names()))) {
            return new Import(bulk, logical, inventory, progress).run();
        }
    }

    private static ImportedTable imported(String name, long rows, Layout layout, ImportSource source) {
        TableLayout table = layout.of(name);
        String placement =
                table.isSharded() ? "sharded" : table.isBroadcast() ? "broadcast" : "whole on " + table.nodeOf(0);
        return new ImportedTable(
                name,
                rows,
                placement,
                !source.offloads() && !table.config().offload().isEmpty());
    }

    /**
     * Checks placement, index tables and broadcast copies, and compares rows and objects with a plain database if one is given.
     *
     * @param leftBehind a file that an import wrote, whose objects are not expected on the shards
     */
    public Checked verify(@Nullable String url, @Nullable Path leftBehind) throws SQLException, IOException {
        Set<String> excused = leftBehind == null ? Set.of() : LeftBehindFile.titles(leftBehind);
        try (Progress progress = listener.begin("read", Progress.UNKNOWN_TOTAL);
                BulkConnections bulk = BulkConnections.open(login.load(), login)) {
            Findings findings = new Findings(listener);
            Verification verification = new Verification(bulk, login, findings, progress);
            Map<String, Table> tables = verification.checkShards(url != null);
            long rows = 0;
            if (url != null) {
                try (PlainDatabase plain = PlainDatabase.open(url, login, bulk)) {
                    rows = verification.compareWith(plain, tables, excused);
                }
            }
            progress.expect(0);
            return new Checked(tables.values().stream().map(Table::name).toList(), rows, findings.count());
        }
    }

    /** Takes over shards that were filled without the driver, unless they have faults. */
    public Checked adopt(boolean dryRun) throws SQLException {
        try (Progress progress = listener.begin("checked", Progress.UNKNOWN_TOTAL);
                BulkConnections bulk = BulkConnections.open(login.load(), login)) {
            Findings findings = new Findings(listener);
            Takeover takeover = new Takeover(bulk, listener, progress, bulk.estimatedRows());
            List<Table> tables = takeover.check(findings);
            if (findings.count() == 0 && !dryRun) {
                takeover.adopt(tables);
            }
            progress.expect(0);
            return new Checked(tables.stream().map(Table::name).toList(), 0, findings.count());
        }
    }

    /**
     * After nodes have lost commits: rebuilds what is derived from the rows, and tells the listener what it cannot mend.
     *
     * @param nodes taken to have lost commits, whether or not that shows
     */
    public Repair.Repaired repair(List<String> nodes) throws SQLException {
        try (Progress progress = listener.begin("checked", Progress.UNKNOWN_TOTAL);
                Connection logical = login.connect()) {
            Cluster cluster = logical.unwrap(Cluster.class);
            try (BulkConnections bulk =
                    BulkConnections.sharingNodes(cluster.catalog().layout())) {
                return new Repair(cluster, bulk, listener, progress).run(nodes);
            }
        }
    }

    /** Moves rows to the layout of the configuration at {@code to}, or finishes a move that was stopped. */
    public void reshard(String to, ReshardPace pace, boolean dryRun) throws SQLException {
        Configuration from = login.load();
        Configuration target = ConfigLoader.load(to, login.user());
        if (!from.defaultNode().equals(target.defaultNode())) {
            throw Errors.configuration(
                    "The default node cannot change: it holds the unlisted tables and the cluster's records."
                            + " Set default-node: " + from.defaultNode() + " in the new configuration.");
        }
        // A name in both gets the new URL. If that is another database, its mark gives it away.
        Map<String, NodeConfig> nodes = new LinkedHashMap<>();
        Stream.concat(target.nodes().stream(), from.nodes().stream())
                .forEach(node -> nodes.putIfAbsent(node.name(), node));
        Configuration both = target.withNodes(List.copyOf(nodes.values()));
        try (BulkConnections bulk = BulkConnections.openAsConfigured(both, login)) {
            Reshard reshard = new Reshard(bulk, from, target, pace, listener);
            if (dryRun) {
                reshard.rehearse();
            } else {
                reshard.run();
            }
        }
    }
}
