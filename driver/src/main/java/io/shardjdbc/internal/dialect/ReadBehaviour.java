package io.shardjdbc.internal.dialect;

import io.shardjdbc.internal.error.SqlState;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a database does with a query where the standard leaves it free, and how it rejects one. */
public record ReadBehaviour(Dialect dialect) {
    /** Names that are unknown, ambiguous or repeated; syntax; misplaced aggregates; collations that do not mix. */
    private static final Set<Integer> MYSQL_REJECTIONS = Set.of(
            1051, 1052, 1054, 1055, 1056, 1060, 1064, 1066, 1109, 1111, 1137, 1140, 1166, 1221, 1234, 1235, 1241, 1247,
            1253, 1267, 1270, 1271, 1463, 1630);

    private static final int MYSQL_UNION_OF_UNEQUAL_WIDTHS = 1222;
    private static final Pattern RUNS_QUERY = Pattern.compile("(?i)ts_rewrite|ts_stat|query_to_xml\\w*|crosstab\\d?");
    private static final Pattern POSTGRES_MISSING =
            Pattern.compile("^ERROR: (?:relation|type) \"?([^\"\\[]+)(?:\\[])?\"? does not exist"
                    + "|invalid type name \"([^\"]+)\\.[^.\"]+%(?i:TYPE)\"");
    private static final Pattern MYSQL_MISSING = Pattern.compile("Table '([^']+)' doesn't exist");

    /** Whether the error is about a statement's text, and not about its rows, the account or the server. */
    public boolean rejectsText(SQLException error) {
        String state = String.valueOf(error.getSQLState());
        return switch (dialect) {
            case MYSQL, MARIADB -> MYSQL_REJECTIONS.contains(error.getErrorCode());
            // Functions raise these states over bad values too, but without a place in the text.
            case POSTGRESQL ->
                state.equals("0A000")
                        || (state.startsWith("42")
                                && !state.equals("42501")
                                && String.valueOf(error.getMessage()).contains("  Position: "));
            case H2 -> state.startsWith("42");
        };
    }

    /** Whether the error says that a table lacks a column, or has more or fewer than the statement takes it to have. */
    public boolean isAboutColumns(SQLException error) {
        return SqlState.isIn(error, "42S22", "42703", "21S")
                || (dialect.isMySqlFamily() && error.getErrorCode() == MYSQL_UNION_OF_UNEQUAL_WIDTHS);
    }

    /** Whether the server's function of this name takes the text of a query, and runs it. */
    public boolean runsQueryText(String function) {
        return dialect == Dialect.POSTGRESQL && RUNS_QUERY.matcher(function).matches();
    }

    /** The parts of the name of the table or type that the error says is missing; none for any other error. */
    public List<String> missingName(SQLException error) {
        Matcher name = (dialect.isMySqlFamily() ? MYSQL_MISSING : POSTGRES_MISSING)
                .matcher(String.valueOf(error.getMessage()));
        return name.find() ? List.of(name.group(name.group(1) == null ? 2 : 1).split("\\.", -1)) : List.of();
    }

    /** Whether the {@link #missingName} was wanted as a type. */
    public boolean lacksType(SQLException error) {
        return dialect == Dialect.POSTGRESQL && "42704".equals(error.getSQLState());
    }
}
