package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Switchover;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.bulk.CaptureDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/**
 * The tables that one reshard works in. Their names start with its id, so nothing that another has left is taken for them,
 * and no application or tool can take them for shards.
 */
record MoveTables(BulkConnections bulk, String id) {
    private static final String LOG = "log";
    private static final String OLD = "old";
    private static final String NEW = "new";

    static String newId() {
        return MadeUpNames.digest(UUID.randomUUID().toString());
    }

    String prefix() {
        return MadeUpNames.MOVE + id + "_";
    }

    /** A name for anything that belongs to the move of a table. */
    String name(TableLayout table, String purpose) {
        return bulk.sql().workingName(prefix() + MadeUpNames.digest(table.name()) + "_" + purpose);
    }

    /** Where a shard of the new layout is filled. */
    Shard fresh(TableLayout table, Shard shard) {
        return table.scratch(shard.node(), name(table, NEW + number(shard)));
    }

    /** The numbers of the shards that have a {@link #fresh} table on the node. */
    List<Integer> freshOn(TableLayout table, Node node) throws SQLException {
        String stem = name(table, NEW);
        return named(node, stem).stream()
                .map(fresh -> fresh.bareName().substring(stem.length()))
                .filter(number -> !number.isEmpty())
                .map(Integer::valueOf)
                .toList();
    }

    /** What a shard of the old layout is called from the switch until it is dropped. */
    Shard retired(TableLayout table, Shard shard) {
        return table.scratch(shard.node(), name(table, OLD + number(shard)));
    }

    Shard log(TableLayout table, Node node) {
        return table.scratch(node, name(table, LOG));
    }

    private static String number(Shard shard) {
        return shard.index() == Shard.NO_ROWS ? "" : String.valueOf(shard.index());
    }

    /** A table that belongs to no one move. */
    Shard common(Node node, String purpose) {
        return bulk.layout().physical(Shard.NO_ROWS, node, bulk.sql().workingName(prefix() + purpose));
    }

    /** See {@link Switchover#marker}. */
    Shard marker(Node node) {
        return common(node, "pending");
    }

    Shard trialView() {
        return common(bulk.layout().defaultNode(), "view");
    }

    void dropTrialView() throws SQLException {
        bulk.execute(trialView().node(), "DROP VIEW IF EXISTS " + trialView().qualifiedName());
    }

    void create(Shard table, String elements) throws SQLException {
        bulk.execute(
                table.node(),
                "CREATE TABLE " + table.qualifiedName() + " (" + elements + ")"
                        + bulk.layout().ddl().ownTableOptions());
    }

    /** After the switch: fails if a retired shard has a change that was never applied, since it must not be dropped then. */
    void requireNoLateWrites(TableLayout table) throws SQLException {
        for (Node node : bulk.nodes().all()) {
            Shard log = log(table, node);
            String sources = "SELECT DISTINCT " + CaptureDialect.SOURCE + " FROM " + log.qualifiedName();
            for (String source :
                    bulk.databases().exists(log) ? Queries.column(bulk.connection(node), sources) : List.<String>of()) {
                Shard retired = table.scratch(node, name(table, OLD + source));
                if (bulk.databases().exists(retired)) {
                    throw Errors.refused(
                            ("The new layout is in use, but a program wrote to %s without the driver during the switch."
                                            + " On %s, the table %s names those rows, and %s has them as that program left them."
                                            + " Apply them, empty the first table, and run this again.")
                                    .formatted(table.name(), node, log.name(), retired.name()));
                }
            }
        }
    }

    /** The triggers go before their logs, without which no application could write. */
    void dropAll(BriefLocks locks) throws SQLException {
        dropTrialView();
        for (Node node : bulk.nodes().all()) {
            for (CaptureDialect.Hook hook : new CaptureDialect(bulk.dialect()).hooks(bulk.connection(node), prefix())) {
                new Databases(bulk.layout(), locks).execute(node, hook.removal());
            }
            for (Shard table : named(node, bulk.sql().workingName(prefix()))) {
                bulk.databases().drop(table);
            }
        }
    }

    private List<Shard> named(Node node, String start) throws SQLException {
        return bulk.databases().inspect(node, tables -> tables.tables(start)).stream()
                .map(name -> bulk.layout().physical(Shard.NO_ROWS, node, name))
                .filter(table -> table.bareName().startsWith(start))
                .toList();
    }
}
