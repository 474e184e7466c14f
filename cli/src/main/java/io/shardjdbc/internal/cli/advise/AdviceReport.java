package io.shardjdbc.internal.cli.advise;

import io.shardjdbc.internal.advise.Advice;
import io.shardjdbc.internal.cli.common.TextTable;
import io.shardjdbc.internal.tool.Figures;
import java.io.PrintWriter;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Prints advice. Names and statements come from others, so nothing in them may command the terminal. */
record AdviceReport(PrintWriter out) {
    private static final int LONGEST_STATEMENT = 1000;

    void print(Advice advice) {
        TextTable tables = new TextTable(
                        out,
                        List.of("table", "rows", "placement", "skew", "why").subList(0, advice.chosen() ? 5 : 4))
                .alignRight(1)
                .alignRight(3);
        for (Advice.TableAdvice table : advice.tables()) {
            String skew = table.skew() == 0 ? "" : String.format(Locale.ROOT, "%.2f", table.skew());
            tables.add(List.of(table.name(), Figures.count(table.rows()), table.placement(), skew, table.reason())
                    .subList(0, advice.chosen() ? 5 : 4));
        }
        tables.flush();
        out.println("The skew is the fullest shard's rows over the average, so 1.00 is even.");
        if (!advice.warnings().isEmpty()) {
            list("Warnings:", advice.warnings());
        }
        list(
                advice.indexTables().isEmpty()
                        ? "No key needs an index table."
                        : "These keys need an index table, which each insert writes too:",
                advice.indexTables());
        list(
                advice.refusals().isEmpty()
                        ? "Nothing here would stop an import."
                        : "Import would refuse these. With --leave-behind it goes on without such code and objects:",
                advice.refusals());
        list(advice.workload(), List.of());
        advice.statements().forEach(this::print);
        if (!advice.statements().isEmpty()) {
            list("Of all calls: " + shares(advice.statements()) + ".", List.of());
        }
    }

    private void list(String heading, List<String> items) {
        out.println();
        out.println(TextTable.printable(heading));
        items.forEach(item -> out.println("  " + TextTable.printable(item)));
    }

    private void print(Advice.Graded statement) {
        String sql = statement.sql();
        String time = statement.millis() == 0
                ? ""
                : ", " + Figures.duration((long) (statement.millis() * 1e6)) + " until now";
        String steps = statement.steps().isEmpty() ? "" : "; route: " + String.join(", ", statement.steps());
        out.println();
        out.printf(
                "%-7s  %s%n",
                statement.grade().label(),
                TextTable.printable(
                        sql.length() > LONGEST_STATEMENT ? sql.substring(0, LONGEST_STATEMENT) + " ..." : sql));
        out.println("         " + Figures.count(statement.calls(), "call") + time + steps);
        if (!statement.remedy().isEmpty()) {
            out.println("         " + TextTable.printable(statement.remedy()));
        }
    }

    private static String shares(List<Advice.Graded> statements) {
        Map<Advice.Grade, Long> calls = new EnumMap<>(Advice.Grade.class);
        statements.forEach(statement -> calls.merge(statement.grade(), statement.calls(), Long::sum));
        double all = statements.stream().mapToLong(Advice.Graded::calls).sum();
        return calls.entrySet().stream()
                .map(each -> String.format(
                        Locale.ROOT,
                        "%.1f%% %s",
                        100 * each.getValue() / all,
                        each.getKey().label()))
                .collect(Collectors.joining(", "));
    }
}
