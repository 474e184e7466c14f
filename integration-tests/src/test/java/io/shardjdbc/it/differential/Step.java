package io.shardjdbc.it.differential;

import io.shardjdbc.testkit.Answer;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.Timestamp;
import java.text.Normalizer;
import java.time.LocalDate;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A statement whose answer is compared. {@code ?[7]} stands for a value that is either written into the text or bound.
 *
 * @param ordered whether the order of rows counts
 * @param folded whether the database may return any one of several strings that its collation calls equal
 */
public record Step(String sql, boolean ordered, boolean folded) {
    private static final Pattern VALUE = Pattern.compile("\\?\\[([^\\]]*)]");
    private static final Pattern LINE = Pattern.compile("(ordered: |unordered: )?(folded: )?(.*)");

    /** Reads what {@link #toString()} writes. Without a prefix, order counts if the statement has an ORDER BY. */
    public static Step parse(String line) {
        Matcher parts = LINE.matcher(line);
        if (!parts.matches()) {
            throw new IllegalArgumentException("More than one line: " + line);
        }
        String sql = parts.group(3);
        boolean ordered =
                parts.group(1) == null ? Answer.fixesOrder(sql) : parts.group(1).equals("ordered: ");
        return new Step(sql, ordered, parts.group(2) != null);
    }

    public boolean hasValues() {
        return VALUE.matcher(sql).find();
    }

    public Answer run(Connection connection, boolean bind) {
        Answer answer = bind
                ? Answer.of(
                        connection,
                        VALUE.matcher(sql).replaceAll("?"),
                        VALUE.matcher(sql)
                                .results()
                                .map(match -> value(match.group(1)))
                                .toArray())
                : Answer.of(connection, VALUE.matcher(sql).replaceAll("$1"));
        if (folded) {
            answer = new Answer(
                    answer.columns(),
                    answer.rows().stream().map(Step::fold).toList(),
                    answer.updateCount(),
                    answer.failure());
        }
        return ordered ? answer : answer.sorted();
    }

    @Override
    public String toString() {
        String order = ordered == Answer.fixesOrder(sql) ? "" : ordered ? "ordered: " : "unordered: ";
        return order + (folded ? "folded: " : "") + sql;
    }

    private static String fold(String row) {
        return Normalizer.normalize(row, Normalizer.Form.NFD)
                .replaceAll("\\p{M}| +(?=')", "")
                .toLowerCase(Locale.ROOT);
    }

    private static Object value(String literal) {
        if (literal.equals("NULL")) {
            return null;
        }
        int quote = literal.indexOf('\'');
        if (quote < 0) {
            return literal.contains(".") ? new BigDecimal(literal) : (Object) Long.valueOf(literal);
        }
        String text = literal.substring(quote + 1, literal.length() - 1).replace("''", "'");
        if (literal.startsWith("DATE")) {
            return LocalDate.parse(text);
        }
        return literal.startsWith("TIMESTAMP") ? Timestamp.valueOf(text) : text;
    }
}
