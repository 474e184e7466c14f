package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Takes over a configured table whose shards were made without the driver. */
public record Adoption(Databases databases) {

    /** The shards that are there: all of them, or none. Anything else means that the configuration is not theirs. */
    public List<Shard> survey(TableLayout table) throws SQLException {
        List<Shard> found = databases.found(table);
        if (found.isEmpty()) {
            requireNoPlainTable(table);
        }
        requireNoStrays(table);
        for (int index = 0; !found.isEmpty() && index < table.shardCount(); index++) {
            if (index >= found.size() || found.get(index).index() != index) {
                Shard missing = table.shard(index);
                throw Errors.configuration(
                        ("The table %s has %d of its %d physical tables: %s is not on node %s. Correct the"
                                        + " table's rule and nodes, or create what is missing.")
                                .formatted(
                                        table.name(),
                                        found.size(),
                                        table.shardCount(),
                                        missing.name(),
                                        missing.node()));
            }
        }
        return found;
    }

    /** Fails if the table was filled while it was not listed, and the configuration now looks for it elsewhere. */
    void requireNoRowsLeftBehind(TableLayout table) throws SQLException {
        if (databases.exists(table.unlisted()) && databases.hasRows(table.unlisted())) {
            survey(table);
        }
    }

    private void requireNoPlainTable(TableLayout table) throws SQLException {
        if (databases.exists(table.unlisted())) {
            throw Errors.configuration(
                    ("The table %s exists whole on the default node %s, where this configuration would not"
                                    + " look for it. Leave it unlisted and move its rows with shard reshard, or drop it.")
                            .formatted(table.name(), databases.layout().defaultNode()));
        }
    }

    private void requireNoStrays(TableLayout table) throws SQLException {
        if (!(table.config().placement() instanceof TablePlacement.Sharded sharded)) {
            return;
        }
        for (Node node : table.nodes()) {
            for (String name : databases.candidates(table, node)) {
                boolean beyond = !table.isOpenEnded()
                        && sharded.names().description().contains("{shard")
                        && name.equalsIgnoreCase(table.shard(table.shardCount()).name());
                boolean misplaced = table.shardOf(name).isPresent()
                        && table.shardOf(node, name).isEmpty();
                if ((beyond || misplaced)
                        && databases.hasRows(databases.layout().physical(0, node, name))) {
                    throw Errors.configuration(
                            ("The node %s has rows in %s, where the rule and nodes of table %s would never"
                                            + " look. Correct them, or rename that table.")
                                    .formatted(node, name, table.name()));
                }
            }
        }
    }

    /** Records a table whose shards were made without the driver, if there are any. Builds no index table. */
    public static void adoptIfThere(Catalog catalog, TableLayout table) throws SQLException {
        if (!Databases.committed(catalog.layout()).found(table).isEmpty()) {
            catalog.changing(table, false, (databases, locks) -> new Adoption(databases).adoptIfUnrecorded(table));
        }
    }

    /** Returns whether the table exists. The caller holds its change lock. */
    boolean adoptIfUnrecorded(TableLayout table) throws SQLException {
        Records records = databases.records();
        if (records.isHalfMade(table.name()) || records.hasTable(table.name())) {
            return !records.isHalfMade(table.name());
        }
        List<Shard> found = survey(table);
        if (!found.isEmpty()) {
            adopt(table, found);
        }
        return !found.isEmpty();
    }

    /** Makes the templates, and records the layout and the real foreign keys. */
    private void adopt(TableLayout table, List<Shard> found) throws SQLException {
        Shard newest = found.get(found.size() - 1);
        Table read = Objects.requireNonNull(new TableAssembler(databases).read(table, newest, Records.NONE));
        List<Shard> templates = new ArrayList<>();
        for (Shard shard : table.permanent()) {
            if (shard.index() == Shard.NO_ROWS) {
                databases.drop(shard);
                templates.add(shard);
            }
        }
        databases.copy(table, newest, templates);
        Node node = table.nodes().get(0);
        ForeignKeys keys = new ForeignKeys(databases);
        keys.recordUnknown(keys.found(node, databases.layout().tables()));
        boolean always = !table.isLocal() && acceptExplicitIds(table);
        new Counters(databases.layout()).place(databases, table, read.identity() != null);
        LayoutRecord.writeFirst(databases, table, always);
    }

    /** The driver supplies ids, which a column that is {@code GENERATED ALWAYS} would reject. */
    private boolean acceptExplicitIds(TableLayout table) throws SQLException {
        for (TableShape.ColumnShape field :
                new TableAssembler(databases).require(table).shape().fields()) {
            if (field.counter() != null && field.counter().always()) {
                String column = databases.layout().syntax().quote(field.name());
                for (Shard shard : databases.all(table)) {
                    if (shard.index() != Shard.NO_ROWS || shard.equals(table.model())) {
                        databases.execute(
                                shard.node(),
                                "ALTER TABLE " + shard.qualifiedName() + " ALTER COLUMN " + column
                                        + " SET GENERATED BY DEFAULT");
                    }
                }
                return true;
            }
        }
        return false;
    }
}
