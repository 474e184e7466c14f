package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.schema.Deferral;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.ForeignKey.KeyAction;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a node's {@code shard_catalog} held at one moment. docs/storage.md describes each kind of record. Immutable. */
public final class Records {
    public static final Records NONE = new Records(0, 0, Map.of(), Map.of());

    public enum RecordKind {
        NODE,
        MEMBER,
        TABLE,
        VIEW,
        INDEX,
        COUNTER,
        FOREIGN_KEY,
        UNFINISHED,
        PROGRESS,
        FENCE,
        NOTE,
        EPOCH,
        LOST,
        AUDIT,
        SEEN,
        COPY,
        CALL,
        CHANGE;

        String stored() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final long token;
    private final long callsToken;
    private final Map<String, Long> epochs;
    private final Map<String, Map<String, Fields>> byKind;
    private final List<ForeignKey> foreignKeys;

    Records(long token, long callsToken, Map<String, Long> epochs, Map<String, Map<String, Fields>> byKind) {
        this.callsToken = callsToken;
        this.epochs = epochs;
        this.token = token;
        this.byKind = byKind;
        this.foreignKeys = all(RecordKind.FOREIGN_KEY).values().stream()
                .map(Records::foreignKey)
                .toList();
    }

    /** Differs whenever any record does. */
    long token() {
        return token;
    }

    /** Calls come and go without changing any table. */
    boolean differInMoreThanCalls(Records other) {
        return token - callsToken != other.token - other.callsToken;
    }

    /** By table, the number that rises with each change that every process must obey. */
    Map<String, Long> epochs() {
        return epochs;
    }

    /** 0 for a table that has never been changed. */
    public long epoch(String table) {
        return epochs.getOrDefault(table, 0L);
    }

    /** Whether the table has been changed between these records and those. */
    boolean predate(Records later, String table) {
        return epoch(table) < later.epoch(table);
    }

    public Map<String, Fields> all(RecordKind kind) {
        return byKind.getOrDefault(kind.stored(), Map.of());
    }

    public @Nullable Fields get(RecordKind kind, String name) {
        return all(kind).get(name);
    }

    /** As {@link #get}, with no fields for a record that is not there. */
    public Fields content(RecordKind kind, String name) {
        return all(kind).getOrDefault(name, Fields.NONE);
    }

    /** Says which node of which cluster the database is. Null if the driver has not marked it. */
    public @Nullable Fields mark() {
        return get(RecordKind.NODE, "");
    }

    /** Whether the table was made through the driver, or has been adopted. */
    public boolean hasTable(String table) {
        return get(RecordKind.TABLE, table) != null;
    }

    /** The complete index tables of a table. */
    public List<String> indexTables(String table) {
        return all(RecordKind.INDEX).entrySet().stream()
                .filter(index -> index.getValue().get("table").equals(table))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Every key that the driver enforces, and the real ones of tables that it manages. */
    public List<ForeignKey> foreignKeys() {
        return foreignKeys;
    }

    /** Those of {@link #foreignKeys} that the table has as the child. */
    public List<ForeignKey> foreignKeysOf(String child) {
        return foreignKeys.stream().filter(key -> key.child().equals(child)).toList();
    }

    /** Whether a CREATE or DROP stopped midway, so that the table counts as absent whatever shards there are. */
    public boolean isHalfMade(String table) {
        return content(RecordKind.UNFINISHED, table).isTrue("absent");
    }

    /** Whether the table is fenced, or a change of it has begun and not ended. */
    public boolean isMidChange(String table) {
        return get(RecordKind.FENCE, table) != null || get(RecordKind.UNFINISHED, table) != null;
    }

    private static ForeignKey foreignKey(Fields fields) {
        return new ForeignKey(
                fields.get("name"),
                fields.get("child"),
                fields.all("column"),
                fields.get("parent"),
                fields.all("parent-column"),
                KeyAction.ofSql(fields.get("on-delete")),
                KeyAction.ofSql(fields.get("on-update")),
                fields.isTrue("real"),
                fields.get("deferral").isEmpty() ? Deferral.NOT_DEFERRABLE : Deferral.valueOf(fields.get("deferral")));
    }

    static Fields fields(ForeignKey key) {
        return Fields.NONE
                .with("name", key.name())
                .with("child", key.child())
                .withAll("column", key.childColumns())
                .with("parent", key.parent())
                .withAll("parent-column", key.parentColumns())
                .with("on-delete", key.onDelete().sql())
                .with("on-update", key.onUpdate().sql())
                .with("real", key.real())
                .withAll(
                        "deferral",
                        key.deferral() == Deferral.NOT_DEFERRABLE
                                ? List.of()
                                : List.of(key.deferral().name()));
    }
}
