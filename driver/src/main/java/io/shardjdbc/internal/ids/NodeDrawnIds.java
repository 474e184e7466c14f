package io.shardjdbc.internal.ids;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.ids.IdDialect.OnInsert;
import io.shardjdbc.internal.plan.TrackedColumns;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The ids that a node may draw by itself during one execution of a statement. */
final class NodeDrawnIds {
    final Set<String> sequences = new LinkedHashSet<>();
    boolean autoIncrement;
    boolean anySequence;

    /** Whether an execution that succeeds has drawn from everything named here. */
    boolean certain = true;

    private NodeDrawnIds() {}

    static NodeDrawnIds expected(IdUse use, Binding @Nullable [] parameters, Ids ids, SequenceNames names)
            throws SQLException {
        NodeDrawnIds expected = new NodeDrawnIds();
        if (use.runsCode
                || (use.soleFunction != null && ids.drawingObjects.mayDraw(use.soleFunction, names.session()))) {
            expected.addUnknown();
        }
        for (IdUse.IdCall move : use.moves) {
            String sequence = names.sequence(use.tokens, move.argument());
            if (sequence == null) {
                expected.addUnknown();
            } else {
                expected.sequences.add(sequence);
                // setval, which has more arguments, may leave the current value alone.
                expected.certain &=
                        use.alwaysMakes(move) && !use.tokens.is(move.argument().to(), ",");
            }
        }
        Insert insert = use.insert();
        if (insert != null) {
            expected.add(use.tokens, insert, parameters, ids, names);
        } else if (use.inserts) {
            expected.addUnknown();
        }
        return expected;
    }

    private void add(Tokens tokens, Insert insert, Binding @Nullable [] parameters, Ids ids, SequenceNames names)
            throws SQLException {
        Table table = names.table(insert.target().qualifier(), insert.target().name());
        if (table != null && (table.isSharded() || table.isBroadcast() || TrackedColumns.drawsIds(table))) {
            return;
        }
        if (table == null || table.isView() || table.hasTriggers() || hasFurtherSequences(table)) {
            boolean local = table == null || table.layout().isLocal();
            OnInsert found = local
                    ? ids.drawingObjects.onInsert(tokens.text(insert.target().nameSpan()), names.session())
                    : OnInsert.UNKNOWN;
            if (found.runsCode()) {
                addUnknown();
                return;
            }
            if (table == null || hasFurtherSequences(table)) {
                sequences.addAll(found.sequences());
                certain &= found.sequences().isEmpty();
                return;
            }
        }
        Identity identity = table.identity();
        if (identity == null) {
            return;
        }
        IdGeneration generates = IdGeneration.of(tokens, insert, table, identity.column(), parameters);
        if (generates == IdGeneration.NEVER && !tokens.has(Feature.GIVEN_ID_BECOMES_LAST)) {
            return;
        }
        certain &= generates == IdGeneration.ALWAYS;
        String sequence = identity.sequence();
        if (sequence == null) {
            autoIncrement = true;
        } else {
            sequences.add(names.sequence(sequence));
        }
    }

    private static boolean hasFurtherSequences(Table table) {
        Identity identity = table.identity();
        return table.columns().stream()
                .filter(column -> identity == null || !column.equals(identity.column()))
                .map(Column::defaultSql)
                .anyMatch(sql -> sql != null && sql.contains("nextval("));
    }

    private void addUnknown() {
        anySequence = true;
        certain = false;
    }

    boolean isNone() {
        return certain && !autoIncrement && sequences.isEmpty();
    }

    /** Whether the statement's first generated key is all that changes. */
    boolean isOnlyAutoIncrement() {
        return certain && autoIncrement && sequences.isEmpty();
    }
}
