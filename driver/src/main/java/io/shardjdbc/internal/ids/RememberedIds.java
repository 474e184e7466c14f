package io.shardjdbc.internal.ids;

import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.ids.DrawnIds;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.plan.TrackedColumns;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.SelectItems;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Replaces the calls that read a remembered id by the logical connection's values. */
final class RememberedIds {
    private final IdUse use;
    private final Tokens tokens;
    private final SequenceNames names;
    private final Ids ids;
    private final DrawnIds own;
    private final Edits edits;
    private final List<Span> items;
    private final Set<Span> unlabelled = new LinkedHashSet<>();

    RememberedIds(IdUse use, SequenceNames names, Ids ids, DrawnIds own) {
        this.use = use;
        this.tokens = use.tokens;
        this.names = names;
        this.ids = ids;
        this.own = own;
        this.edits = new Edits(tokens);
        this.items = SelectItems.of(tokens);
    }

    String rewrite() throws SQLException {
        for (IdUse.IdCall read : use.reads) {
            if (!followsOwnDraw(read)) {
                boolean selected = items.stream().anyMatch(item -> item.contains(read.span()));
                replace(read, constant(read, !selected && standsAlone(read.span())));
            }
        }
        if (ids.named.areConfigured()) {
            for (IdUse.IdCall draw : use.namedDraws) {
                replace(draw, String.valueOf(drawNamed(draw)));
            }
        }
        unlabelled.forEach(item -> SelectItems.labelByText(tokens, item, edits));
        return edits.apply();
    }

    private void replace(IdUse.IdCall call, String constant) {
        List<Span> around = items.stream()
                .filter(item -> item.contains(call.span()) && SelectItems.lacksAlias(tokens, item))
                .toList();
        if (tokens.has(Feature.LABELS_BY_TEXT) || around.isEmpty()) {
            unlabelled.addAll(around);
            edits.replace(call.span(), constant);
        } else {
            // PostgreSQL labels a column by the function, through casts too, and a subquery by its column.
            String label = call.isAboutLastId() ? "lastval" : "currval";
            edits.replace(call.span(), "(SELECT " + constant + " AS " + label + ")");
        }
    }

    private long drawNamed(IdUse.IdCall draw) throws SQLException {
        Insert insert = use.insert();
        boolean once = insert != null
                ? insert.rows().stream().flatMap(List::stream).anyMatch(cell -> cell.contains(draw.span()))
                : tokens.isAny(0, "SELECT", "SET") && !tokens.hasOutsideBrackets("FROM");
        if (!once) {
            throw Errors.refused(tokens.text(draw.span())
                    + " would give every row the same id here. Use it in VALUES, or in a SELECT without FROM.");
        }
        String sequence = tokens.name(draw.argument().from()).substring(NamedSequences.PREFIX.length());
        return ids.named.draw(sequence, 1, "", () -> 0L)[0];
    }

    /** Whether the statement itself moves the value first, so that only the node knows it. */
    private boolean followsOwnDraw(IdUse.IdCall read) throws SQLException {
        String sequence = names.sequence(tokens, read.argument());
        for (IdUse.IdCall move : use.moves) {
            boolean same = read.isAboutLastId()
                    ? move.isAboutLastId() || ids.dialect.sequencesSetLast()
                    : sequence != null && sequence.equals(names.sequence(tokens, move.argument()));
            if (same && (move.isAboutLastId() || move.span().to() <= read.span().from())) {
                return true;
            }
        }
        Insert insert = tokens.has(Feature.INSERT_SEES_OWN_ID) ? use.insert() : null;
        return insert != null && drawsBefore(insert, read);
    }

    private boolean drawsBefore(Insert insert, IdUse.IdCall read) throws SQLException {
        Table table = names.table(insert.target().qualifier(), insert.target().name());
        Identity identity = table == null ? null : table.identity();
        String sequence = identity == null ? null : identity.sequence();
        List<String> columns = insert.columns();
        if (table == null || identity == null || sequence == null || columns == null) {
            return false;
        }
        boolean same = read.isAboutLastId() || names.sequence(sequence).equals(names.sequence(tokens, read.argument()));
        if (!same || IdGeneration.position(tokens, columns, identity.column()) >= 0) {
            return false;
        }
        if (TrackedColumns.drawsIds(table)) {
            throw Errors.refused(tokens.text(read.span()) + " would read the id that this same statement generates for "
                    + table.name() + ". Select the value first, or draw the id with nextval and give it explicitly.");
        }
        return true;
    }

    /** Where the type cannot matter, a bare number lets the statement be routed by it. */
    private boolean standsAlone(Span call) {
        return tokens.isAny(call.from() - 1, "(", ",", "=")
                && (call.to() == tokens.size() || tokens.isAny(call.to(), ")", ",", "AND", "OR", "WHERE"));
    }

    private String constant(IdUse.IdCall read, boolean bare) throws SQLException {
        if (read.isAboutLastId()) {
            Long last = own.last();
            return bare && last != null && last >= 0 ? last.toString() : ids.dialect.last(last);
        }
        String name = names.sequence(tokens, read.argument());
        if (name == null) {
            return chosenByName(read);
        }
        Long value = own.current().get(name);
        return bare && value != null && value >= 0 ? value.toString() : ids.dialect.current(name, value);
    }

    private String chosenByName(IdUse.IdCall read) throws SQLException {
        if (!tokens.has(Feature.SEQUENCES_BY_EXPRESSION)) {
            throw Errors.refused("The sequence in " + tokens.text(read.span()) + " must be named by a literal.");
        }
        if (own.current().isEmpty()) {
            return ids.dialect.current(tokens.text(read.argument()), null);
        }
        StringBuilder choice = new StringBuilder("CASE CAST(" + tokens.text(read.argument()) + " AS regclass)");
        own.current()
                .forEach((sequence, value) -> choice.append(" WHEN to_regclass(")
                        .append(Literals.string(sequence, tokens.syntax()))
                        .append(") THEN ")
                        .append(value));
        // SQL has no way to raise an error, but an unknown setting does, under its name.
        return choice + " ELSE CAST(current_setting('currval is not yet defined in this session') AS bigint) END";
    }
}
