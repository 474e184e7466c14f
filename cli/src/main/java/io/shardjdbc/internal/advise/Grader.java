package io.shardjdbc.internal.advise;

import io.shardjdbc.internal.advise.Advice.Grade;
import io.shardjdbc.internal.advise.Advice.Graded;
import io.shardjdbc.internal.advise.survey.SourceTable;
import io.shardjdbc.internal.advise.survey.Survey;
import io.shardjdbc.internal.advise.workload.Workload;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.compile.Handling;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.execute.Dispatcher;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.plan.Gather;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.tool.Failures;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Grades statements by what EXPLAIN ROUTE says of them, on a cluster that is only foreseen. */
record Grader(Cluster cluster, Survey survey, List<SchemaObject> leftBehind) {
    private static final Options PATIENT = Options.DEFAULT.withTimeoutSeconds(30);

    /** So many rows cost about as much to move as a round trip does. */
    private static final double ROWS_PER_TRIP = 100;

    private static final Set<String> REFUSALS =
            Set.of(SqlState.REFUSED, SqlState.LIMIT_EXCEEDED, SqlState.CHECK_VIOLATION);

    List<Graded> grade(Workload workload) throws SQLException {
        try (StatementDispatcher dispatcher = new StatementDispatcher(cluster)) {
            List<Graded> graded = new ArrayList<>(Each.map(workload.statements(), seen -> grade(dispatcher, seen)));
            graded.sort(Comparator.comparing((Graded each) -> each.grade() != Grade.REFUSED)
                    .thenComparing(each -> each.grade() == Grade.INVALID)
                    .thenComparing(each -> -each.cost())
                    .thenComparing(each -> -each.millis())
                    .thenComparing(each -> -each.calls()));
            return graded;
        }
    }

    private Graded grade(StatementDispatcher dispatcher, Workload.Seen seen) throws SQLException {
        SchemaObject lost = Each.find(leftBehind, object -> uses(seen.tokens(), object));
        if (lost != null) {
            return graded(
                    seen,
                    Grade.REFUSED,
                    List.of(),
                    "It needs the " + lost.title()
                            + ", which import leaves behind. Move that work into the application.",
                    0);
        } else if (!seen.tokens().isWellFormed()
                || seen.tokens().sql().stripTrailing().endsWith("...")) {
            return graded(seen, Grade.INVALID, List.of(), "Its text is cut short.", 0);
        }
        Plan plan = null;
        try {
            PreparedText text = dispatcher.prepare(seen.tokens().sql());
            Handling.Handler handler = dispatcher.handling(text).kind();
            if (handler == Handling.Handler.WRITING_CTES || handler == Handling.Handler.FINAL_TABLE) {
                return graded(
                        seen,
                        Grade.GATHER,
                        List.of(),
                        "Its parts run one by one, and their rows pass through the driver. Grade each part by itself.",
                        10);
            }
            plan = dispatcher.start(text, Dispatcher.NO_PARAMETERS, PATIENT).compiled.plan;
            return graded(seen, plan, steps(dispatcher, text));
        } catch (SQLException e) {
            if (Connecting.isUnreachable(e)) {
                throw e;
            }
            boolean refused = REFUSALS.contains(String.valueOf(e.getSQLState()));
            if (plan instanceof Plan.Read read
                    && read.gather().refusal() == null
                    && seen.tokens().parameterCount() > 0
                    && (!refused || e.getCause() != null)) {
                // A node could not tell the types without the values. Only a query on several shards asks for them.
                return graded(
                        seen,
                        plan,
                        List.of(read.merge() != null ? "merge" : read.gather().finishes() ? "finish" : "gather"));
            }
            return graded(
                    seen,
                    refused ? Grade.REFUSED : Grade.INVALID,
                    List.of(),
                    Failures.describe(e).lines().findFirst().orElse(""),
                    0);
        }
    }

    private boolean uses(Tokens tokens, SchemaObject object) throws SQLException {
        boolean routine = List.of(SchemaObject.FUNCTION, SchemaObject.PROCEDURE).contains(object.kind());
        if (!routine && !object.kind().endsWith(SchemaObject.VIEW)) {
            return false;
        }
        String name = object.creation().isEmpty() ? object.name() : StoredObjects.bareName(object, tokens.syntax());
        IntPredicate names = at -> tokens.isName(at) && tokens.name(at).equalsIgnoreCase(name);
        return routine
                ? tokens.all().anyMatch(at -> names.test(at) && (tokens.is(at + 1, "(") || tokens.is(at - 1, "CALL")))
                : tokens.parsed().possibleTables().anyMatch(path -> names.test(path.last()));
    }

    private static List<String> steps(StatementDispatcher dispatcher, PreparedText text) throws SQLException {
        List<String> steps = new ArrayList<>();
        try (Outcome route = dispatcher.execute(
                dispatcher.prepare("EXPLAIN ROUTE " + text.sql()), Dispatcher.NO_PARAMETERS, PATIENT)) {
            for (Cursor rows = Objects.requireNonNull(route.rows()); rows.next(); ) {
                steps.add(rows.row().getString(1));
            }
        }
        return steps;
    }

    private Graded graded(Workload.Seen seen, @Nullable Plan plan, List<String> steps) {
        Grade grade = gradeOf(plan, steps);
        if (plan == null) {
            return graded(seen, grade, steps, "", 0);
        }
        Remedies remedies = new Remedies(plan, steps);
        int shards = remedies.unrouted().stream()
                .mapToInt(table ->
                        table.layout().isOpenEnded() ? 30 : table.layout().shardCount())
                .sum();
        double trips = switch (grade) {
            case GATHER ->
                3
                        + Math.max(shards, steps.size())
                        + (steps.contains("stitch") ? 0 : rowsMoved(plan, remedies)) / ROWS_PER_TRIP;
            case MERGE -> Math.max(shards, steps.size()) + (steps.contains("finish") ? 1 : 0);
            case LOOK_UP -> 1;
            default -> steps.contains("index") ? 0.5 : 0;
        };
        return graded(seen, grade, steps, remedies.of(grade), trips);
    }

    private static Grade gradeOf(@Nullable Plan plan, List<String> steps) {
        if (Stream.of("gather", "stitch", "scratch").anyMatch(steps::contains)
                || (plan instanceof Insertion upsert && upsert.conflicts() == Insertion.OnConflict.STAGED)) {
            return Grade.GATHER;
        }
        boolean awaitsIds = steps.contains("write")
                && plan instanceof Insertion insertion
                && insertion.rows().size() > 1;
        if (awaitsIds
                || steps.contains("merge")
                || steps.contains("finish")
                || Collections.frequency(steps, "scatter") > 1) {
            return Grade.MERGE;
        }
        return steps.contains("look up") ? Grade.LOOK_UP : Grade.DIRECT;
    }

    /** A rough guess: a condition leaves a tenth of a table, and a key a few rows. */
    private double rowsMoved(Plan plan, Remedies remedies) {
        Gather gather = plan instanceof Plan.Read read
                ? read.gather()
                : plan instanceof Modification change ? change.general() : ((Insertion) plan).evaluation();
        double rows = 0;
        for (Stage stage : gather.stages()) {
            Table table = stage.slice().table();
            SourceTable source = survey.table(table.name());
            if (source != null && remedies.unrouted().contains(table) && !stage.isReduced()) {
                rows += source.rows()
                        / (stage.isFiltered() ? 10.0 : 1)
                        / (stage.feeds().isEmpty() ? 1 : 2);
            }
        }
        return rows;
    }

    private static Graded graded(Workload.Seen seen, Grade grade, List<String> steps, String remedy, double trips) {
        return new Graded(
                grade,
                seen.shown(),
                seen.calls(),
                seen.millis(),
                steps.stream().distinct().toList(),
                remedy,
                trips * seen.calls());
    }
}
