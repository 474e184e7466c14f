package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.ParentRule;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables that must move. Where each is now comes from the nodes' records, so it does not matter if the old
 * configuration has been replaced by the new one, or has missed an earlier reshard.
 *
 * @param old the old configuration's layout, with the recorded ones in the place of those that differ
 */
record ChangedTables(BulkConnections bulk, Layout old) {
    static Layout asRecorded(Configuration config, BulkConnections bulk) throws SQLException {
        Layout layout = new Layout(config, bulk.nodes());
        layout.followed().adopt(bulk.records(), table -> true);
        return layout;
    }

    /** Parents come before the tables whose rows follow theirs. */
    List<TableMove> moves() throws SQLException {
        List<TableMove> moves = new ArrayList<>();
        for (TableLayout before : present()) {
            Table from = bulk.peek(before);
            if (from != null) {
                TableLayout after = bulk.layout().of(before.name());
                Table to = new TableAssembler(bulk.databases()).of(after, from.model(), from.shape(), bulk.records());
                boolean withChildren = Each.any(bulk.layout().tables(), child -> after.equals(parentOf(child)));
                moves.add(new TableMove(from, to, withChildren, bulk.dialect()));
            }
        }
        return moves;
    }

    /** The present layouts of the tables that must move. */
    List<TableLayout> present() throws SQLException {
        Map<String, TableLayout> all = new LinkedHashMap<>();
        Set<String> moving = new HashSet<>();
        for (TableLayout listed : Stream.concat(bulk.layout().tables().stream(), old.configuredTables().stream())
                .toList()) {
            String key = old.key(listed.name());
            if (!all.containsKey(key)) {
                requireListedInBoth(listed);
                TableLayout before = presentLayout(listed.name());
                all.put(key, before);
                if (!LayoutRecord.of(before)
                        .equals(LayoutRecord.of(bulk.layout().of(listed.name())))) {
                    moving.add(key);
                }
            }
        }
        // Children are placed by their parents' copies, so a family moves together.
        for (int known = 0; known < moving.size(); ) {
            known = moving.size();
            for (TableLayout child : bulk.layout().tables()) {
                TableLayout parent = parentOf(child);
                List<String> pair = parent == null ? List.of() : List.of(old.key(child.name()), old.key(parent.name()));
                moving.addAll(Each.any(pair, moving::contains) ? pair : List.of());
            }
        }
        all.keySet().retainAll(moving);
        return List.copyOf(all.values());
    }

    private @Nullable TableLayout parentOf(TableLayout child) {
        return child.config().placement() instanceof TablePlacement.Sharded sharded
                        && sharded.rule() instanceof ParentRule rule
                ? bulk.layout().configured(rule.table())
                : null;
    }

    private TableLayout presentLayout(String name) throws SQLException {
        TableLayout table = old.of(name);
        Records records = bulk.records();
        if (LayoutRecord.differing(table, records) != null) {
            throw Errors.configuration(
                    "The table %s is on a node that neither configuration has, or under a rule whose class is missing. Give --config a file with its present nodes."
                            .formatted(table.name()));
        }
        Databases databases = bulk.databases();
        boolean onlyListed = !records.hasTable(table.name())
                && databases.exists(table.unlisted())
                && databases.found(table).size() < Math.max(1, table.shardCount());
        return onlyListed ? old.unlisted(table.name()) : table;
    }

    /** Outside the default schema, the driver knows only listed tables. */
    private void requireListedInBoth(TableLayout table) throws SQLException {
        boolean inOld = Each.any(old.configuredTables(), each -> each.name().equals(table.name()));
        if (table.schema() != null && inOld != (bulk.layout().configured(table.name()) != null)) {
            Databases databases = new Databases(inOld ? old : bulk.layout(), bulk);
            if (databases.exists(inOld ? table.model() : table.unlisted())) {
                throw Errors.refused("To move %s, list it in both configurations: where it is whole, with node: %s."
                        .formatted(table.name(), old.defaultNode().name()));
            }
        }
    }
}
