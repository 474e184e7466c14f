package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.schema.SchemaChanges.Step;
import java.sql.SQLException;
import java.util.List;

/** DDL that concerns no managed table. It runs on the session's own connection, where its temporary tables are. */
record OnDefaultNode(String sql) implements Command {
    @Override
    public List<TableLayout> tables() {
        return List.of();
    }

    @Override
    public List<Step> steps(Databases databases) {
        return List.of(new Step(databases.layout().defaultNode(), sql));
    }

    @Override
    public void run(RunningDdl change) throws SQLException {
        change.rows = change.runInSession(steps(change.databases).get(0));
    }
}
