package io.shardjdbc.ids;

import io.shardjdbc.catalog.Column;
import io.shardjdbc.catalog.Identity;
import io.shardjdbc.catalog.Table;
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
        if (use.runsCode || (use.soleFunction != null && ids.mayDraw(use.soleFunction, names.session()))) {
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
            draws.add(
                    use.tokens,
                    insert,
                    names.table(insert.target().qualifier(), insert.target().name()),
                    parameters);
        } else if (use.inserts()) {
            draws.addUnknown();
        }
        return draws;
    }

    private void add(Tokens tokens, Insert insert, @Nullable Table table, Binding @Nullable [] parameters) {
        if (table != null && Ids.drawsFor(table)) {
            return;
        }
        // A trigger may draw or read ids, and so may any default that calls nextval.
        if (table == null || table.isView() || table.hasTriggers() || hasFurtherSequences(table)) {
            addUnknown();
            return;
        }
        Identity identity = table.identity();
        if (identity == null) {
            return;
        }
        Generates generates = Generates.of(tokens, insert, table, identity.column(), parameters);
        if (generates == Generates.NEVER) {
            return;
        }
        certain &= generates == Generates.ALWAYS;
        String sequence = identity.sequence();
        if (sequence == null) {
            autoIncrement = true;
        } else {
            sequences.add(sequence);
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
