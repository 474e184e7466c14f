package io.shardjdbc.internal.route;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.dispatch.Traits;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.PreparedText;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.read.Fanout;
import io.shardjdbc.internal.execute.read.Gathering;
import io.shardjdbc.internal.execute.read.Merging;
import io.shardjdbc.internal.execute.read.Stitching;
import io.shardjdbc.internal.execute.write.IndexEntries;
import io.shardjdbc.internal.execute.write.Inserts;
import io.shardjdbc.internal.execute.write.Modifications;
import io.shardjdbc.internal.execute.write.NewRow;
import io.shardjdbc.internal.execute.write.NewRows;
import io.shardjdbc.internal.execute.write.TrackedWrite;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Gather;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.Slot;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.internal.plan.Stitch;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.schema.SchemaChanges;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Answers EXPLAIN ROUTE. The statement does not run and no id is drawn; index tables are read, since the route depends
 * on them. What is known only once rows have been fetched stands in angle brackets.
 */
public final class RouteExplain {
    private static final Columns COLUMNS = Columns.builder()
            .add("step", Types.VARCHAR)
            .add("node", Types.VARCHAR)
            .add("sql", Types.VARCHAR)
            .build();

    private final StatementRun run;
    private final List<List<String>> steps = new ArrayList<>();

    private RouteExplain(StatementRun run) {
        this.run = run;
    }

    public static StoredRows of(StatementDispatcher dispatcher, PreparedText explain, Binding[] parameters)
            throws SQLException {
        PreparedText statement =
                explain.rewritten(explain.sql().substring(explain.tokens.end(1)).strip());
        Cluster cluster = dispatcher.cluster();
        List<List<String>> steps = new ArrayList<>();
        Traits.Kind kind = dispatcher.traits(statement).kind();
        if (kind == Traits.Kind.SCHEMA) {
            for (SchemaChanges.Step step : cluster.schemaChanges.explain(statement.tokens, dispatcher.session())) {
                steps.add(List.of("schema", step.node().name(), step.sql()));
            }
        } else if (kind == Traits.Kind.WRITING_CTES || kind == Traits.Kind.FINAL_TABLE) {
            throw Errors.refused("A statement with a write inside it is routed part by part. Explain each part.");
        } else if (kind == Traits.Kind.PLANNED) {
            steps.addAll(new RouteExplain(dispatcher.start(statement, parameters, Options.DEFAULT)).explain());
        } else {
            steps.add(List.of(
                    RouteKind.UNTOUCHED.label, cluster.nodes().defaultNode().name(), statement.sql()));
        }
        return StoredRows.of(COLUMNS, steps);
    }

    private void add(String step, Node node, String sql) {
        steps.add(List.of(step, node.name(), sql.strip()));
    }

    private List<List<String>> explain() throws SQLException {
        Plan plan = run.compiled.plan;
        Node defaultNode = run.cluster.nodes().defaultNode();
        if (plan == null || plan instanceof Plan.Invalid) {
            add(RouteKind.UNTOUCHED.label, defaultNode, run.textOn(defaultNode));
            return steps;
        }
        Router router = new Router(run, "");
        if (plan instanceof Plan.Read read) {
            read(router, read);
        } else if (plan instanceof Insertion insertion) {
            insert(router, insertion);
        } else {
            change(router, (Modification) plan);
        }
        for (Filter.Indexed lookup : router.lookups.made()) {
            steps.add(
                    0,
                    List.of(
                            "look up",
                            defaultNode.name(),
                            router.lookups.query(lookup).text()));
        }
        return steps;
    }

    private void read(Router router, Plan.Read plan) throws SQLException {
        Placement direct = router.direct();
        Merging merging = direct == null ? Merging.of(run, router, plan) : null;
        Stitching stitching = direct == null && merging == null ? Stitching.of(run, router, plan) : null;
        if (direct != null) {
            add(RouteKind.DIRECT.label, direct.node, run.directText(direct));
        } else if (merging != null) {
            merging.queries()
                    .forEach(query ->
                            add(RouteKind.MERGE.label, query.node(), query.sql().text()));
        } else if (stitching != null) {
            stitch(stitching, Objects.requireNonNull(plan.stitch()));
        } else {
            gather(router, plan.gather(), plan.gather().finishes() ? RouteKind.FINISH : RouteKind.GATHER, null);
        }
    }

    private void stitch(Stitching stitching, Stitch stitch) throws SQLException {
        Fanout.Query root = stitching.rootQuery();
        add("fetch", root.node(), root.sql().text());
        for (Stitch.Link link : stitch.links()) {
            Table table = link.side().slice().tables().get(0).table();
            for (Node node : table.isSharded() ? table.nodes() : List.of(NodeChoice.choose(run, table.nodes()))) {
                String query = new Sql()
                        .add(link.side().query(), run, Placement.prototypes(node))
                        .text();
                add(RouteKind.STITCH.label, node, query + " IN (<the keys fetched>) <on each shard that has one>");
            }
        }
    }

    private void gather(Router router, Gather gather, RouteKind kind, @Nullable Node required) throws SQLException {
        try (Gathering gathering = new Gathering(run, router, gather)) {
            Node node = Objects.requireNonNullElse(gathering.preferredNode(required), run.dispatcher.lastNode);
            gathering.assume(node);
            Map<Stage, Integer> promise = new HashMap<>();
            for (Stage stage : gather.stages()) {
                promise.put(stage, -gathering.fetcher.promise(stage));
            }
            List<Stage> order = gather.stages().stream()
                    .filter(gathering::mustMove)
                    .sorted(Comparator.comparing(promise::get))
                    .toList();
            for (Stage stage : order) {
                List<String> sources = stage.feeds().stream()
                        .map(Stage.Feed::from)
                        .filter(from -> order.indexOf(from) < order.indexOf(stage))
                        .map(Stage::tableNames)
                        .distinct()
                        .toList();
                String narrowed = sources.isEmpty()
                        ? ""
                        : " <narrowed by the keys of " + String.join(", ", sources) + " if they are few>";
                for (Fanout.Query query :
                        gathering.fetcher.queries(stage, run.cluster.config().stagedRows())) {
                    add(
                            stage.role() == Stage.Role.TARGET ? "lock" : "fetch",
                            query.node(),
                            query.sql().text() + narrowed);
                }
            }
            Sql.Filler names = (slot, sql) -> {
                Slot.TableName name = (Slot.TableName) slot;
                if (kind == RouteKind.SCRATCH && run.plan().targets().contains(name.source())) {
                    sql.add("<scratch copy of " + name.source().table() + ">");
                } else {
                    Placement.prototypes(node).fill(slot, sql);
                }
            };
            Sql.Filler filler =
                    gathering.filler(names, (stage, sql) -> sql.add("<rows of " + stage.tableNames() + ">"));
            add(kind.label, node, new Sql().add(gather.sql(), run, filler).text());
        }
    }

    private void change(Router router, Modification plan) throws SQLException {
        Modifications changes = new Modifications(run, plan);
        List<Placement> places = changes.places(router);
        if (places == null) {
            gather(
                    router,
                    plan.general(),
                    plan.inPlace() ? RouteKind.GATHER : RouteKind.SCRATCH,
                    plan.inPlace() ? changes.written() : null);
            plan.targets().stream().filter(target -> !plan.inPlace()).forEach(target -> writeBack(target.table()));
            return;
        }
        Modification.Watch watch = plan.watch();
        for (Placement place : places) {
            if (watch != null) {
                add(
                        "lock",
                        place.node,
                        new TrackedWrite(run, plan.targets().get(0), watch)
                                .query(place)
                                .text());
            }
            add((places.size() == 1 ? RouteKind.DIRECT : RouteKind.SCATTER).label, place.node, run.directText(place));
        }
    }

    private void writeBack(Table table) {
        table.nodes().forEach(node -> add("write", node, "<the rows of " + table + " that belong here>"));
    }

    private void insert(Router router, Insertion plan) throws SQLException {
        Table table = plan.target().table();
        NewRows newRows = new NewRows(run, plan);
        List<NewRow> rows = run.plan().direct().needsDefaultNode() ? null : newRows.given(List.of(run));
        Column key = table.isSharded() ? table.key() : null;
        if (rows == null) {
            gather(
                    router,
                    plan.evaluation(),
                    RouteKind.SCRATCH,
                    run.cluster.nodes().defaultNode());
        }
        if (rows == null
                || plan.conflicts() == Insertion.Conflicts.STAGED
                || (key != null && rows.stream().anyMatch(row -> row.image[key.position()] == null))
                || !newRows.place(rows)) {
            writeBack(table);
            return;
        }
        for (UniqueKey unique : table.uniqueKeys()) {
            if (unique.indexTable() != null) {
                add(
                        "index",
                        run.cluster.nodes().defaultNode(),
                        "INSERT INTO " + IndexEntries.tableOf(run, unique) + " <an entry for each row>");
            }
        }
        Inserts inserts = new Inserts(run, plan);
        List<List<Integer>> groups = inserts.groups(rows);
        for (List<Integer> group : groups) {
            List<NewRow> own = group.stream().map(rows::get).toList();
            List<Placement> places = inserts.places(own.get(0));
            for (Placement place : places) {
                add(
                        (groups.size() * places.size() == 1 ? RouteKind.DIRECT : RouteKind.SCATTER).label,
                        place.node,
                        NewRow.insert(plan, own, place).text());
            }
        }
    }
}
