package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.config.ParentRule;
import io.shardjdbc.internal.config.TableConfig;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Decides which foreign keys the database can enforce, and keeps the physical constraints in line with that. */
public record ForeignKeys(Databases databases) {

    /** Whether every child row's parent is in one known table on the same node, and stays there whatever cascades. */
    public static boolean canBeReal(ForeignKey key, Table child, Table parent) {
        if (child.layout().isOpenEnded() || parent.layout().isOpenEnded()) {
            return false;
        }
        if (key.assignsChild()
                && child.isSharded()
                && key.childColumns().contains(child.key().name())) {
            return false;
        }
        if (!parent.isSharded()) {
            return parent.nodes().containsAll(child.nodes());
        }
        if (child.isSharded() && child.rule() instanceof ParentRule follows) {
            return follows.table().equalsIgnoreCase(parent.name())
                    && key.childColumns().equals(List.of(child.key().name()))
                    && key.parentColumns().get(0).equalsIgnoreCase(follows.column());
        }
        List<String> own = key.childColumns();
        List<String> referenced = key.parentColumns();
        return child.colocatedWith(parent)
                && IntStream.range(0, own.size())
                        .anyMatch(i -> own.get(i).equals(child.key().name())
                                && referenced.get(i).equals(parent.key().name()));
    }

    /** Whether the key's action changes rows that the driver must see change. */
    public boolean cascadesUnseen(ForeignKey key, Records records) {
        TableConfig child = databases.layout().of(key.child()).config();
        boolean watched = child.cacheTtl() != null
                || child.counters() != null
                || !child.offload().isEmpty()
                || !records.indexTables(key.child()).isEmpty()
                || records.foreignKeys().stream()
                        .anyMatch(other -> !other.real() && other.parent().equals(key.child()));
        return watched && key.changesChildren();
    }

    /** The real keys that the driver has to take over. */
    public List<ForeignKey> unsafe(Records records) {
        return records.foreignKeys().stream()
                .filter(key -> key.real() && cascadesUnseen(key, records))
                .toList();
    }

    /** Takes over each unsafe key, which can make its parent's own keys unsafe in turn. */
    public void settle(Locks locks) throws SQLException {
        for (List<ForeignKey> unsafe = unsafe(databases.records());
                !unsafe.isEmpty();
                unsafe = unsafe(databases.records())) {
            ForeignKey key = unsafe.get(0);
            takeOver(key, locks);
            recordReal(databases.layout().of(key.parent()));
        }
    }

    /** Makes a real key the driver's to enforce. */
    void takeOver(ForeignKey key, Locks locks) throws SQLException {
        locks.fence(key.tables(), true);
        databases.store().put(key.withReal(false));
        dropReal(key);
    }

    /** Records the keys of an unlisted table that has just become the parent in a key that the driver enforces. */
    public void recordReal(TableLayout table) throws SQLException {
        if (table.isLocal()) {
            recordUnknown(found(databases.layout().defaultNode(), List.of(table)));
        }
    }

    void recordUnknown(List<ForeignKey> keys) throws SQLException {
        List<ForeignKey> known = databases.records().foreignKeys();
        for (ForeignKey key : keys) {
            if (known.stream()
                    .noneMatch(other ->
                            other.child().equals(key.child()) && other.name().equals(key.name()))) {
                databases.store().put(key);
            }
        }
    }

    /** The constraints that the node's prototypes of these tables have, under logical names. */
    List<ForeignKey> found(Node node, List<TableLayout> children) throws SQLException {
        List<String> names =
                children.stream().map(child -> child.prototype(node).name()).toList();
        List<ForeignKey> keys = new ArrayList<>();
        for (ForeignKey reference : databases.inspect(node, inspector -> inspector.referencesFrom(names))) {
            if (databases.layout().isUnlistedElsewhere(reference.parent())) {
                continue;
            }
            String child = databases.layout().logicalName(reference.child());
            keys.add(reference
                    .named(MadeUpNames.logical(reference.name(), child, reference.child()))
                    .from(child, List.copyOf(reference.childColumns()))
                    .to(databases.layout().logicalName(reference.parent()), List.copyOf(reference.parentColumns())));
        }
        return keys;
    }

    /** The child's physical tables that carry a real key. */
    private List<Shard> carriers(ForeignKey key) {
        return databases.layout().of(key.child()).permanent().stream()
                .filter(shard -> shard.index() >= 0)
                .toList();
    }

    /**
     * Adds the key to those physical tables that lack it.
     *
     * @param options what follows the actions, such as {@code DEFERRABLE}
     */
    public void addReal(ForeignKey key, String options) throws SQLException {
        Layout layout = databases.layout();
        for (Shard shard : carriers(key)) {
            String name = layout.partName(layout.of(key.child()), shard, PartKind.FOREIGN_KEY, key.name());
            if (databases.access().inTransaction() || !namesOn(shard, key).contains(name)) {
                databases.execute(shard.node(), addition(key, name, shard, options));
            }
        }
    }

    private String addition(ForeignKey key, String name, Shard shard, String options) throws SQLException {
        Layout layout = databases.layout();
        TableLayout parent = layout.of(key.parent());
        Shard referenced = parent.isSharded() ? parent.shard(shard.index()) : parent.prototype(shard.node());
        String constraint =
                key.named(name).constraint(layout.dialect(), layout.syntax()::quote, referenced.qualifiedName());
        String ending = options.isEmpty() ? key.deferral().sql() : options;
        return ("ALTER TABLE " + shard.qualifiedName() + " ADD " + constraint + " " + ending).strip();
    }

    /** Drops the key from those physical tables that have it. */
    public void dropReal(ForeignKey key) throws SQLException {
        for (Shard shard : carriers(key)) {
            for (String name : namesOn(shard, key)) {
                String quoted = databases.layout().syntax().quote(name);
                databases.execute(
                        shard.node(),
                        databases.ddl().dropPart(shard.qualifiedName(), PartKind.FOREIGN_KEY, quoted, quoted));
            }
        }
    }

    /** The key's name on a physical table, if it is there. An adopted shard may call it anything. */
    private List<String> namesOn(Shard shard, ForeignKey key) throws SQLException {
        List<ForeignKey> references =
                databases.inspect(shard.node(), inspector -> inspector.referencesFrom(List.of(shard.name())));
        List<String> usual = List.of(key.name(), MadeUpNames.onShard(key.name(), key.child(), shard.name()));
        Stream<ForeignKey> named = references.stream().filter(reference -> usual.contains(reference.name()));
        Stream<ForeignKey> alike = references.stream()
                .filter(reference -> reference.childColumns().equals(key.childColumns())
                        && databases.layout().logicalName(reference.parent()).equals(key.parent()));
        return Stream.concat(named, alike).map(ForeignKey::name).limit(1).toList();
    }
}
