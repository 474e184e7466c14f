package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.sql.Assignment;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes into a statement the column defaults that read the clock, and a call for each {@code 'now'} that is given to a
 * column of times, so that {@link TransactionClock} can reach them.
 */
final class ClockDefaults {
    private static final Pattern READS_CLOCK =
            Pattern.compile("(?i)\\b(now\\(|transaction_timestamp|current_(date|time)|localtime)");

    private final Tokens tokens;
    private final Table table;
    private final List<Column> timed;
    private final Edits edits;

    private ClockDefaults(Tokens tokens, Table table) {
        this.tokens = tokens;
        this.table = table;
        this.timed = of(table);
        this.edits = new Edits(tokens);
    }

    static List<Column> of(Table table) {
        return table.columns().stream()
                .filter(column -> column.defaultSql() != null
                        && READS_CLOCK.matcher(column.defaultSql()).find())
                .toList();
    }

    static String spelledOut(StatementRun run, String sql) throws SQLException {
        Tokens tokens = Tokens.of(sql, run.tokens.syntax());
        Outline outline;
        try {
            outline = tokens.isAny(0, "INSERT", "UPDATE", "WITH")
                    ? tokens.parsed().outline()
                    : null;
        } catch (UnreadableException e) {
            // It names no managed table, or it would have been refused, so the database may still know it.
            return sql;
        }
        Table table = outline instanceof Insert || outline instanceof Change ? written(run, outline) : null;
        if (table == null || (of(table).isEmpty() && !NowString.isIn(tokens))) {
            return sql;
        }
        ClockDefaults defaults = new ClockDefaults(tokens, table);
        if (outline instanceof Insert insert) {
            defaults.inRows(insert);
            defaults.inAssignments(insert.assignments());
        } else if (outline instanceof Change change) {
            defaults.inAssignments(change.assignments());
        }
        return defaults.edits.apply();
    }

    private static @Nullable Table written(StatementRun run, @Nullable Outline outline) throws SQLException {
        if (run.compiled.plan != null) {
            return run.plan().targets().isEmpty()
                    ? null
                    : run.plan().targets().get(0).table();
        }
        // A temporary table, or one in another schema, could have the name.
        boolean plain = !run.session.isPinned() && run.session.setting("search_path") == null;
        return plain
                        && outline instanceof Insert insert
                        && insert.target().qualifier().isEmpty()
                ? run.cluster.catalog().table(insert.target().name(), run.session)
                : null;
    }

    private void inAssignments(List<Assignment> assignments) {
        for (Assignment assignment : assignments) {
            inValue(table.column(tokens.name(assignment.column().last())), assignment.value());
        }
    }

    private void inValue(@Nullable Column column, @Nullable Span value) {
        if (column == null || value == null || value.size() != 1) {
            return;
        }
        Kind kind = column.type().kind();
        if (timed.contains(column) && tokens.is(value.from(), "DEFAULT")) {
            edits.replace(value, " " + column.defaultSql());
        } else if ((kind.isDated() || kind == Kind.TIME) && NowString.isAt(tokens, value.from())) {
            edits.replace(value, " now()");
        }
    }

    private void inRows(Insert insert) {
        Select select = insert.source() == null ? null : insert.source().lone();
        List<String> listed = insert.columns();
        if (insert.source() != null && (select == null || listed == null)) {
            return;
        }
        List<String> names = listed != null
                ? listed
                : table.columns().stream()
                        .limit(insert.rows().get(0).size())
                        .map(Column::name)
                        .toList();
        for (List<Span> row : insert.rows()) {
            for (int i = 0; i < Math.min(row.size(), names.size()); i++) {
                inValue(table.column(names.get(i)), row.get(i));
            }
        }
        List<Column> absent =
                timed.stream().filter(column -> !names.contains(column.name())).toList();
        if (absent.isEmpty()) {
            return;
        }
        String values = absent.stream().map(Column::defaultSql).collect(Collectors.joining(", "));
        String columns = Stream.concat(names.stream(), absent.stream().map(Column::name))
                .map(tokens.syntax()::quote)
                .collect(Collectors.joining(", ", " (", ") "));
        int afterName = insert.target().span().to();
        if (names.isEmpty()) {
            edits.replace(new Span(afterName, insert.conflict().from()), columns + "VALUES (" + values + ")");
            return;
        }
        if (listed == null) {
            edits.insertBefore(afterName, columns);
        } else {
            edits.insertBefore(
                    insert.options().from() - 1,
                    ", " + Each.join(absent, ", ", column -> tokens.syntax().quote(column.name())));
        }
        if (select != null) {
            edits.insertAfter(select.itemList().last(), ", " + values);
        }
        for (List<Span> row : insert.rows()) {
            if (!row.isEmpty()) {
                edits.insertBefore(row.get(row.size() - 1).to(), ", " + values);
            }
        }
    }
}
