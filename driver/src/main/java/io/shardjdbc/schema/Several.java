package io.shardjdbc.schema;

import io.shardjdbc.catalog.Databases;
import io.shardjdbc.catalog.TableLayout;
import io.shardjdbc.schema.SchemaChanges.Step;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** One statement about objects of several tables, run as one for each. */
record Several(List<Command> commands) implements Command {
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
    public void run(Change change) throws SQLException {
        for (Command command : commands) {
            command.run(change);
        }
    }
}
