package io.shardjdbc.internal.advise.workload;

import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.bulk.SurveyDialect;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.tool.Figures;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** An application's queries and writes, with those that differ only in their values counted as one. */
public final class Workload {
    private static final int MOST_SHAPES = 5_000;

    /**
     * The statements of one shape.
     *
     * @param tokens the first statement of its shape
     * @param shown for the report; a log's values are left out, since they may be personal data
     * @param millis 0 if the source gives no times
     */
    public record Seen(Tokens tokens, String shown, long calls, double millis) {}

    private final Syntax syntax;
    private final Predicate<String> isTable;
    private final Map<String, Seen> byShape = new LinkedHashMap<>();
    private String origin = "";
    private boolean showsValues;
    private long others;
    private long beyondLimit;

    private Workload(Syntax syntax, Predicate<String> isTable) {
        this.syntax = syntax;
        this.isTable = isTable;
    }

    /**
     * Reads scripts and logs.
     *
     * @param isTable tells the names of the database's tables and views
     */
    public static Workload ofFiles(List<Path> files, Syntax syntax, Predicate<String> isTable)
            throws IOException, SQLException {
        Workload workload = new Workload(syntax, isTable);
        List<String> origins = new ArrayList<>();
        for (Path file : files) {
            try (StatementFile statements = StatementFile.open(file)) {
                workload.showsValues = statements.isScript();
                statements.read(syntax, (sql, millis) -> workload.add(sql, 1, millis));
                origins.add(file + " (" + statements.kind() + ")");
            }
        }
        workload.origin = String.join(", ", origins);
        return workload;
    }

    /** Empty, with the reason in its {@link #summary}, if the server keeps none or does not show them. */
    public static Workload ofStatistics(Connection connection, Syntax syntax, Predicate<String> isTable)
            throws SQLException {
        Workload workload = new Workload(syntax, isTable);
        SurveyDialect dialect = new SurveyDialect(syntax.dialect());
        workload.origin = dialect.statisticsName();
        List<SurveyDialect.Counted> counted;
        try {
            counted = dialect.statistics(connection);
        } catch (SQLException e) {
            workload.origin += ", which cannot be read ("
                    + String.valueOf(e.getMessage()).lines().findFirst().orElse("") + ")";
            return workload;
        }
        for (SurveyDialect.Counted each : counted) {
            String sql = each.isDigest() ? StatementText.ofDigest(each.sql(), syntax) : each.sql();
            workload.add(sql, each.calls(), each.millis());
        }
        return workload;
    }

    private void add(String sql, long calls, double millis) throws SQLException {
        Tokens tokens;
        try {
            tokens = Tokens.of(sql, syntax);
        } catch (SQLException pastLimit) {
            others += calls;
            return;
        }
        List<String> statements =
                tokens.hasOutsideBrackets(";") && !tokens.isAny(0, "CREATE", "ALTER") ? tokens.statements() : List.of();
        if (statements.size() > 1) {
            for (String statement : statements) {
                add(statement, calls, millis / statements.size());
            }
        } else if (isAboutTables(tokens)) {
            count(StatementText.withParameters(tokens), calls, millis);
        } else if (tokens.size() > 0) {
            others += calls;
        }
    }

    /** Names that start with {@code shard_} mark what this command itself has sent before. */
    private boolean isAboutTables(Tokens tokens) {
        ParsedStatement parsed = tokens.parsed();
        return tokens.is(0, "CALL")
                || ((parsed.mayHaveOutline() || tokens.isAny(0, "TABLE", "COPY", "LOAD", "HANDLER", "DECLARE"))
                        && parsed.names().anyMatch(isTable)
                        && parsed.names()
                                .noneMatch(
                                        name -> name.matches("(?i)shard_(sample|c\\d+)|information_schema|pg_class")));
    }

    private void count(Tokens tokens, long calls, double millis) {
        String shape = StatementText.shape(tokens);
        Seen seen = byShape.get(shape);
        if (seen != null) {
            byShape.put(shape, new Seen(seen.tokens(), seen.shown(), seen.calls() + calls, seen.millis() + millis));
        } else if (byShape.size() < MOST_SHAPES) {
            byShape.put(shape, new Seen(tokens, StatementText.compact(tokens, showsValues), calls, millis));
        } else {
            beyondLimit += calls;
        }
    }

    public List<Seen> statements() {
        return List.copyOf(byShape.values());
    }

    /** Where the statements are from, and what was left out, in sentences. */
    public String summary() {
        long calls = byShape.values().stream().mapToLong(Seen::calls).sum();
        String read = calls == 0
                ? "Found no statement on these tables in " + origin
                        + ". With --queries FILE, the keys follow the application's statements."
                : "Read " + Figures.count(calls, "call") + " of " + Figures.count(byShape.size(), "statement")
                        + " from " + origin + ".";
        return read
                + (others == 0
                        ? ""
                        : " Passed over " + Figures.count(others) + " that read or write none of its tables.")
                + (beyondLimit == 0
                        ? ""
                        : " Left out " + Figures.count(beyondLimit, "call") + " beyond the first "
                                + Figures.count(MOST_SHAPES, "statement") + ".");
    }
}
