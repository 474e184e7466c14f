package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** One statement that has been read and is ready to run. */
interface Command {

    /** The tables that it changes. They are locked before it runs. */
    default List<TableLayout> tables() {
        return List.of();
    }

    /** Its main physical statements. Changes nothing. */
    List<DdlStep> steps(Databases databases) throws SQLException;

    void run(RunningDdl change) throws SQLException;

    /** Whether the database refuses it inside a transaction. */
    default boolean needsAutocommit() {
        return false;
    }

    /** DDL that concerns no managed table. It runs on the session's own connection, where its temporary tables are. */
    record OnDefaultNode(String sql) implements Command {

        @Override
        public List<DdlStep> steps(Databases databases) {
            return List.of(new DdlStep(databases.layout().defaultNode(), sql));
        }

        @Override
        public void run(RunningDdl change) throws SQLException {
            change.rows = change.runInSession(steps(change.databases).get(0));
        }
    }

    /** One statement about objects of several tables, run as one for each. */
    record Several(List<Command> commands) implements Command {
        @Override
        public List<TableLayout> tables() {
            return commands.stream()
                    .flatMap(command -> command.tables().stream())
                    .toList();
        }

        @Override
        public List<DdlStep> steps(Databases databases) throws SQLException {
            List<DdlStep> steps = new ArrayList<>();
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
}
