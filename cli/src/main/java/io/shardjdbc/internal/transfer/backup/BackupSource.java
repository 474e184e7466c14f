package io.shardjdbc.internal.transfer.backup;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.retry.StoredTokens;
import io.shardjdbc.internal.retry.StoredTokens.StoredToken;
import io.shardjdbc.internal.transfer.backup.Manifest.RowFile;
import io.shardjdbc.internal.transfer.backup.Manifest.TableContents;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.IdCounters;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import io.shardjdbc.internal.transfer.bulk.RowLines;
import io.shardjdbc.internal.transfer.load.Import;
import io.shardjdbc.internal.transfer.load.ImportSource;
import io.shardjdbc.internal.transfer.load.RowTarget;
import io.shardjdbc.internal.transfer.load.SourceSchema;
import io.shardjdbc.internal.transfer.load.TableRecipe;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A backup as the source of an {@link Import}. */
public final class BackupSource implements ImportSource {
    /** So many files take turns, which keeps every node at work, and brings rows of a new shard nearly in their order. */
    private static final int FILES_AT_ONCE = 16;

    private static final int LINES_PER_TURN = 64;

    private final BackupReader backup;
    private final Manifest manifest;

    /** Fails unless the backup is finished and whole, and has the checksum if one is given. */
    public BackupSource(Path folder, @Nullable String checksum) throws IOException {
        backup = new BackupReader(folder, checksum);
        manifest = backup.manifest;
    }

    public String taken() {
        return manifest.taken();
    }

    /** Those that it has beside the default one. */
    public List<String> schemas() {
        return manifest.schemas();
    }

    /** Fails unless the nodes are of its kind, and hold no rows but those of an unfinished run. Changes nothing. */
    public void requireEmptyNodes(BulkConnections bulk) throws SQLException {
        Layout layout = bulk.layout();
        if (!bulk.sql().sharesValuesWith(manifest.dialect())) {
            throw Errors.refused("The backup is of %s and the nodes are %s; they must be of one kind."
                    .formatted(manifest.dialect(), bulk.dialect()));
        }
        List<String> unfinished = Import.unfinishedTables(bulk);
        for (Node node : bulk.nodes().all()) {
            for (PlainTable table : PlainTable.list(bulk.connection(node), bulk.dialect(), layout.otherSchemas())) {
                TableLayout owner = Objects.requireNonNullElse(layout.ownerOf(table.name()), layout.of(table.name()));
                if (!PlainDatabase.isOwn(layout.otherSchemas().bare(table.name()))
                        && !unfinished.contains(owner.name())
                        && Queries.any(bulk.connection(node), "SELECT 1 FROM " + table.from() + " LIMIT 1")) {
                    throw Errors.refused(
                            "The node %s holds data, in %s, and restore fills only empty nodes. Nothing was changed."
                                    .formatted(node, table.name()));
                }
            }
        }
        for (TableRecipe table : schema().tables()) {
            Table there = unfinished.contains(table.name()) ? null : bulk.peek(layout.of(table.name()));
            if (there != null && !declarations(there.shape()).equals(declarations(table.shape()))) {
                throw Errors.refused(
                        "The table %s exists with other columns than the backup's. Drop it, and restore makes it."
                                .formatted(table.name()));
            }
        }
    }

    private static List<String> declarations(TableShape shape) {
        return Each.map(
                shape.fields(), field -> field.name() + " " + field.type().declaration());
    }

    @Override
    public String command() {
        return "restore";
    }

    @Override
    public String identity() {
        return "the backup of " + taken() + " with the checksum " + backup.checksum;
    }

    @Override
    public SourceSchema schema() {
        return manifest.schema();
    }

    private TableContents contents(TableRecipe table) {
        return Objects.requireNonNull(manifest.contents().get(table.name()));
    }

    @Override
    public long rows(TableRecipe table) {
        return contents(table).rows();
    }

    @Override
    public boolean knowsShards(TableRecipe table, Layout layout) {
        return contents(table).placement().equals(Manifest.placement(layout.of(table.name()), layout));
    }

    @Override
    public boolean offloads() {
        return true;
    }

    @Override
    public void read(TableRecipe table, RowTarget target) throws SQLException {
        List<RowFile> files = Each.filter(contents(table).files(), file -> file.rows() > 0);
        boolean placeable = !target.needsShards();
        int atOnce = placeable ? FILES_AT_ONCE : 1;
        for (int from = 0; from < files.size(); from += atOnce) {
            if (!placeable) {
                target.useShard(files.get(from).shard());
            }
            readInTurns(files.subList(from, Math.min(files.size(), from + atOnce)), target::addLine);
        }
    }

    private void readInTurns(List<RowFile> files, RowLines.LineSink sink) throws SQLException {
        Deque<BackupReader.LineReader> open = new ArrayDeque<>();
        try {
            try {
                for (RowFile file : files) {
                    open.add(backup.new LineReader(file));
                }
                while (!open.isEmpty()) {
                    if (open.element().give(LINES_PER_TURN, sink)) {
                        open.add(open.remove());
                    } else {
                        open.remove().close();
                    }
                }
            } finally {
                for (BackupReader.LineReader reader : open) {
                    reader.close();
                }
            }
        } catch (IOException e) {
            throw new SQLException(e.getMessage(), "58030", e);
        }
    }

    @Override
    public BigInteger nextId(TableRecipe table) {
        return contents(table).nextId();
    }

    @Override
    public List<String> restarts(String name) {
        return manifest.restarts().getOrDefault(name, List.of());
    }

    @Override
    public void loadRest(Cluster cluster, BulkConnections bulk) throws SQLException {
        IdCounters.advanceNamed(bulk, manifest.namedCounters());
        StoredTokens tokens = cluster.retries().stored();
        tokens.clear();
        List<StoredToken> page = new ArrayList<>();
        readInTurns(manifest.tokens(), line -> {
            @Nullable Object[] row = RowLines.decode(line);
            page.add(new StoredToken(
                    String.valueOf(row[0]), String.valueOf(row[1]), Long.parseLong(String.valueOf(row[2]))));
            if (page.size() == StoredTokens.AT_ONCE) {
                tokens.add(page);
                page.clear();
            }
        });
        if (!page.isEmpty()) {
            tokens.add(page);
        }
    }
}
