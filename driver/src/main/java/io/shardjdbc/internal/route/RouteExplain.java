package io.shardjdbc.internal.route;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.read.Fanout;
import io.shardjdbc.internal.execute.read.FirstRowsLocker;
import io.shardjdbc.internal.execute.read.Gathering;
import io.shardjdbc.internal.execute.read.Stitching;
import io.shardjdbc.internal.execute.write.IndexEntries;
import io.shardjdbc.internal.execute.write.Inserts;
import io.shardjdbc.internal.execute.write.NewRows;
import io.shardjdbc.internal.execute.write.TrackedWrite;
import io.shardjdbc.internal.locate.KeyedRows;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Lookups;
import io.shardjdbc.internal.locate.Unbound;
import io.shardjdbc.internal.monitor.RouteKind;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Gather;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.Slot;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.internal.plan.Stitch;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.ResultColumn;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Prints a {@link Route}, for EXPLAIN ROUTE. The statement does not run and no id is drawn; index tables are read,
 * since the route depends on them. What is known only once rows have been fetched stands in angle brackets.
 */
public final class RouteExplain {
    private static final Columns COLUMNS = Columns.of(
            ResultColumn.of("step", Types.VARCHAR),
            ResultColumn.of("node", Types.VARCHAR),
            ResultColumn.of("sql", Types.VARCHAR));

    private final StatementRun run;
    private final Locator locator;
    private final List<List<String>> steps = new ArrayList<>();

    private RouteExplain(StatementRun run) throws SQLException {
        this.run = run;
        this.locator = new Locator(run, readsEntries(run) ? Lookups.Trust.HINT : Lookups.Trust.NONE);
    }

    private static boolean readsEntries(StatementRun run) {
        return run.plan() instanceof Plan.Read read
                ? read.locking() != Plan.Locking.NONE
                        || read.direct().provesLookUps()
                        || Lookups.Trust.ofPlainReads(run) != Lookups.Trust.NONE
                : run.plan() instanceof Modification change && !change.inPlace();
    }

    /** The answer for steps that each have a label, a node's name and a text. */
    public static Outcome rows(List<List<String>> steps) throws SQLException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        steps.forEach(step -> rows.add(step.toArray()));
        return Outcome.of(Cursor.of(COLUMNS, rows));
    }

    public static Outcome of(StatementRun run) throws SQLException {
        Plan plan = run.compiled.plan;
        Node defaultNode = run.defaultNode();
        if (plan == null || plan instanceof Plan.Invalid) {
            String sql = run.textOn(defaultNode).strip();
            return rows(List.of(List.of(RouteKind.UNTOUCHED.label, defaultNode.name(), sql)));
        }
        RouteExplain explain = new RouteExplain(run);
        FirstRowsLocker locker = FirstRowsLocker.of(run);
        for (Fanout.PhysicalQuery query : locker == null ? List.<Fanout.PhysicalQuery>of() : locker.firstQueries()) {
            explain.add("pick", query.node(), query.sql().text());
        }
        int picks = explain.steps.size();
        explain.print(explain.route(plan));
        if (locker != null) {
            explain.steps
                    .subList(picks, explain.steps.size())
                    .replaceAll(step ->
                            List.of(step.get(0), step.get(1), step.get(2) + " <of the rows picked and locked>"));
        }
        for (Filter.Indexed lookup : explain.locator.lookups.made()) {
            KeyedRows rows = explain.locator.lookups.rows(lookup);
            explain.steps.addAll(
                    0,
                    Each.map(
                            rows.parts(),
                            part -> List.of(
                                    "look up",
                                    part.node().name(),
                                    rows.query(part).text())));
        }
        return rows(explain.steps)
                .withWarnings(
                        Unbound.anyIn(run)
                                ? new SQLWarning("The shards shown for unbound parameters are examples.")
                                : null);
    }

    private void add(String step, Node node, String sql) {
        steps.add(List.of(step, node.name(), sql.strip()));
    }

    private Route route(Plan plan) throws SQLException {
        if (plan instanceof Plan.Read read) {
            return Route.ofRead(run, locator, read);
        }
        if (plan instanceof Insertion insertion) {
            return Route.ofInsert(insertion, new NewRows(run, insertion).foreseen());
        }
        Route atOnce = Route.ofChangeAtOnce(run, locator, (Modification) plan);
        return atOnce != null ? atOnce : Route.ofChangeInSteps(locator, (Modification) plan);
    }

    private void print(Route route) throws SQLException {
        String label = route.kind().label;
        if (route instanceof Route.OnOneNode direct) {
            add(label, direct.placement().node, run.directText(direct.placement()));
        } else if (route instanceof Route.Merged merged) {
            merged.merging()
                    .queries()
                    .forEach(query -> add(label, query.node(), query.sql().text()));
        } else if (route instanceof Route.Stitched stitched) {
            stitch(label, stitched.stitching());
        } else if (route instanceof Route.Gathered gathered) {
            gather(route.kind(), gathered.gather(), gathered.written());
        } else if (route instanceof Route.Scattered scattered) {
            scatter(label, scattered.places(), (Modification) run.plan());
        } else if (route instanceof Route.Inserted inserted) {
            insert(label, inserted.rows(), (Insertion) run.plan());
        } else if (route instanceof Route.Scratch scratch) {
            gather(route.kind(), scratch.gather(), run.plan() instanceof Insertion ? run.defaultNode() : null);
            writeBack();
        } else if (route instanceof Route.Upserted) {
            writeBack();
        } else {
            throw new AssertionError(route);
        }
    }

    private void stitch(String label, Stitching stitching) throws SQLException {
        Fanout.PhysicalQuery root = stitching.rootQuery();
        add("fetch", root.node(), root.sql().text());
        for (Stitch.JoinedSide link : stitching.stitch().links()) {
            Table table = link.side().slice().table();
            for (Node node : table.isSharded() ? table.nodes() : List.of(NodeChoice.choose(run, table.nodes()))) {
                String query = new Sql()
                        .add(link.side().query(), run, Placement.prototypes(node))
                        .text();
                add(label, node, query + " IN (<the keys fetched>) <on each shard that has one>");
            }
        }
    }

    private void gather(RouteKind kind, Gather gather, @Nullable Node required) throws SQLException {
        try (Gathering gathering = new Gathering(run, locator, gather)) {
            Node node = Objects.requireNonNullElse(gathering.preferredNode(required), run.dispatcher.lastNode);
            gathering.assume(node);
            List<Stage> order = gathering.fetcher.foreseenOrder(gathering::mustMove);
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
                for (Fanout.PhysicalQuery query : gathering.fetcher.queries(stage)) {
                    add(
                            stage.role() == Stage.StageRole.TARGET ? "lock" : "fetch",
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

    private void scatter(String label, List<Placement> places, Modification plan) throws SQLException {
        Modification.Watch watch = plan.watch();
        for (Placement place : places) {
            if (watch != null) {
                Sql lock = new TrackedWrite(run, plan.targets().get(0), watch).query(place);
                add("lock", place.node, lock.text());
            }
            add(label, place.node, run.directText(place));
        }
    }

    private void writeBack() {
        for (Source target : run.plan().targets()) {
            Table table = target.table();
            table.nodes().forEach(node -> add("write", node, "<the rows of " + table + " that belong here>"));
        }
    }

    private void insert(String label, List<NewRow> rows, Insertion plan) throws SQLException {
        if (new NewRows(run, plan).awaitKeys(rows)) {
            writeBack();
            return;
        }
        for (UniqueKey unique : plan.target().table().uniqueKeys()) {
            for (Shard part : IndexEntries.partsFor(unique, rows)) {
                add("index", part.node(), "INSERT INTO " + part.qualifiedName() + " <an entry for each row>");
            }
        }
        Inserts inserts = new Inserts(run, plan);
        for (List<Integer> group : inserts.groups(rows)) {
            List<NewRow> own = group.stream().map(rows::get).toList();
            for (Placement place : inserts.places(own.get(0))) {
                add(label, place.node, NewRow.insert(plan, own, place).text());
            }
        }
    }
}
