package io.shardjdbc.schema;

import io.shardjdbc.catalog.Databases;
import io.shardjdbc.catalog.TableLayout;
import io.shardjdbc.schema.SchemaChanges.Step;
import java.sql.SQLException;
import java.util.List;

/** One statement that has been read and is ready to run. */
interface Command {

    /** The tables that it changes. They are locked before it runs. */
    List<TableLayout> tables();

    /** Its main physical statements. Changes nothing. */
    List<Step> steps(Databases databases) throws SQLException;

    void run(Change change) throws SQLException;

    /** Whether the database refuses it inside a transaction. */
    default boolean needsAutocommit() {
        return false;
    }
}
