package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The columns whose values the driver must see when rows come, go or change, because it keeps something for them. */
public final class TrackedColumns {
    private TrackedColumns() {}

    /** Those of index tables, of counters, and of the foreign keys that the driver enforces. */
    public static Set<Column> columns(Table table) {
        Set<Column> columns = whenInserted(table);
        for (ForeignKey key : table.referencedBy()) {
            columns.addAll(key.real() ? List.of() : table.columns(key.parentColumns()));
        }
        return columns;
    }

    /** A new row has no children yet. */
    static Set<Column> whenInserted(Table table) {
        Set<Column> columns = indexedOrCounted(table);
        for (ForeignKey key : table.foreignKeys()) {
            columns.addAll(key.real() ? List.of() : table.columns(key.childColumns()));
        }
        return columns;
    }

    /** A row that goes needs no parent. */
    static Set<Column> whenDeleted(Table table) {
        Set<Column> columns = columns(table);
        boolean referenced = table.referencedBy().stream().anyMatch(key -> !key.real());
        return referenced ? columns : indexedOrCounted(table);
    }

    public static boolean hasIndexTables(Table table) {
        for (UniqueKey key : table.uniqueKeys()) {
            if (key.indexTable() != null) {
                return true;
            }
        }
        return false;
    }

    private static Set<Column> indexedOrCounted(Table table) {
        Set<Column> columns = counted(table);
        for (UniqueKey key : table.uniqueKeys()) {
            if (key.indexTable() != null) {
                columns.addAll(key.entryColumns(table.key()));
            }
        }
        return columns;
    }

    /** For counters, the shard key tells when a row moves. Without one any column will do, so that rows are followed at all. */
    private static Set<Column> counted(Table table) {
        TableConfig config = table.config();
        if (config.counters() == null) {
            return new LinkedHashSet<>();
        }
        List<String> names = new ArrayList<>(config.counters());
        if (config.softDelete() != null) {
            names.add(config.softDelete().column());
        }
        Set<Column> columns = new LinkedHashSet<>();
        names.forEach(name -> columns.add(Objects.requireNonNull(table.configuredColumn(name))));
        if (table.isSharded()) {
            columns.add(table.key());
        } else if (columns.isEmpty()) {
            UniqueKey key = table.primaryKey();
            columns.add((key != null && key.plain() ? key.columns() : table.columns()).get(0));
        }
        return columns;
    }

    /** Whether the driver supplies the values of the table's identity column, which no one physical table could. */
    public static boolean drawsIds(Table table) {
        Identity identity = table.identity();
        return identity != null
                && (table.isSharded()
                        || table.isBroadcast()
                        || table.config().autoId() != null
                        || (identity.sequence() != null && !table.layout().isLocal()));
    }

    /** The identity column, if the driver {@link #drawsIds draws} its values. */
    public static @Nullable Column drawnId(Table table) {
        return drawsIds(table) ? Objects.requireNonNull(table.identity()).column() : null;
    }
}
