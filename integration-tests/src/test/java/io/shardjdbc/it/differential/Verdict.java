package io.shardjdbc.it.differential;

import io.shardjdbc.testkit.Answer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * How the driver's answer compares with the plain database's.
 *
 * @param cause what differences of one kind have in common, without the names and values of this one
 */
public record Verdict(Kind kind, String cause, String detail) {
    public enum Kind {
        SAME,
        /** Both databases reject the statement, for the same reason. */
        REJECTED,
        REFUSED,
        /** The answers differ, but under another plan the plain database gives the driver's. */
        UNSETTLED,
        /** The rows are the same, but one side calls a text or an integer long, as MySQL does after a temporary table. */
        LONG_BY_PLAN,
        WRONG_COLUMNS,
        WRONG_ANSWER,
        WRONG_ERROR,
        CRASH
    }

    static final Verdict SAME = new Verdict(Kind.SAME, "", "");

    private static final int CAUSE_LENGTH = 70;
    private static final int FRAMES_SHOWN = 4;

    static Verdict of(Step step, Answer expected, Answer actual) {
        Optional<String> difference = actual.differenceFrom(expected);
        SQLException wanted = expected.failure();
        SQLException failure = actual.failure();
        String detail = step + "\n" + difference.orElse(actual.toString());
        if (failure == null) {
            if (difference.isEmpty()) {
                return SAME;
            }
            if (wanted != null) {
                return new Verdict(Kind.WRONG_ANSWER, "succeeded in spite of " + cause(wanted), detail);
            }
            if (!expected.columns().equals(actual.columns())
                    && withoutLengths(step, actual).equals(withoutLengths(step, expected))) {
                return new Verdict(Kind.LONG_BY_PLAN, "", detail);
            }
            return new Verdict(
                    expected.columns().equals(actual.columns()) ? Kind.WRONG_ANSWER : Kind.WRONG_COLUMNS, "", detail);
        }
        if (difference.isEmpty()) {
            return new Verdict(Kind.REJECTED, cause(failure), detail);
        }
        return new Verdict(actual.isRefusal() ? Kind.REFUSED : Kind.WRONG_ERROR, cause(failure), detail);
    }

    private static Answer withoutLengths(Step step, Answer answer) {
        List<String> columns = answer.columns().stream()
                .map(column -> column.replaceFirst(" LONGVARCHAR$", " VARCHAR").replaceFirst(" BIGINT$", " INTEGER"))
                .toList();
        // Folded rows are in lower case.
        List<String> rows = answer.rows().stream()
                .map(row -> row.replaceAll("(?<=\\d)[Ll](?=[,)])", ""))
                .toList();
        Answer plain = new Answer(columns, rows, answer.updateCount(), null);
        return step.ordered() ? plain : plain.sorted();
    }

    static Verdict crash(Step step, RuntimeException crash) {
        StackTraceElement[] frames = crash.getStackTrace();
        String where = Arrays.toString(Arrays.copyOf(frames, Math.min(FRAMES_SHOWN, frames.length)));
        return new Verdict(Kind.CRASH, crash.getClass().getSimpleName() + " " + where, step + "\n" + crash);
    }

    public boolean agrees() {
        return kind == Kind.SAME || kind == Kind.REJECTED;
    }

    public String signature() {
        return (kind + " " + cause).strip();
    }

    private static String cause(SQLException failure) {
        String message = String.valueOf(failure.getMessage())
                .replaceFirst("(?s)(\n|; SQL statement).*", "")
                .replaceAll("\\(conn=\\d+\\) ", "")
                .replaceAll("'.*'|\".*\"|\\S*\\d\\S*", "_");
        return failure.getSQLState() + " " + message.substring(0, Math.min(CAUSE_LENGTH, message.length()));
    }
}
