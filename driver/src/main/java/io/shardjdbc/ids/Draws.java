package io.shardjdbc.ids;

import io.shardjdbc.catalog.Column;
import io.shardjdbc.catalog.Identity;
import io.shardjdbc.catalog.Table;
import io.shardjdbc.dialect.Dialect;
import io.shardjdbc.dialect.ids.IdDialect.OnInsert;
import io.shardjdbc.plan.Tracked;
import io.shardjdbc.rows.Binding;
import io.shardjdbc.sql.Insert;
import io.shardjdbc.sql.Tokens;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The ids that a node may draw by itself during one execution of a statement. */
final class Draws {
    private final Set<String> sequences = new LinkedHashSet<>();
    private boolean autoIncrement;
    private boolean anySequence;
    private boolean certain = true;

    private Draws() {}

    static Draws expected(IdUse use, Binding @Nullable [] parameters, Ids ids, Names names) throws SQLException {
        Draws draws = new Draws();
        if (use.runsCode || (use.soleFunction != null && ids.drawers().mayDraw(use.soleFunction, names.session()))) {
            draws.addUnknown();
        }
        for (IdUse.Call move : use.moves) {
            String sequence = names.sequence(use.tokens, move.argument());
            if (sequence == null) {
                draws.addUnknown();
            } else {
                draws.sequences.add(sequence);
                // setval, which has more arguments, may leave the current value alone.
                draws.certain &=
                        use.alwaysMakes(move) && !use.tokens.is(move.argument().to(), ",");
            }
        }
        Insert insert = use.insert();
        if (insert != null) {
            draws.add(use.tokens, insert, parameters, ids.drawers(), names);
        } else if (use.inserts()) {
            draws.addUnknown();
        }
        return draws;
    }

    private void add(Tokens tokens, Insert insert, Binding @Nullable [] parameters, Drawers drawers, Names names)
            throws SQLException {
        Table table = names.table(insert.target().qualifier(), insert.target().name());
        if (table != null && (table.isSharded() || table.isBroadcast() || Tracked.drawsIds(table))) {
            return;
        }
        if (table == null || table.isView() || table.hasTriggers() || hasFurtherSequences(table)) {
            boolean local = table == null || table.layout().isLocal();
            OnInsert found = local
                    ? drawers.onInsert(tokens.text(insert.target().nameSpan()), names.session())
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
        Generates generates = Generates.of(tokens, insert, table, identity.column(), parameters);
        // H2 remembers a given id too.
        if (generates == Generates.NEVER && tokens.syntax().dialect() != Dialect.H2) {
            return;
        }
        certain &= generates == Generates.ALWAYS;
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

    /** Whether an execution that succeeds has drawn from everything named here. */
    boolean certain() {
        return certain;
    }

    boolean autoIncrement() {
        return autoIncrement;
    }

    Set<String> sequences() {
        return sequences;
    }

    boolean anySequence() {
        return anySequence;
    }
}
