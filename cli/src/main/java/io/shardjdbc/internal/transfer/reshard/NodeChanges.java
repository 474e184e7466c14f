package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.FollowedLayouts;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.ReshardNote;
import io.shardjdbc.internal.catalog.Spreading;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.retry.Retries;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The nodes that join or leave the cluster with a reshard. */
record NodeChanges(BulkConnections bulk, Configuration from, Configuration to) {
    /**
     * Gives each node that has no table yet the types, extensions and functions that DDL gave every earlier one.
     *
     * @return what the operator should know
     */
    List<String> welcome(ReshardNote note) throws SQLException {
        Node defaultNode = bulk.layout().defaultNode();
        List<String> joining = Each.filter(note.nodes(), node -> !node.equals(defaultNode.name()) && !isUsed(node));
        List<SchemaObject> needed = joining.isEmpty()
                ? List.of()
                : Each.filter(StoredObjects.of(defaultNode, bulk).ofSchema(), SchemaObject::isForEveryNode);
        for (String name : joining) {
            Node node = bulk.nodes().named(name);
            List<String> present = Each.map(StoredObjects.of(node, bulk).ofSchema(), SchemaObject::title);
            for (SchemaObject object : Each.filter(needed, each -> !present.contains(each.title()))) {
                object.make(bulk.connection(node));
            }
            bulk.sql().prepare(bulk.connection(node));
            if (hasLeft(name)) {
                bulk.databases().store().put(RecordKind.MEMBER, name, Fields.NONE);
            }
        }
        List<String> unknown = Each.filter(joining, node -> !lists(from, node));
        return unknown.isEmpty()
                ? List.of()
                : List.of("Give the applications the new configuration now, or add " + String.join(", ", unknown)
                        + " to theirs. They read it again without a restart, and the switch waits for that.");
    }

    /**
     * Puts index tables and counters on their tables' nodes. Takes the tokens from the nodes that the new configuration
     * lacks, and tells processes to do without those.
     *
     * @return what the operator should know
     */
    List<String> settle(Catalog catalog, Transactions transactions) throws SQLException {
        List<String> report = new ArrayList<>();
        List<String> leaving = Each.filter(Each.map(from.nodes(), NodeConfig::name), node -> !lists(to, node));
        if (leaving.isEmpty()) {
            new Spreading(catalog).passBriefly();
        } else {
            new Spreading(catalog).pass(false);
        }
        for (String node : leaving) {
            if (isUsed(node)) {
                report.add("The node " + node + " still has a table that neither configuration lists.");
            } else {
                try (Retries retries = new Retries(bulk.nodes(), transactions, to, catalog.clusterId())) {
                    retries.stored().takeFrom(bulk.nodes().named(node));
                }
                bulk.databases().store().put(RecordKind.MEMBER, node, Fields.NONE.with(FollowedLayouts.LEFT, true));
                report.add("The node " + node + " has no table any more, and can be taken out of every configuration.");
            }
        }
        return report;
    }

    private boolean hasLeft(String node) throws SQLException {
        Fields member = bulk.records().get(RecordKind.MEMBER, node);
        return member != null && member.isTrue(FollowedLayouts.LEFT);
    }

    private boolean isUsed(String node) throws SQLException {
        return Each.any(
                bulk.records().all(RecordKind.TABLE).values(),
                table -> table.all("node").contains(node));
    }

    private static boolean lists(Configuration config, String node) {
        return Each.any(config.nodes(), each -> each.name().equals(node));
    }
}
