package io.shardjdbc.internal.admin.check;

import io.shardjdbc.internal.admin.check.ClusterCheck.Severity;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.schema.SchemaCheck.Finding;
import io.shardjdbc.internal.tool.Failures;
import java.sql.SQLException;

/** Passes on the verdict on each thing checked, and counts the problems. */
final class CheckReport {
    private final ClusterCheck.Listener listener;
    private int problems;

    CheckReport(ClusterCheck.Listener listener) {
        this.listener = listener;
    }

    /** The check returns what it found to be well, or throws. Returns whether it passed. */
    boolean check(String subject, SqlSupplier<String> check) {
        try {
            listener.found(Severity.OK, subject, check.get());
            return true;
        } catch (SQLException e) {
            problem(subject, Failures.describe(e));
            return false;
        }
    }

    void add(Finding finding) {
        if (finding.problem()) {
            problem(finding.subject(), finding.message());
        } else {
            listener.found(Severity.OK, finding.subject(), finding.message());
        }
    }

    void problem(String subject, String text) {
        problems++;
        listener.found(Severity.PROBLEM, subject, text);
    }

    /** Something that the user should know, but that stops nothing. */
    void note(String subject, String text) {
        listener.found(Severity.NOTE, subject, text);
    }

    int problems() {
        return problems;
    }
}
