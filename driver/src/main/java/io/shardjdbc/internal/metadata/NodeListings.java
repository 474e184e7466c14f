package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.metadata.CatalogListing;
import io.shardjdbc.internal.dialect.metadata.CatalogListing.Relation;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.session.Session;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What the nodes physically hold, as one session sees it. Each node is listed once. */
final class NodeListings {
    private final Session session;
    private final OtherSchemas others;
    private final Map<Node, List<Relation>> relations = new HashMap<>();

    NodeListings(Session session, OtherSchemas others) {
        this.others = others;
        this.session = session;
    }

    static String schemaOf(Node node) throws SQLException {
        return Objects.requireNonNullElse(node.schema(), node.database());
    }

    <T> T ask(Node node, SqlFunction<CatalogListing, T> question) throws SQLException {
        String schema = schemaOf(node);
        return session.on(
                node, connection -> question.apply(new CatalogListing(connection, session.syntax(), schema, others)));
    }

    List<Relation> relations(Node node) throws SQLException {
        return Each.computeIfAbsent(relations, node, first -> ask(node, CatalogListing::relations));
    }

    /** The names of those of the table's shards that exist on the node. */
    List<String> shards(TableLayout table, Node node) throws SQLException {
        return relations(node).stream()
                .map(Relation::name)
                .filter(name -> table.shardOf(node, name).isPresent())
                .toList();
    }

    /** The sum over all of the table's shards of an expression on the catalog's row for each. */
    long total(TableLayout table, String expression) throws SQLException {
        long total = 0;
        for (Node node : table.nodes()) {
            List<String> shards = shards(table, node);
            total += shards.isEmpty() ? 0 : ask(node, listing -> listing.total(shards, expression));
        }
        return total;
    }
}
