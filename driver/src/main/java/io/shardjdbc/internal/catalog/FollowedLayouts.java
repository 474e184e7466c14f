package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Presence;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The recorded layouts that a process uses in the place of configured ones, because a reshard has led from the one to the
 * other, or is about to. Thread-safe, and never waits for a node.
 */
public final class FollowedLayouts {
    private static final Logger LOG = LoggerFactory.getLogger(FollowedLayouts.class);

    /** The field of a member's record which says that a reshard has emptied the node. */
    public static final String LEFT = "left";

    /** @param tables all listed ones, whether followed or not */
    private record State(Map<String, TableLayout> byKey, List<TableLayout> tables) {}

    private final Layout layout;
    private final Map<String, Long> switchedAt = new ConcurrentHashMap<>();
    private @Nullable Records before;
    private volatile State state = new State(Map.of(), List.of());
    private volatile long lastSwitch;

    /** The version that showed the end of the last reshard; beyond all while one is under way. */
    private volatile long reshardEnded = Long.MIN_VALUE;

    FollowedLayouts(Layout layout) {
        this.layout = layout;
    }

    /** The layout that stands for a configured one, or for an unlisted name. Null if neither is listed. */
    @Nullable
    TableLayout of(String name, @Nullable TableLayout configured) {
        Map<String, TableLayout> byKey = state.byKey;
        TableLayout followed =
                byKey.isEmpty() ? null : byKey.get(layout.key(configured == null ? name : configured.name()));
        return followed != null ? followed : configured;
    }

    List<TableLayout> among(List<TableLayout> configured) {
        State now = state;
        return now.byKey.isEmpty() ? configured : now.tables;
    }

    /** Whether this process has learnt of the switch of such a table since a version of the catalog. */
    public boolean switchedSince(long version, Presence.TableUser statement) {
        return lastSwitch > version
                && switchedAt.entrySet().stream()
                        .anyMatch(table -> table.getValue() > version && statement.uses(table.getKey()));
    }

    /** Whether this process has known of a reshard at any time since a version of the catalog. */
    public boolean reshardedSince(long version) {
        return reshardEnded > version;
    }

    /** Call with each version of the committed records, before any statement is planned by it. */
    synchronized void follow(Records records, long version) {
        for (String table : records.all(RecordKind.TABLE).keySet()) {
            String last = LayoutRecord.lastSwitch(records, table);
            if (before != null && !last.isEmpty() && !last.equals(LayoutRecord.lastSwitch(before, table))) {
                switchedAt.put(table, version);
                View.over(List.of(table), records, layout).forEach(view -> switchedAt.put(view, version));
                lastSwitch = version;
            }
        }
        before = records;
        reshardEnded = ReshardNote.in(records) != null ? Long.MAX_VALUE : Math.min(reshardEnded, version);
        adopt(records, table -> false);
        Set<String> left = new HashSet<>();
        records.all(RecordKind.MEMBER)
                .forEach((node, member) -> left.addAll(member.isTrue(LEFT) ? Set.of(node) : Set.of()));
        layout.tables().forEach(table -> table.nodes().forEach(node -> left.remove(node.name())));
        layout.nodes().leaveOut(left);
    }

    /** For a layout that no catalog keeps up to date. While the default node is down, it stays as configured. */
    public void followOnce() throws SQLException {
        if (!layout.defaultNode().isDown()) {
            adopt(Databases.committed(layout).store().readIfThere(), table -> false);
        }
    }

    /** Takes the recorded layouts that are to be followed, and those of the tables that pass the test. */
    public synchronized void adopt(Records records, Predicate<String> regardless) {
        Map<String, TableLayout> byKey = new LinkedHashMap<>();
        records.all(RecordKind.TABLE).forEach((name, recorded) -> {
            TableLayout configured = layout.asConfigured(name);
            if ((LayoutRecord.leads(recorded, configured) || regardless.test(name))
                    && LayoutRecord.differing(configured, records) != null
                    && recorded.all("node").stream().allMatch(layout.nodes()::has)) {
                try {
                    byKey.put(layout.key(name), recordedLayout(configured, recorded, records));
                } catch (SQLException e) {
                    // The table then fails as under any configuration that does not fit.
                    LOG.warn("Cannot use the recorded layout of {}: {}", name, e.getMessage());
                }
            }
        });
        Map<String, TableLayout> all = new LinkedHashMap<>();
        layout.configuredTables().forEach(table -> all.put(layout.key(table.name()), table));
        all.putAll(byKey);
        state = new State(byKey, List.copyOf(all.values()));
    }

    private TableLayout recordedLayout(TableLayout configured, Fields recorded, Records records) throws SQLException {
        TableLayout known = state.byKey.get(layout.key(configured.name()));
        if (known != null && LayoutRecord.differing(known, records) == null) {
            return known;
        }
        LOG.info("Using the layout of {} that a reshard has recorded, and not the configured one", configured.name());
        return new TableLayout(
                layout,
                configured.name(),
                LayoutRecord.applied(recorded, configured.config()),
                Each.map(recorded.all("node"), layout.nodes()::named));
    }
}
