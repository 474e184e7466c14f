package io.shardjdbc.internal.admin.check;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.rights.Right;
import io.shardjdbc.internal.dialect.rights.Right.NeededFor;
import io.shardjdbc.internal.dialect.rights.RightsDialect;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.dialect.transaction.SnapshotDialect;
import io.shardjdbc.internal.node.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Holds the account's rights on one node against what the driver will do for it. An account that only reads, or that
 * leaves the schema to an owner, is told what it cannot do. One that has a part of what it needs has a problem.
 */
final class AccountCheck {
    private static final String CATALOG = "shard_catalog";
    private static final String DECISIONS = "shard_decision";
    private static final String TOKENS = "shard_once";
    private static final int MOST_NAMED = 5;

    /** The most that the account is meant to do. */
    enum Purpose {
        READING,
        WRITING,
        CHANGING_SCHEMA
    }

    private final Layout layout;
    private final Databases databases;
    private final RightsDialect rights;
    private final Node node;
    private final Connection connection;
    private final CheckReport report;
    private final List<Right> denied = new ArrayList<>();

    /** The tables on which the account lacks some rights, by those rights. */
    private final Map<List<String>, List<String>> incomplete = new LinkedHashMap<>();

    private boolean writes;

    /** The connection is spent afterwards, since it may hold a temporary table. */
    AccountCheck(Layout layout, Node node, Connection connection, CheckReport report) {
        this.layout = layout;
        this.databases = Databases.committed(layout);
        this.rights = RightsDialect.of(layout.dialect());
        this.node = node;
        this.connection = connection;
        this.report = report;
    }

    Purpose run(List<Table> tables) throws SQLException {
        SQLException readOnly = readOnlyError();
        if (readOnly != null) {
            report.note(node.name(), "The server takes no writes from this account: " + readOnly.getMessage());
            return Purpose.READING;
        }
        for (Right right : rights.onDatabase()) {
            if (!rights.has(connection, right)) {
                denied.add(right);
            }
        }
        List<Shard> physical = physicalTables(tables);
        List<String> onlyRead = new ArrayList<>();
        for (Shard table : physical) {
            List<String> lacking = lackingOn(table);
            writes |= !lacking.containsAll(RightsDialect.WRITING);
            if (lacking.equals(RightsDialect.WRITING)) {
                onlyRead.add(table.name());
            } else {
                require(lacking, table);
            }
        }
        boolean changesSchema = changesSchema(physical);
        writes |= changesSchema;
        if (writes) {
            ownTables(changesSchema);
            ids(tables);
        }
        incomplete.forEach((lacking, names) ->
                problem(String.join(", ", lacking) + " on " + some(names), "the driver needs for its statements"));
        if (!writes) {
            report.note(node.name(), "The account can only read: it lacks INSERT, UPDATE and DELETE.");
        } else if (!onlyRead.isEmpty()) {
            report.note(node.name(), "The account can only read " + some(onlyRead) + ".");
        }
        onDatabase(changesSchema);
        if (changesSchema) {
            return Purpose.CHANGING_SCHEMA;
        }
        return writes ? Purpose.WRITING : Purpose.READING;
    }

    private @Nullable SQLException readOnlyError() throws SQLException {
        try {
            Queries.execute(connection, "UPDATE " + node.qualify(CATALOG) + " SET revision = 0 WHERE 1 = 0");
            return null;
        } catch (SQLException e) {
            return layout.ddl().isDenied(e) && !rights.isForLackOfRight(e) ? e : null;
        }
    }

    private List<Shard> physicalTables(List<Table> tables) throws SQLException {
        List<Shard> physical = new ArrayList<>();
        for (Table table : tables) {
            physical.addAll(databases.all(table.layout()));
            table.uniqueKeys().stream()
                    .map(UniqueKey::indexTable)
                    .filter(Objects::nonNull)
                    .forEach(index -> physical.addAll(index.parts()));
        }
        physical.removeIf(shard -> !shard.node().equals(node));
        return physical;
    }

    private List<String> lackingOn(Shard table) throws SQLException {
        TableShape shape = databases.shape(table);
        return shape == null || shape.fields().isEmpty()
                ? List.of()
                : rights.lackingOn(
                        connection,
                        table.qualifiedName(),
                        layout.syntax().quote(shape.fields().get(0).name()));
    }

    private void require(List<String> lacking, Shard table) {
        if (!lacking.isEmpty()) {
            incomplete.computeIfAbsent(lacking, any -> new ArrayList<>()).add(table.name());
        }
    }

    private boolean changesSchema(List<Shard> physical) throws SQLException {
        boolean alters = rights.mayAlter(connection, layout.own(node, CATALOG).qualifiedName());
        for (Shard table : physical) {
            alters = alters || rights.mayAlter(connection, table.qualifiedName());
        }
        return alters
                && rights.onDatabase().stream()
                        .anyMatch(right -> right.use() == NeededFor.TABLES && !denied.contains(right));
    }

    private void ownTables(boolean changesSchema) throws SQLException {
        for (String name : List.of(DECISIONS, SnapshotDialect.SUMS, TOKENS, "shard_ids")) {
            require(lackingOn(layout.own(node, name)), layout.own(node, name));
        }
        if (changesSchema) {
            require(lackingOn(layout.own(node, CATALOG)), layout.own(node, CATALOG));
        }
        if (denied.stream().noneMatch(right -> right.name().equals("CREATE"))) {
            return;
        }
        boolean decides = layout.config().atomicCommit() && layout.nodes().all().size() > 1;
        for (String name : decides ? List.of(CATALOG, DECISIONS, SnapshotDialect.SUMS) : List.of(CATALOG)) {
            if (!databases.exists(layout.own(node, name))) {
                report.problem(
                        node.name(),
                        "The driver's table " + name + " is missing or hidden, and the account lacks CREATE."
                                + " Create the schema or run shard adopt as its owner, and grant this account its rights on the table.");
            }
        }
        if (!databases.exists(layout.own(node, TOKENS))) {
            report.note(node.name(), "Once-only writes fail until an account with CREATE has made one on this node.");
        }
    }

    private void ids(List<Table> tables) throws SQLException {
        for (Table table : node.equals(layout.defaultNode()) ? tables : List.<Table>of()) {
            String sequence = table.identity() == null ? null : table.identity().sequence();
            if (sequence != null && table.layout().hasCentralIds() && !rights.mayDrawFrom(connection, sequence)) {
                problem("USAGE on the sequence " + sequence, "the driver needs to draw the ids of " + table.name());
            }
        }
    }

    private void onDatabase(boolean changesSchema) throws SQLException {
        String temporary = lacking(NeededFor.TEMPORARY_TABLES);
        if (!temporary.isEmpty() && writes) {
            problem(temporary, "the driver needs for large joins and for writes that move or compute rows");
        } else if (!temporary.isEmpty()) {
            report.note(
                    node.name(),
                    "The account lacks " + temporary
                            + ", so a query fails if it gathers more rows than fit in a statement.");
        }
        String schema = lacking(NeededFor.TABLES, NeededFor.PARTS_OF_TABLES);
        if (!changesSchema) {
            report.note(
                    node.name(),
                    "The account cannot change the schema, import, adopt or reshard: it "
                            + (schema.isEmpty() ? "owns none of the tables." : "lacks " + schema + "."));
            return;
        }
        if (!schema.isEmpty()) {
            problem(schema, "the driver needs to make, copy and change shards");
        }
        String obstacle = rights.obstacleToTriggers(connection);
        if (obstacle != null) {
            report.note(node.name(), "The account cannot make triggers or functions, because " + obstacle + ".");
        }
        String optional = lacking(NeededFor.OWN_STATEMENTS);
        if (!optional.isEmpty()) {
            report.note(node.name(), "The account lacks " + optional + ", so statements of that kind fail.");
        }
    }

    private String lacking(NeededFor... uses) {
        return denied.stream()
                .filter(right -> List.of(uses).contains(right.use()))
                .map(Right::name)
                .collect(Collectors.joining(", "));
    }

    private void problem(String lacking, String need) {
        report.problem(node.name(), "The account lacks " + lacking + ", which " + need + ". Grant it.");
    }

    private static String some(List<String> names) {
        return names.size() <= MOST_NAMED
                ? String.join(", ", names)
                : String.join(", ", names.subList(0, MOST_NAMED)) + " and " + (names.size() - MOST_NAMED)
                        + " more tables";
    }
}
