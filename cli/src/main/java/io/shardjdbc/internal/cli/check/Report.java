package io.shardjdbc.internal.cli.check;

import io.shardjdbc.internal.cli.common.Failures;
import io.shardjdbc.internal.node.SqlSupplier;
import io.shardjdbc.internal.schema.SchemaCheck.Finding;
import java.io.PrintWriter;
import java.sql.SQLException;

/** Prints a line for each thing checked, and counts the problems. */
final class Report {
    private final PrintWriter out;
    private int problems;

    Report(PrintWriter out) {
        this.out = out;
    }

    /** The check returns what it found to be well, or throws. Returns whether it passed. */
    boolean check(String subject, SqlSupplier<String> check) {
        try {
            print("ok", subject, check.get());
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
            print("ok", finding.subject(), finding.message());
        }
    }

    void problem(String subject, String text) {
        problems++;
        print("PROBLEM", subject, text);
    }

    /** Something that the user should know, but that stops nothing. */
    void note(String subject, String text) {
        print("note", subject, text);
    }

    int problems() {
        return problems;
    }

    private void print(String verdict, String subject, String text) {
        out.printf("%-8s%s: %s%n", verdict, subject, text);
        out.flush();
    }
}
