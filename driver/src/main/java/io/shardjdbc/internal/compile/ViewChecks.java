package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.policy.Guards;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Assignment;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the CHECK OPTION of one view that is written through, and follows what becomes of the table's id.
 *
 * <p>A CHECK OPTION goes into the text, so that the next view down rewrites it like the rest: as a further column of
 * RETURNING, or where an UPDATE has none, as a last assignment that sees the new row and fails.
 */
final class ViewChecks {
    /** What the views above have left for this one. */
    static final class InheritedChecks {
        final List<String> returned = new ArrayList<>();
        final List<String> guarded = new ArrayList<>();
        boolean returnsId;
        boolean hidesId;
        private boolean cascades;

        /** The columns that they show; null at the top. */
        private @Nullable List<String> shown;
    }

    private final ViewTarget write;
    private final Tokens tokens;
    private final Outline outline;
    private final InheritedChecks state;
    private final List<Assignment> assigned;
    private final boolean checked;

    ViewChecks(ViewTarget write, InheritedChecks state, List<Assignment> assigned, boolean outermost)
            throws SQLException {
        this.write = write;
        this.tokens = write.tokens;
        this.outline = write.outline;
        this.state = state;
        this.assigned = assigned;
        boolean applies =
                state.cascades || (write.view.hasCheckOption() && (outermost || write.dialect.keepsInnerChecks()));
        state.cascades |= applies && write.view.cascadesCheck();
        this.checked = applies && !conditions().isEmpty() && mayLeaveView();
    }

    /** Adds to RETURNING, which may be empty so far. */
    void extend(Span returning) throws SQLException {
        if (checked && (outline instanceof Insert || tokens.has(Feature.UPDATE_RETURNING))) {
            returnCheck(returning);
        }
        if (outline instanceof Insert && tokens.has(Feature.REPLIES_WITH_ONE_ID)) {
            followId();
        }
    }

    /** What decides which rows the view has: its WHERE, and the conditions of any joins. */
    private Span conditions() {
        Select block = write.recorded.select();
        return write.recorded.joins().isEmpty()
                ? block.where()
                : new Span(block.fromClause().from(), block.body().to());
    }

    /** An UPDATE cannot take a row out of the view unless it changes something that the condition reads. */
    private boolean mayLeaveView() throws SQLException {
        if (!(outline instanceof Change change)) {
            return true;
        } else if (change.verb() == Change.Verb.DELETE) {
            return false;
        }
        List<Ref> changed = Each.map(
                assigned, each -> write.stored(tokens.name(each.column().last())));
        return changesMore(false)
                || write.inner.mentions(conditions()).stream()
                        .map(Bound.Mention::ref)
                        .anyMatch(ref -> ref == null
                                || changed.contains(ref)
                                || (ref.source().isTable()
                                        && ref.source().table().isView()));
    }

    /** Whether the database changes columns by itself that the condition reads, or with {@code anyColumn} any at all. */
    private boolean changesMore(boolean anyColumn) {
        List<String> read = write.inner.tokens().names(conditions()).toList();
        return write.recorded.sources().stream()
                .filter(Source::isTable)
                .map(Source::table)
                .anyMatch(table -> table.hasTrigger(TableShape.Event.UPDATE)
                        || table.columns().stream()
                                .anyMatch(column -> (anyColumn || read.contains(column.name()))
                                        && (column.generatedSql() != null || column.onUpdateSql() != null)));
    }

    /** Call before the WHERE clause is added, which may begin where the assignments end. */
    void guard() throws SQLException {
        boolean inherited = !state.guarded.isEmpty();
        if (!(outline instanceof Change change) || tokens.has(Feature.UPDATE_RETURNING) || !(checked || inherited)) {
            return;
        }
        if (change.ignore()
                || write.bound.written().sources().size()
                                + write.recorded.sources().size()
                        > 2
                || changesMore(inherited)) {
            throw write.refusal(
                    "its CHECK OPTION cannot be kept beside IGNORE, a join, a trigger or a computed column");
        }
        if (checked) {
            String column =
                    write.assignable(tokens.name(assigned.get(0).column().last()));
            String failure = Guards.failure(tokens.syntax().dialect(), Expansion.mark(state.guarded.size()), column);
            write.edits.insertAfter(
                    Objects.requireNonNull(assigned.get(assigned.size() - 1).value())
                            .last(),
                    ", %s = CASE WHEN %s THEN %1$s ELSE %s END "
                            .formatted(column, write.query.text(write.select.where()), failure));
            state.guarded.add(write.view.name());
        }
    }

    private void returnCheck(Span returning) throws SQLException {
        boolean countsOtherwise = outline instanceof Insert insert
                && tokens.has(Feature.REPLIES_WITH_ONE_ID)
                && (insert.ignores(tokens)
                        || !insert.conflict().isEmpty()
                        || tokens.is(insert.verb().from(), "REPLACE"));
        if (!write.dialect.insertReturnsRows()
                || countsOtherwise
                || write.recorded.sources().size() > 1) {
            throw write.refusal(
                    "its CHECK OPTION needs the new rows, which the database does not return for this statement");
        }
        write.edits.insertAfter(
                tokens.size() - 1,
                (returning.isEmpty() ? " RETURNING (" : ", (") + write.query.text(write.select.where())
                        + ") IS TRUE AS shard_check");
        state.returned.add(write.view.name());
    }

    /** An id that the view does not show is a generated key, but does not become LAST_INSERT_ID(). */
    private void followId() throws SQLException {
        List<String> shown = new ArrayList<>();
        for (String column : Objects.requireNonNullElse(state.shown, write.view.columns())) {
            Ref ref = write.inner.ref(
                    write.recorded.select().items().get(write.position(column)).expression());
            shown.addAll(ref == null || !ref.source().equals(write.inserted()) ? List.of() : List.of(ref.column()));
        }
        state.shown = shown;
        Table table = write.inserted().table();
        Identity id = table.isView() ? null : table.identity();
        state.hidesId = id != null && !shown.contains(id.column().name());
        if (id != null && !state.returned.isEmpty()) {
            write.edits.insertAfter(
                    tokens.size() - 1, ", " + tokens.syntax().quote(id.column().name()));
            state.returnsId = true;
        }
    }
}
