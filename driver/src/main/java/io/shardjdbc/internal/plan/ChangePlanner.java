package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Locality;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Assignment;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Splices;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans UPDATE, DELETE and MERGE. */
final class ChangePlanner {
    private final Analysis analysis;
    private final Bound bound;
    private final Tokens tokens;
    private final Change change;
    private final Block block;
    private final List<Source> targets;

    ChangePlanner(Analysis analysis, Change change) {
        this.analysis = analysis;
        this.bound = analysis.bound;
        this.tokens = analysis.tokens;
        this.change = change;
        this.block = bound.written();
        this.targets = block.sources().stream().filter(this::isTarget).toList();
    }

    private boolean isTarget(Source source) {
        if (!source.isTable()) {
            return false;
        }
        if (change.targets().isEmpty()) {
            return block.sources().size() == 1 || !assigned(source).isEmpty();
        }
        return change.targets().stream().anyMatch(target -> tokens.syntax().sameTable(target.name(), source.name()));
    }

    /** The columns of a source that the statement writes, each with its assignment: of no known value if it has several. */
    private Map<Column, Assignment> assigned(Source source) {
        Map<Column, Assignment> assigned = new HashMap<>();
        for (Assignment assignment : change.assignments()) {
            Column column = bound.assigned(source, assignment);
            if (column != null) {
                assigned.merge(column, assignment, (first, second) -> new Assignment(second.column(), null));
            }
        }
        return assigned;
    }

    Plan plan() throws SQLException {
        for (Source target : targets) {
            new GeneratedIds(analysis, target.table()).requireKept(change.assignments());
        }
        Direct direct = analysis.direct(names());
        boolean returning = !change.returning().isEmpty();
        boolean followed = targets.stream().anyMatch(target -> !touched(target).isEmpty());
        if (!followed && !analysis.offloaded.needsScratch(targets) && isInPlace(targets, direct)) {
            return inPlace(analysis, direct, names(), targets, returning);
        }
        Modification.Watch watch = followed ? watch() : null;
        boolean copies = targets.stream().anyMatch(Source::hasCopies);
        boolean asWritten =
                (!followed || watch != null) && (!copies || isRepeatable(direct)) && analysis.offloaded.runsOnShards();
        Slice scatter = !asWritten ? null : copies ? new Slice(bound.tables(), List.of()) : scatter();
        return new Modification(
                direct,
                targets,
                false,
                asWritten,
                scatter,
                watch,
                general(),
                returning,
                targets.size() == 1 ? List.copyOf(assigned(targets.get(0)).keySet()) : List.of(),
                targets.size() == 1 ? MatchingRows.of(analysis, targets.get(0)) : null);
    }

    /** Whether the targets are whole tables on one node, which has all that the statement needs. */
    static boolean isInPlace(List<Source> targets, Direct direct) {
        return targets.stream()
                .allMatch(target -> target.hasOnePlace()
                        && target.table().nodes().equals(targets.get(0).table().nodes())
                        && (target.table().layout().isLocal() || !direct.needsDefaultNode()));
    }

    /** A write to whole tables on their own node, to which any other rows that it reads are brought. */
    static Modification inPlace(
            Analysis analysis, Direct direct, Splices names, List<Source> targets, boolean returning) {
        GatherPlanner sources = new GatherPlanner(analysis, names, targets);
        sources.stageSources(false);
        Gather gather = sources.gather(names.cut(analysis.tokens.all()));
        return new Modification(direct, targets, true, true, null, null, gather, returning, List.of(), null);
    }

    private Splices names() {
        Splices names = analysis.names();
        for (Change.Target target : change.targets()) {
            if (!target.qualifier().isEmpty() && !targets.isEmpty()) {
                names.replace(target.qualifier(), Template.EMPTY);
            }
        }
        if (!change.takesAlias() && !targets.isEmpty()) {
            analysis.withoutAlias(targets.get(0), names);
        }
        Returning.keepLabels(analysis, change.returning(), names);
        return names;
    }

    /** The tracked columns and shard key whose values the statement may change or remove. */
    private Set<Column> touched(Source target) {
        Table table = target.table();
        if (change.verb() == Change.Verb.DELETE) {
            return TrackedColumns.whenDeleted(table);
        }
        Set<Column> columns = TrackedColumns.columns(table);
        if (table.isSharded()) {
            columns.add(table.key());
        }
        Identity identity = table.identity();
        if (identity != null
                && TrackedColumns.drawsIds(table)
                && (identity.sequence() == null
                        || change.verb() == Change.Verb.MERGE
                        || isReset(target, identity.column()))) {
            columns.add(identity.column());
        }
        if (change.verb() == Change.Verb.UPDATE) {
            Map<Column, Assignment> assigned = assigned(target);
            columns.removeIf(column -> {
                Assignment assignment = assigned.get(column);
                Span value = assignment == null ? null : assignment.value();
                boolean unchanged = assignment == null
                        || (value != null && target.ref(column).equals(bound.ref(value)));
                return unchanged && column.generatedSql() == null && column.onUpdateSql() == null;
            });
        }
        return columns;
    }

    /** Only a scratch table has the sequence as the column's default. */
    private boolean isReset(Source target, Column column) {
        Assignment assignment = assigned(target).get(column);
        return assignment != null && assignment.mayUseDefault(tokens);
    }

    /** Null unless a locking query can tell beforehand which rows change and how. */
    private Modification.@Nullable Watch watch() {
        Select rows = change.rows();
        if (block.sources().size() != 1
                || change.verb() == Change.Verb.MERGE
                || change.ignore()
                || rows.tail().limit() != null
                || !change.with().tables().isEmpty()
                || !bound.calls(rows.where()).stream()
                        .allMatch(call -> call.kind() == FunctionKind.PURE || call.kind() == FunctionKind.AGGREGATE)) {
            return null;
        }
        Source target = targets.get(0);
        Set<Column> columns = new LinkedHashSet<>(touched(target));
        Template from = Reduction.rowsOf(analysis, rows);
        if (change.verb() == Change.Verb.DELETE) {
            return new Modification.Watch(List.copyOf(columns), from, null, namesOneRow(target));
        }
        Map<Column, Operand> values = new HashMap<>();
        Map<Column, Assignment> assigned = assigned(target);
        for (Column column : columns) {
            Assignment assignment = assigned.get(column);
            Span value = assignment == null ? null : assignment.value();
            Operand operand = value == null ? null : Operand.simple(tokens, value);
            if (operand == null) {
                return null;
            }
            values.put(column, operand);
        }
        columns.addAll(TrackedColumns.columns(target.table()));
        return new Modification.Watch(List.copyOf(columns), from, values, namesOneRow(target));
    }

    private boolean namesOneRow(Source target) {
        return target.table().uniqueKeys().stream()
                .filter(key -> key.plain()
                        && (key.indexTable() != null
                                || !target.isSharded()
                                || key.columns().contains(target.table().key())))
                .anyMatch(key -> key.columns().stream()
                        .map(column -> analysis.facts.filter(target.ref(column)).listed())
                        .allMatch(values -> values != null && values.values().size() == 1));
    }

    /** Whether running the text on each copy of a broadcast table is sure to change them all alike. */
    private boolean isRepeatable(Direct direct) {
        Table table = targets.get(0).table();
        boolean defaults = change.verb() == Change.Verb.MERGE
                || change.assignments().stream().anyMatch(each -> each.mayUseDefault(tokens));
        return targets.size() == 1
                && direct.wildest() == FunctionKind.PURE
                && !direct.needsDefaultNode()
                && !defaults
                && (block.sources().size() == 1 || change.verb() == Change.Verb.DELETE)
                && bound.blocks().stream().allMatch(each -> each.select().tail().limit() == null)
                && !bound.calls(tokens.all(), FunctionKind.AGGREGATE)
                && (change.verb() == Change.Verb.DELETE
                        || table.columns().stream().allMatch(column -> column.onUpdateSql() == null))
                && bound.tables().stream()
                        .allMatch(source -> source.table().isBroadcast()
                                && source.table().nodes().containsAll(table.nodes()));
    }

    private @Nullable Slice scatter() {
        Select rows = change.rows();
        Locality.Spread spread = analysis.locality.of(block);
        boolean ordered =
                !rows.tail().orderBy().isEmpty() && !change.returning().isEmpty();
        return spread == null
                        || rows.tail().limit() != null
                        || ordered
                        || !change.with().tables().isEmpty()
                        || !targets.stream().allMatch(Source::isSharded)
                ? null
                : new Slice(bound.tables(), spread.drivers());
    }

    /** MariaDB assigns from left to right, unless a subquery reads the target. On a scratch copy, none does. */
    private boolean losesOrderOfAssignment(Source target) {
        String table = target.table().name();
        boolean reread = bound.tables().stream()
                .anyMatch(other -> !other.equals(target) && other.table().name().equals(table));
        if (!reread || block.sources().size() > 1 || !analysis.has(Feature.ASSIGNS_IN_ORDER)) {
            return false;
        }
        Set<Ref> written = new HashSet<>();
        for (Assignment assignment : change.assignments()) {
            Span value = assignment.value();
            if (value != null && bound.mentions(value).stream().anyMatch(each -> written.contains(each.ref()))) {
                return true;
            }
            Column column =
                    target.table().column(tokens.name(assignment.column().last()));
            if (column != null) {
                written.add(target.ref(column));
            }
        }
        return false;
    }

    private Gather general() throws SQLException {
        if (targets.stream().map(target -> target.table().name()).distinct().count() < targets.size()) {
            return Gather.refused("One statement cannot write to a table under two names across shards. Use two.");
        }
        Splices names = names();
        for (Source target : targets) {
            Table table = target.table();
            boolean keys = Stream.concat(
                            table.uniqueKeys().stream().flatMap(key -> key.columns().stream()),
                            TrackedColumns.columns(table).stream())
                    .anyMatch(assigned(target)::containsKey);
            if (change.ignore()
                    && (keys
                            || (change.verb() == Change.Verb.DELETE
                                    && !table.referencedBy().isEmpty()))) {
                return Gather.refused("IGNORE cannot skip the rows of " + table + " that break a key on another shard."
                        + " Leave IGNORE out, or exclude those rows in WHERE.");
            }
            if (table.isView() || (table.hasTriggers() && !change.returning().isEmpty())) {
                return Gather.refused("This statement needs a scratch copy of " + table + ", which would lack its"
                        + " triggers or definition. Write it by its shard key, with literal values.");
            }
            if (losesOrderOfAssignment(target)) {
                return Gather.refused("An UPDATE whose subquery reads " + table + " cannot use a column after assigning"
                        + " it across shards. Put the assignment that uses the column first.");
            }
            if (change.verb() == Change.Verb.MERGE) {
                new GeneratedIds(analysis, table).followInMerge(change, names);
            }
            // Hints and partitions belong to the real table.
            String alias = change.takesAlias() ? " AS " + analysis.quote(target.name()) : "";
            names.overwrite(target.mention().span(), Template.of(Analysis.nameOf(target), alias));
        }
        if (!Returning.expandStars(analysis, change.returning(), targets.get(0), names)) {
            return Gather.refused("This statement cannot use a whole row of "
                    + targets.get(0).table() + " as one value across shards. Name its columns.");
        }
        GatherPlanner planner = new GatherPlanner(analysis, names, targets);
        planner.stageSources(true);
        return planner.gather(names.cut(tokens.all()));
    }
}
