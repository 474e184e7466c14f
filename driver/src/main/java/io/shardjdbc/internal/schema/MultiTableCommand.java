package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.schema.SchemaChanges.Step;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** One statement about objects of several tables, run as one for each. */
record MultiTableCommand(List<Command> commands) implements Command {
    @Override
    public List<TableLayout> tables() {
        return commands.stream().flatMap(command -> command.tables().stream()).toList();
    }

    @Override
    public List<Step> steps(Databases databases) throws SQLException {
        List<Step> steps = new ArrayList<>();
        for (Command command : commands) {
            steps.addAll(command.steps(databases));
        }
        return steps;
    }

    @Override
    public void run(RunningDdl change) throws SQLException {
        for (Command command : commands) {
            command.run(change);
        }
    }
}
