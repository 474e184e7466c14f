package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.dialect.write.WriteDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.plan.Insertion.OnConflict;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Output;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.sql.Assignment;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Splices;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Plans what follows an insert's rows: what it does about duplicate keys, and what it returns. */
final class ConflictPlanner {
    private final Analysis analysis;
    private final Bound bound;
    private final Tokens tokens;
    private final Insert insert;
    private final InsertTarget target;
    private final Table table;

    ConflictPlanner(Analysis analysis, Insert insert, InsertTarget target) {
        this.analysis = analysis;
        this.bound = analysis.bound;
        this.tokens = analysis.tokens;
        this.insert = insert;
        this.target = target;
        this.table = target.table();
    }

    boolean handlesConflicts() {
        return tokens.find(insert.conflict(), "ON") >= 0
                || insert.ignores(tokens)
                || !tokens.is(insert.verb().from(), "INSERT");
    }

    /** H2's MERGE updates every column that it lists, so the driver may add none. */
    boolean updatesListedColumns() {
        return tokens.is(insert.verb().from(), "MERGE");
    }

    /** {@code complete} is whether the statement lists every column whose value the driver needs. */
    OnConflict conflicts(boolean complete) {
        if (analysis.offloaded.needsValuesIn(insert.returning())) {
            return OnConflict.STAGED;
        }
        if (!handlesConflicts()) {
            return OnConflict.FAIL;
        }
        boolean restamps = target.source().hasCopies()
                && (table.columns().stream().anyMatch(column -> column.onUpdateSql() != null)
                        || insert.assignments().stream().anyMatch(each -> each.mayUseDefault(tokens)));
        List<Column> matched = matchedBy();
        boolean local = TrackedColumns.columns(table).isEmpty()
                && target.isPortable(insert.conflict())
                && target.isPortable(commonTables())
                && !restamps
                && (complete || !updatesListedColumns())
                && (!table.isSharded() || matched.isEmpty() || matched.contains(table.key()))
                && insert.assignments().stream().noneMatch(this::mayMoveRow);
        return local ? OnConflict.ON_SHARD : OnConflict.STAGED;
    }

    /** Giving the key its own value, or the proposed row's, keeps the row in this shard. */
    private boolean mayMoveRow(Assignment assignment) {
        if (!table.isSharded() || !table.key().equals(column(assignment.column().last()))) {
            return false;
        }
        Span value = assignment.value();
        if (value == null) {
            return true;
        }
        boolean proposed = value.size() == 4 && tokens.are(value.from(), "VALUES", "(");
        boolean named = value.size() == 1 || (value.size() == 3 && tokens.is(value.from() + 1, "."));
        return !((proposed || named) && table.key().equals(column(proposed ? value.from() + 2 : value.last())));
    }

    private @Nullable Column column(int token) {
        return tokens.isName(token) ? table.column(tokens.name(token)) : null;
    }

    List<Column> assigned() {
        return insert.assignments().stream()
                .map(each -> column(each.column().last()))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    /** The statement's WITH, if the conflict clause or RETURNING needs it. */
    Template with() {
        return commonTables().isEmpty() ? Template.EMPTY : analysis.cut(commonTables());
    }

    private Span commonTables() {
        Span clauses = new Span(insert.conflict().from(), tokens.size());
        boolean named = tokens.names(clauses)
                .anyMatch(name -> insert.with().tables().stream()
                        .anyMatch(cte -> tokens.syntax().sameTable(cte.name(), name)));
        boolean read = named && !bound.blocksIn(clauses).isEmpty();
        return new Span(0, read ? insert.verb().from() : 0);
    }

    /** The columns of H2's KEY clause. */
    List<Column> matchedBy() {
        Span options = insert.options();
        if (options.isEmpty() || !tokens.is(options.from(), "KEY")) {
            return List.of();
        }
        return tokens.entries(options.from() + 1).stream()
                .map(name -> column(name.from()))
                .filter(Objects::nonNull)
                .toList();
    }

    /** The conflict clause and RETURNING, for a statement that has only rows of values before them. */
    Template tail(OnConflict conflicts, List<Column> listed, Splices splices) throws SQLException {
        Span span = new Span(insert.conflict().from(), tokens.size());
        boolean staged = conflicts == OnConflict.STAGED;
        boolean reachable = staged
                ? bound.tablesIn(span).isEmpty()
                : target.isPortable(insert.returning())
                        || (target.source().hasCopies()
                                && bound.tablesIn(insert.returning()).isEmpty());
        // The rows are worked out apart, so the WITH runs again here, and must give the same.
        Span with = commonTables();
        reachable &= (staged ? bound.tablesIn(with).isEmpty() : target.isPortable(with))
                && bound.calls(with).stream()
                        .noneMatch(call -> call.kind() == FunctionKind.RANDOM || call.kind() == FunctionKind.UNPROVEN);
        if (!reachable || !replaceSourceColumns(listed, splices)) {
            throw Errors.refused("The conflict or RETURNING clause of an insert into " + table
                    + " can use only the row itself here. Put the other values in the inserted row.");
        }
        boolean opaque = !table.uniqueKeys().stream().allMatch(UniqueKey::findsCollisions)
                || (table.hasTriggers() && !insert.returning().isEmpty());
        if (staged && opaque) {
            throw Errors.refused(
                    "An upsert cannot be followed across the shards of " + table + ", which has triggers or a"
                            + " key whose conflicts the driver cannot look up. Use UPDATE, then INSERT.");
        }
        if (staged && !Returning.expandStars(analysis, insert.returning(), target.source(), splices)) {
            throw Errors.refused("This upsert cannot use a whole row of " + table + " as one value. Name its columns.");
        }
        new GeneratedIds(analysis, table).requireKept(insert.assignments());
        replaceConstraintName(splices);
        return Template.of(" ", splices.cut(span));
    }

    /** Each shard has its own name for a constraint. */
    private void replaceConstraintName(Splices splices) throws SQLException {
        int constraint = tokens.find(insert.conflict(), "ON", "CONSTRAINT");
        for (UniqueKey key :
                constraint < 0 || !tokens.isName(constraint + 2) ? List.<UniqueKey>of() : table.uniqueKeys()) {
            if (key.name().equals(tokens.name(constraint + 2))) {
                if (!key.plain()) {
                    throw Errors.refused("The constraint " + key.name() + " has another name on each shard of " + table
                            + ". Name its columns in ON CONFLICT, or name nothing.");
                }
                splices.replace(new Span(constraint, constraint + 3), Template.of(target.list(key.columns())));
            }
        }
    }

    /**
     * MySQL lets ON DUPLICATE KEY UPDATE see the tables of INSERT ... SELECT, which are gone by then. A column that
     * was inserted unchanged can be had from the proposed row instead.
     */
    private boolean replaceSourceColumns(List<Column> listed, Splices splices) throws SQLException {
        if (insert.source() == null || target.takesAlias()) {
            return true;
        }
        Select select = insert.source().lone();
        List<Output> outputs = select == null ? null : bound.outputs(bound.block(select));
        for (Bound.Mention mention : bound.mentions(insert.conflict())) {
            if (select != null && isHiddenAmbiguity(mention, select)) {
                throw WriteDialect.ambiguousInUpdate(tokens.text(mention.path()));
            }
            if (mention.ref() == null && !tokens.is(mention.path().from(), "DUPLICATE")) {
                Column column = outputs == null || outputs.size() != listed.size()
                        ? null
                        : inserted(mention.path(), outputs, listed);
                if (column == null || tokens.are(mention.path().from() - 2, "DEFAULT", "(")) {
                    return false;
                }
                splices.replace(mention.path(), Template.of("VALUES(" + analysis.quote(column.name()) + ")"));
            }
        }
        return true;
    }

    /** Whether a value's qualifier also names a table of the query. No node can tell, since the target is renamed. */
    private boolean isHiddenAmbiguity(Bound.Mention mention, Select select) {
        Ref ref = mention.ref();
        Span path = mention.path();
        Block block = bound.block(select);
        return ref != null
                && path.size() == 3
                && ref.source().equals(target.source())
                && !(tokens.is(path.from() - 1, "(") && tokens.isAny(path.from() - 2, "VALUES", "VALUE"))
                && insert.assignments().stream().noneMatch(each -> each.column().equals(path))
                && select.groupBy().isEmpty()
                && bound.aggregates(block).isEmpty()
                && block.sources().stream()
                        .anyMatch(source -> source.isTable()
                                && tokens.syntax()
                                        .sameTable(source.name(), ref.source().name())
                                && source.table().column(ref.column()) != null);
    }

    private @Nullable Column inserted(Span name, List<Output> outputs, List<Column> listed) {
        for (int i = 0; i < outputs.size(); i++) {
            Ref ref = outputs.get(i).ref();
            Column column = listed.get(i);
            if (ref != null
                    && tokens.isName(name.last())
                    && tokens.syntax().sameColumn(ref.column(), tokens.name(name.last()))
                    && (name.size() == 1
                            || tokens.syntax().sameTable(ref.source().name(), tokens.name(name.last() - 2)))
                    && (column.type().equals(analysis.type(ref)) || isAssignedTo(column, name))) {
                return column;
            }
        }
        return null;
    }

    private boolean isAssignedTo(Column column, Span value) {
        return insert.assignments().stream()
                .anyMatch(each -> value.equals(each.value())
                        && column.equals(column(each.column().last())));
    }
}
