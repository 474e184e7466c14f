package io.shardjdbc.internal.cli.admin;

import io.shardjdbc.internal.admin.check.ClusterCheck;
import io.shardjdbc.internal.admin.check.ClusterCheck.Severity;
import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.tool.Figures;
import java.sql.SQLException;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(name = "check", description = "Validates the configuration against the live nodes.")
public final class CheckCommand extends ClusterCommand {
    @Override
    public Integer call() throws SQLException {
        int problems = ClusterCheck.run(login(), this::print);
        out().println(problems == 0 ? "No problems." : Figures.count(problems, "problem") + ".");
        return problems == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private void print(Severity verdict, String subject, String text) {
        String label =
                verdict == Severity.PROBLEM ? verdict.name() : verdict.name().toLowerCase(Locale.ROOT);
        out().printf("%-8s%s: %s%n", label, subject, text);
        out().flush();
    }
}
