package io.shardjdbc.internal.transfer.backup;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParser;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.config.ParentRule;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.transfer.load.SourceSchema;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * All of a backup but its rows. Its JSON is a stored format, which docs/storage.md describes: the names of the components of
 * this record, and of those within it, must never change.
 *
 * @param taken the time of its state
 * @param schemas those beside the default one
 * @param restarts see {@link ImportSource#restarts}
 * @param namedCounters the last id of each MyCat sequence
 */
record Manifest(
        int format,
        String taken,
        Dialect dialect,
        List<String> schemas,
        SourceSchema schema,
        Map<String, TableContents> contents,
        Map<String, List<String>> restarts,
        Map<String, Long> namedCounters,
        List<RowFile> tokens) {
    static final int FORMAT = 1;
    static final String FILE = "manifest.json";

    private static final Gson JSON =
            new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

    /** @param placement see {@link #placement} */
    record TableContents(BigInteger nextId, String placement, List<RowFile> files) {
        long rows() {
            return files.stream().mapToLong(RowFile::rows).sum();
        }
    }

    /** The {@link RowLines} of one physical table. */
    record RowFile(String name, int shard, long rows) {}

    /** Equal for two layouts that give each row of the table the same shard's number. */
    static String placement(TableLayout table, Layout layout) {
        if (!(table.config().placement() instanceof TablePlacement.Sharded sharded)) {
            return "";
        }
        return sharded.key().toLowerCase(Locale.ROOT) + " " + sharded.ruleDescription()
                + (sharded.rule() instanceof ParentRule parent
                        ? " of " + placement(layout.of(parent.table()), layout)
                        : "");
    }

    /** Fails for any other text than a JSON object with a number as its format. */
    static int formatOf(String json) {
        return JsonParser.parseString(json)
                .getAsJsonObject()
                .getAsJsonPrimitive("format")
                .getAsInt();
    }

    /** Does ahead of time the reflection that {@link #toJson} needs. */
    static void warmUp() {
        var unused = JSON.getAdapter(Manifest.class);
    }

    static Manifest parse(String json) {
        return JSON.fromJson(json, Manifest.class);
    }

    String toJson() {
        return JSON.toJson(this) + "\n";
    }

    List<RowFile> files() {
        return Stream.concat(contents.values().stream().flatMap(table -> table.files().stream()), tokens.stream())
                .toList();
    }
}
