package io.shardjdbc.internal.access;

import io.shardjdbc.internal.config.Operation;
import io.shardjdbc.internal.sql.Blocks;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that a statement does to a table that it names. */
record TableOperation(Operation operation, From.Named table) {
    static List<TableOperation> allIn(Tokens tokens) throws UnreadableException {
        Outline statement = tokens.parsed().outline();
        List<TableOperation> found = new ArrayList<>();
        for (Blocks.BlockTables block : tokens.parsed().cautiousBlocks()) {
            for (From.Named table : block.tables()) {
                boolean onlyWritten = statement instanceof Change change
                        && change.rows().equals(block.select())
                        && change.returning().isEmpty()
                        && isTarget(tokens, change, table);
                if (!onlyWritten) {
                    found.add(new TableOperation(Operation.SELECT, table));
                }
            }
        }
        if (statement instanceof Insert insert) {
            // In the order of the text: after the WITH clause, and before the source.
            long inWith = found.stream()
                    .filter(read -> read.table.span().from() < insert.verb().from())
                    .count();
            found.addAll((int) inWith, onTarget(tokens, insert));
        } else if (statement instanceof Change change) {
            addWrites(tokens, change, change.rows().from(), found);
        }
        return found;
    }

    private static List<TableOperation> onTarget(Tokens tokens, Insert insert) {
        List<TableOperation> found = new ArrayList<>();
        found.add(new TableOperation(Operation.INSERT, insert.target()));
        if (!insert.assignments().isEmpty() || tokens.is(insert.verb().from(), "MERGE")) {
            found.add(new TableOperation(Operation.UPDATE, insert.target()));
        }
        if (!insert.returning().isEmpty()) {
            found.add(new TableOperation(Operation.SELECT, insert.target()));
        }
        return found;
    }

    /** What is written is a real table, even if a common table expression has its name. */
    private static void addWrites(Tokens tokens, Change change, @Nullable From from, List<TableOperation> found) {
        if (from instanceof From.Join join) {
            addWrites(tokens, change, join.left(), found);
            addWrites(tokens, change, join.right(), found);
        } else if (from instanceof From.Named table && isTarget(tokens, change, table)) {
            writes(tokens, change).forEach(write -> found.add(new TableOperation(write, table)));
        } else if (from instanceof From.Named table && mayBeTarget(change)) {
            found.add(new TableOperation(Operation.UPDATE, table));
        }
    }

    private static List<Operation> writes(Tokens tokens, Change change) {
        return switch (change.verb()) {
            case UPDATE -> List.of(Operation.UPDATE);
            case DELETE -> List.of(Operation.DELETE);
            case MERGE ->
                List.of(Operation.INSERT, Operation.UPDATE, Operation.DELETE).stream()
                        .filter(write -> tokens.hasOutsideBrackets("THEN", write.name()))
                        .toList();
        };
    }

    private static boolean isTarget(Tokens tokens, Change change, From.Named table) {
        if (!change.targets().isEmpty()) {
            return change.targets().stream().anyMatch(target -> target.name().equalsIgnoreCase(table.visibleName()));
        }
        return change.rows().from() instanceof From.Named
                || change.assignments().stream()
                        .map(each -> Expressions.qualifier(tokens, each.column()))
                        .anyMatch(names ->
                                !names.isEmpty() && names.get(names.size() - 1).equalsIgnoreCase(table.visibleName()));
    }

    /** In MySQL's UPDATE of several tables, a bare column could be that of any of them. */
    private static boolean mayBeTarget(Change change) {
        return change.targets().isEmpty()
                && change.assignments().stream().anyMatch(each -> each.column().size() == 1);
    }
}
