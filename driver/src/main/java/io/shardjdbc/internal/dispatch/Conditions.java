package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What SHOW WARNINGS lists for one statement. JDBC does not say which warnings are only notes, and asking would cost each
 * statement that warns a round trip, so the level is told from the code.
 *
 * @param ignores whether the statement has IGNORE
 */
record Conditions(List<SQLWarning> warnings, @Nullable SQLException error, boolean ignores) {
    static final Conditions NONE = new Conditions(List.of(), null, false);

    /** Those of IF EXISTS and IF NOT EXISTS, of EXPLAIN, and of statements that are unsafe to replicate. */
    private static final Set<Integer> NOTES = Set.of(
            1003, 1007, 1008, 1031, 1050, 1051, 1060, 1061, 1068, 1091, 1276, 1304, 1305, 1359, 1360, 1537, 1539, 1592,
            1826, 1973, 1974, 4091, 4092);

    /** A note if a number was rounded. If more was lost, strict mode makes it an error. */
    private static final int TRUNCATED = 1265;

    private static final Pattern ADDED_BY_DRIVERS = Pattern.compile("^\\(conn=\\d+\\) |^Data truncation: ");

    boolean isEmpty() {
        return warnings.isEmpty() && error == null;
    }

    int errorCount() {
        return error == null ? 0 : 1;
    }

    int count() {
        return warnings.size() + errorCount();
    }

    /** Answers SHOW WARNINGS or SHOW ERRORS. */
    Outcome show(StatementDispatcher dispatcher, PreparedText show, Binding[] parameters) throws SQLException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        if (show.tokens.is(1, "WARNINGS") && !warnings.isEmpty()) {
            addWarnings(dispatcher, rows);
        }
        if (error != null) {
            rows.add(row("Error", error));
        }
        // The node judges the syntax, and describes the columns.
        try (Outcome described = dispatcher.run(show, parameters, Options.DEFAULT)) {
            Columns columns =
                    Columns.copyOf(Objects.requireNonNull(described.rows()).columns());
            Tokens tokens = show.tokens;
            boolean limited = tokens.is(2, "LIMIT");
            boolean comma = tokens.is(4, ",");
            long offset = limited && tokens.size() > 5 ? Diagnostics.number(tokens, comma ? 3 : 5, parameters) : 0;
            long count = limited ? Diagnostics.number(tokens, comma ? 5 : 3, parameters) : Long.MAX_VALUE;
            return Outcome.of(
                    Cursor.of(columns, rows.stream().skip(offset).limit(count).toList()));
        }
    }

    private void addWarnings(StatementDispatcher dispatcher, List<@Nullable Object[]> rows) throws SQLException {
        try (Outcome asked = dispatcher.internal(new Sql("SELECT @@max_error_count, @@sql_mode LIKE '%STRICT%'"))) {
            Cursor settings = Objects.requireNonNull(asked.rows());
            settings.next();
            int most = Math.min(warnings.size(), settings.row().getInt(1));
            boolean strict = settings.row().getBoolean(2) && !ignores;
            for (SQLWarning warning : warnings.subList(0, most)) {
                boolean note =
                        NOTES.contains(warning.getErrorCode()) || (strict && warning.getErrorCode() == TRUNCATED);
                rows.add(row(note ? "Note" : "Warning", dispatcher.logical(warning)));
            }
        }
    }

    private static @Nullable Object[] row(String level, SQLException condition) {
        String message =
                ADDED_BY_DRIVERS.matcher(String.valueOf(condition.getMessage())).replaceFirst("");
        return new Object[] {level, (long) condition.getErrorCode(), message};
    }
}
