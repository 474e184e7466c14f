package io.shardjdbc.schema;

import io.shardjdbc.catalog.Databases;
import io.shardjdbc.catalog.TableLayout;
import io.shardjdbc.schema.SchemaChanges.Step;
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
        return List.of(new Step(databases.layout().home(), sql));
    }

    @Override
    public void run(Change change) throws SQLException {
        change.rows = change.runInSession(steps(change.databases).get(0));
    }
}
