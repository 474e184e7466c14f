package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.OneState;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Gather;
import io.shardjdbc.internal.plan.Slot;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.ResultColumn;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Gather}: fetches its stages, and puts them on one node. A few rows travel inside the statement itself,
 * which works on replicas and for accounts that may only read. More, or types that cannot, go into tables.
 */
public final class Gathering implements AutoCloseable {
    private static final int INLINE_ROWS = 50_000;

    /** Where inline rows get no index, a subquery that runs once per row is quadratic. */
    private static final int INLINE_ROWS_WHEN_RESCANNED = 1000;

    /** Where the server may deny a table. Escaped, this much still fits MySQL's default packet. */
    private static final long INLINE_BYTES_AT_NEED = 12 << 20;

    private final StatementRun run;
    private final Locator locator;
    private final Gather gather;
    private final Map<Stage, String> tables = new HashMap<>();
    private final Map<Stage, StagedRows> staged = new HashMap<>();
    private final Set<Stage> movedForSnapshot = new HashSet<>();
    private @Nullable Node node;
    private @Nullable Workspace workspace;

    /** Whether the statement will run on a helper connection, which does not see the transaction's writes. */
    private boolean outside;

    /** Whether the statement writes to a real table on the node, and so must run in the session. */
    private boolean writesThere;

    public final Fetcher fetcher;

    public Gathering(StatementRun run, Locator locator, Gather gather) throws SQLException {
        if (gather.refusal() != null) {
            throw Errors.refused(gather.refusal());
        }
        Workspace.reserve(run);
        this.run = run;
        this.locator = locator;
        this.gather = gather;
        this.fetcher = new Fetcher(run, locator, gather);
    }

    /** Runs a query, or a write to a table that is on {@code written}. */
    public Outcome run(@Nullable Node written) throws SQLException {
        return run(written, () -> {});
    }

    /** The same, with a check that may still fail a write once its rows are fetched. */
    public Outcome run(@Nullable Node written, SqlAction beforeWriting) throws SQLException {
        writesThere = written != null;
        // Only a statement that does nothing but read can be run again, and so be a part of the snapshot itself.
        if (written == null && run.compiled.access == Access.READ) {
            return OneState.read(run, this::query);
        }
        Node chosen = fetch(written);
        beforeWriting.run();
        return finish(chosen);
    }

    private Outcome query() throws SQLException {
        Node chosen = fetchAnew(null);
        if (inPlace().isEmpty()
                || !fetcher.requests.straddled(chosen).isEmpty()
                || !needingTables().isEmpty()) {
            leaveSnapshot();
        }
        return finish(chosen);
    }

    private Outcome finish(Node chosen) throws SQLException {
        if (needingTables().isEmpty()) {
            Sql sql = new Sql().add(gather.sql(), run, filler(Placement.prototypes(chosen)));
            Lease lease = inPlace().isEmpty() && !writesThere
                    ? NodeChoice.expected(run, chosen, run.access())
                    : NodeChoice.take(run, chosen);
            return Reads.send(run, lease, sql.text(), sql.bindings());
        }
        Workspace space = open(writesThere);
        try {
            Sql sql = new Sql().add(gather.sql(), run, filler(Placement.prototypes(chosen)));
            return NodeSender.sendAndStore(run, space.lease(), sql, run.options);
        } catch (SQLException e) {
            throw space.logical(e);
        }
    }

    /** The node that the statement must or had better run on, if it matters. */
    @Nullable
    public Node preferredNode(@Nullable Node required) {
        if (required != null || run.plan().direct().needsDefaultNode()) {
            return required != null ? required : run.defaultNode();
        }
        return gather.stages().stream()
                .filter(stage -> stage.role() == Stage.StageRole.WHOLE)
                .map(stage -> stage.slice().table().nodes())
                .filter(nodes -> nodes.size() < run.cluster.nodes().all().size())
                .map(nodes -> nodes.get(0))
                .findFirst()
                .orElse(null);
    }

    /** Fetches all that must move, and returns the node that it must move to. */
    public Node fetch(@Nullable Node required) throws SQLException {
        List<Stage> plain = Each.filter(gather.stages(), stage -> stage.lock().isEmpty());
        if (plain.isEmpty()) {
            return fetchAnew(required);
        }
        return OneState.read(run, plain.size() < gather.stages().size(), () -> {
            Node chosen = fetchAnew(required);
            leaveSnapshot();
            return chosen;
        });
    }

    private Node fetchAnew(@Nullable Node required) throws SQLException {
        fetcher.reset();
        staged.clear();
        movedForSnapshot.clear();
        node = preferredNode(required);
        fetcher.fetch(this::mustMove);
        if (node == null) {
            node = NodeChoice.choose(run, run.cluster.nodes().all());
        }
        return node;
    }

    /** The stages that the final statement reads from their own tables. */
    private List<Stage> inPlace() {
        return Each.filter(gather.stages(), stage -> !mustMove(stage));
    }

    /** For a final statement that cannot run in the statement's snapshot: what it would read in place moves too. */
    private void leaveSnapshot() throws SQLException {
        List<Stage> staying = inPlace();
        if (!run.session.snapshots.hasStatementSnapshot()) {
            if (!staying.isEmpty()) {
                NodeChoice.expect(run, List.of(Objects.requireNonNull(node)), NodeChoice.reading(run), false);
            }
            return;
        }
        for (Stage stage : staying.size() < gather.stages().size() ? staying : List.<Stage>of()) {
            if (stage.lock().isEmpty() && !(writesThere && isLocked(stage)) && fetcher.fetchForSnapshot(stage)) {
                movedForSnapshot.add(stage);
            }
        }
        if (!fetcher.requests.straddled(null).isEmpty()) {
            fetcher.requests.fetchAgainAtOnce();
            staged.clear();
        }
        run.session.snapshots.leave();
    }

    public boolean mustMove(Stage stage) {
        return stage.role() != Stage.StageRole.WHOLE
                || !stage.filledIn().isEmpty()
                || movedForSnapshot.contains(stage)
                || (outside && (run.inTransaction || isLocked(stage)))
                || (node != null && !stage.slice().table().nodes().contains(node));
    }

    /** A helper connection would wait for the locks that this very statement holds on its targets. */
    private boolean isLocked(Stage stage) {
        Table table = stage.slice().table();
        return run.plan().targets().stream().anyMatch(target -> target.table().equals(table));
    }

    private StagedRows rows(Stage stage) throws SQLException {
        StagedRows rows = staged.get(stage);
        if (rows == null) {
            rows = StagedRows.of(run, stage, Objects.requireNonNull(fetcher.rowsOf(stage)));
            staged.put(stage, rows);
        }
        return rows;
    }

    /** The moved stages that cannot travel inside the statement. */
    private List<Stage> needingTables() throws SQLException {
        List<Stage> moved = gather.stages().stream()
                .filter(stage -> stage.role() != Stage.StageRole.TARGET && mustMove(stage))
                .toList();
        List<StagedRows> smallestFirst = new ArrayList<>(Each.map(moved, this::rows));
        smallestFirst.sort(Comparator.comparingLong(each -> each.rows().bytes()));
        boolean atNeed =
                smallestFirst.stream().mapToLong(each -> each.rows().bytes()).sum() <= INLINE_BYTES_AT_NEED
                        && mayBeDeniedTables();
        long room = run.cluster.staging.inlineBytes();
        List<Stage> needing = new ArrayList<>();
        for (StagedRows each : smallestFirst) {
            boolean scanned = each.stage().isRescanned() && !run.has(Feature.INDEXES_DERIVED_TABLES);
            boolean few = each.rows().bytes() <= room
                    && each.rows().size() <= (scanned ? INLINE_ROWS_WHEN_RESCANNED : INLINE_ROWS);
            if ((atNeed || few) && each.fitInline(atNeed)) {
                room -= each.rows().bytes();
            } else {
                needing.add(each.stage());
            }
        }
        return needing;
    }

    private boolean needsSession() {
        return writesThere || run.plan().direct().needsDefaultNode();
    }

    private boolean mayBeDeniedTables() {

        return run.has(Feature.RESTRICTS_TEMPORARY_TABLES)
                && (gather.rereads() || (run.inTransaction && needsSession()));
    }

    /** A workspace with the stages that need tables. Call {@link #fetch} first. */
    public Workspace open(boolean writes) throws SQLException {
        writesThere = writes;

        boolean keepsSession = needsSession() || run.session.mayHoldCatalog();
        Node chosen = Objects.requireNonNull(node);
        outside = !writesThere
                && (run.session.isReadOnly()
                        || (run.session.inTransaction() && !run.has(Feature.STAGES_IN_TRANSACTION) && !keepsSession)
                        || (!keepsSession && Workspace.logsRows(run, chosen)));
        fetcher.fetch(this::mustMove);
        Access access = writesThere || (needsSession() && run.access() == Access.WRITE) ? Access.WRITE : Access.PRIMARY;
        Workspace space = new Workspace(run, chosen, outside ? null : access);
        workspace = space;
        if (space.keysLockCatalog() && !run.session.mayHoldCatalog()) {
            run.session.noteCatalogHeld();
        }
        try {
            for (Stage stage : needingTables()) {
                tables.put(stage, space.stage(rows(stage)));
            }
        } catch (SQLException e) {
            throw space.logical(e);
        }
        return space;
    }

    /** Fills the slots of stages, and leaves tables' names to {@code names}. */
    public Sql.Filler filler(Sql.Filler names) {
        return filler(names, (stage, sql) -> {
            String table = tables.get(stage);
            if (table != null) {
                sql.add(table);
            } else {
                rows(stage).addInline(sql, gather.stages().size() > 2);
            }
        });
    }

    public interface RowsWriter {
        void write(Stage stage, Sql sql) throws SQLException;
    }

    public Sql.Filler filler(Sql.Filler names, RowsWriter writer) {
        return (slot, sql) -> {
            if (slot instanceof Slot.Rows rows && !mustMove(rows.stage())) {
                sql.add(rows.inPlace(), run, names);
            } else if (slot instanceof Slot.Rows rows) {
                writer.write(rows.stage(), sql.add(" "));
                sql.add(" AS " + rows.alias());
            } else if (slot instanceof Slot.Sum sum) {
                sql.add(run.cluster.dialect.totalSum(
                        sum.alias() + "." + Stage.label(sum.field()), type(sum.stage(), sum.field())));
            } else if (slot instanceof Slot.Average average) {
                int first = average.firstField();
                String prefix = average.alias() + ".";
                sql.add(run.cluster.dialect.totalAverage(
                        prefix + Stage.label(first),
                        type(average.stage(), first),
                        prefix + Stage.label(first + 1),
                        prefix + Stage.label(first + 2),
                        type(average.stage(), first + 2)));
            } else {
                names.fill(slot, sql);
            }
        };
    }

    private ColumnType type(Stage stage, int field) throws SQLException {
        FetchedRows rows = fetcher.rowsOf(stage);
        return (rows != null ? rows.types : new StageQuery(run, stage).types(locator)).get(field);
    }

    /** The result's columns as one database would describe them, given a probe's and those of the rows that came. */
    Columns columns(Columns probed, ResultSetMetaData actual) throws SQLException {
        boolean ungrouped = gather.finishes() && !gather.stages().get(0).isNested();
        boolean mayBeResized = !ungrouped && run.has(Feature.RESIZES_GROUPED_INTEGERS);
        List<ResultColumn> columns = new ArrayList<>();
        for (ResultColumn column : probed.list()) {
            ResultColumn came = ResultColumn.read(actual, columns.size() + 1);
            if (isBits(column) != isBits(came)) {
                // The plan decides whether bits come as an integer, whose digits must not be read as bits.
                columns.add(column.withType(came.type()));
            } else {
                columns.add(mayBeResized ? column.withType(groupedType(column, came)) : column);
            }
        }
        return Columns.of(columns);
    }

    private static boolean isBits(ResultColumn column) {
        return column.type().name().equals("BIT");
    }

    private ResultColumn.Type groupedType(ResultColumn probed, ResultColumn came) {
        int expected = probed.type().jdbcType();
        int found = came.type().jdbcType();
        if ((expected == Types.INTEGER && found == Types.BIGINT)
                || (expected == Types.BIGINT && found == Types.INTEGER)) {
            return came.type();
        }
        // An integer expression of ten digits, which was grouped here as a staged column and so kept its size.
        boolean widensUnlessStaged = gather.finishes()
                && expected == Types.INTEGER
                && probed.type().precision() >= 10
                && probed.origin().table().isEmpty()
                && !came.origin().table().isEmpty();
        return widensUnlessStaged ? ResultColumn.of("", Types.BIGINT).type() : probed.type();
    }

    /** Fixes the node without fetching anything. */
    public void assume(Node chosen) {
        node = chosen;
    }

    /** Gives the workspace's connection back. The fetched rows stay readable. */
    public void leaveWorkspace() {
        if (workspace != null) {
            workspace.close();
            workspace = null;
        }
    }

    @Override
    public void close() throws SQLException {
        leaveWorkspace();
        fetcher.close();
    }
}
